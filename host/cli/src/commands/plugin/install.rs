use std::io::{IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use wikicell_wiki::plugins::MAX_COMPONENT_BYTES;
use wikicell_wiki::{Admin, Review};

use crate::output::{Output, printable};
use crate::setup::Setup;

#[derive(clap::Args)]
pub struct Install {
    /// A WebAssembly component
    file: PathBuf,
    /// Put this before its tools' names, such as acme_ [default: what it had]
    #[arg(long)]
    prefix: Option<String>,
    /// Approve it without being asked
    #[arg(long, short)]
    yes: bool,
}

#[derive(clap::Args)]
pub struct Approve {
    name: String,
    /// Without being asked
    #[arg(long, short)]
    yes: bool,
}

impl Install {
    pub async fn run(self, admin: &Admin, setup: &Setup) -> Result<()> {
        let review = admin
            .stage_plugin(&setup.sandbox()?, &read_component(&self.file)?, self.prefix.as_deref())
            .await?;
        match review.was_installed {
            true => setup.output().result(&review, || {
                vec![format!("{} {} is installed already.", review.name, review.version)]
            }),
            false => decide(admin, &review, self.yes, setup.output()).await,
        }
    }
}

impl Approve {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        let review =
            admin.waiting_plugins().await?.into_iter().find(|review| review.name == self.name);
        decide(
            admin,
            &review.with_context(|| {
                format!("no version of {:?} is waiting for approval", self.name)
            })?,
            self.yes,
            output,
        )
        .await
    }
}

/// Of a file that is too large, only enough to have it refused.
pub fn read_component(file: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(file)
        .and_then(|file| file.take(MAX_COMPONENT_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).with_context(|| format!("cannot read {file:?}"))
}

async fn decide(admin: &Admin, review: &Review, is_approved: bool, output: Output) -> Result<()> {
    output.result(review, || describe(review))?;
    let name = &review.name;
    if !is_approved {
        if !std::io::stdin().is_terminal() {
            bail!("{name} is waiting for approval: run `wikicell plugin approve {name} --yes`");
        }
        eprint!("\nApprove it? [y/N] ");
        let answer = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
        if !matches!(&*answer.trim().to_lowercase(), "y" | "yes") {
            admin.decline_plugin(name).await?;
            bail!("{name} was not approved, and nothing has changed");
        }
    }
    admin.approve_plugin(review).await?;
    let plugin = admin.plugin(name).await?;
    eprintln!(
        "\n{name} {} is installed, and {}.",
        review.version,
        if plugin.is_on { "on" } else { "off" }
    );
    if let Err(fault) = plugin.config() {
        eprintln!(
            "{} Set it with `wikicell plugin config {name} KEY VALUE`.",
            printable(&fault.to_string())
        );
    }
    Ok(())
}

fn describe(review: &Review) -> Vec<String> {
    // A plugin's own words are marked, so that they cannot pass for ours.
    let quoted = |text: &str| Vec::from_iter(text.lines().map(|line| format!("  | {line}")));
    let mut lines =
        vec![format!("{} {}", review.name, review.version), format!("SHA-256 {}", review.sha256)];
    lines.extend(quoted(&review.description));
    for tool in &review.tools {
        lines.extend([String::new(), format!("{} may, as its caller: {}", tool.name, tool.may)]);
        lines.extend(
            [&tool.title, &tool.description, &tool.guidance, &tool.takes]
                .into_iter()
                .flat_map(|text| quoted(text)),
        );
    }
    if let Some(version) = &review.replaces {
        lines.extend([
            String::new(),
            format!("Compared with {version}, which serves until you approve:"),
        ]);
        lines.extend(review.changes.iter().map(|change| format!("  - {change}")));
    }
    lines.extend(
        review.warnings.iter().flat_map(|warning| [String::new(), format!("WARNING: {warning}")]),
    );
    lines
}
