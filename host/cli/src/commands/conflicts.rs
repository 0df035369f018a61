use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result};
use wikicell_wiki::{Admin, Resolution};

use crate::output::Output;

#[derive(clap::Subcommand, Default)]
pub enum Conflicts {
    /// List the files whose changes could not be merged
    #[default]
    List,
    /// Print the merged text, with both sides between git's markers where they clash
    Show {
        /// The page's path, or the file's name
        name: String,
    },
    /// Settle a conflict. The next export writes the result to the file
    #[command(group = clap::ArgGroup::new("winner").required(true))]
    Resolve {
        /// The page's path, or the file's name
        name: String,
        /// The side that wins where they clash; the other's remaining changes are merged
        #[arg(long, group = "winner")]
        keep: Option<Side>,
        /// A file with the whole text to use, such as what `show` printed, edited
        #[arg(long, group = "winner", value_name = "FILE")]
        with: Option<PathBuf>,
    },
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Side {
    Wiki,
    File,
}

impl Conflicts {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        match self {
            Self::List => {
                output.table(&admin.conflicts().await?, &["page", "inWiki", "file", "folder"])
            }
            Self::Show { name } => {
                let text = admin.conflict(&name).await?.marked;
                // Into a file it must go unchanged, and on a terminal do no harm.
                if output.json || std::io::IsTerminal::is_terminal(&std::io::stdout()) {
                    return output.result(&serde_json::json!({ "text": text }), || {
                        text.lines().map(|line| line.replace('\t', "    ")).collect()
                    });
                }
                Ok(std::io::stdout().write_all(text.as_bytes())?)
            }
            Self::Resolve { name, keep, with } => {
                let resolution = match (keep, with) {
                    (_, Some(file)) => Resolution::Text(
                        std::fs::read_to_string(&file)
                            .with_context(|| format!("cannot read {file:?}"))?,
                    ),
                    (Some(Side::File), _) => Resolution::File,
                    _ => Resolution::Wiki,
                };
                output.done(&format!(
                    "Resolved {}.",
                    admin.resolve(&name, resolution, None).await?.page
                ))
            }
        }
    }
}
