//! The release archive.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use wikicell_wiki::hash_file;

use crate::{cargo, repository, run, target_folder};

/// Each keeps its place, so that the manual's paths hold.
const COPIED: [&str; 7] =
    ["README.md", "CHANGELOG.md", "LICENSE-MIT", "LICENSE-APACHE", "docs", "wit", "deploy"];
/// By shell, the name that it looks for.
const COMPLETIONS: [(&str, &str); 5] = [
    ("bash", "wikicell.bash"),
    ("zsh", "_wikicell"),
    ("fish", "wikicell.fish"),
    ("elvish", "wikicell.elv"),
    ("powershell", "wikicell.ps1"),
];
const LICENCE_NAMES: [&str; 5] = ["LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE"];

#[derive(clap::Args)]
pub struct Dist {
    /// Pack this binary, in place of building one
    #[arg(long, value_name = "FILE")]
    binary: Option<PathBuf>,
    /// Where the archive goes [default: target/dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Dist {
    pub fn run(self) -> Result<()> {
        let binary = self.binary.map_or_else(build, |binary| Ok(std::path::absolute(binary)?))?;
        let platform = printed(Command::new("rustc").args(["--print", "host-tuple"]))?;
        let version = printed(Command::new(&binary).arg("--version"))?;
        let name = format!("{}-{}", version.trim().replace(' ', "-"), platform.trim());

        let stage = tempfile::tempdir()?;
        let root = stage.path().join(&name);
        fs::create_dir_all(root.join("completions"))?;
        copy(&binary, &root.join(program_name()))?;
        COPIED.iter().try_for_each(|name| copy(&repository().join(name), &root.join(name)))?;
        for (shell, file) in COMPLETIONS {
            fs::write(
                root.join("completions").join(file),
                printed(Command::new(&binary).args(["completions", shell]))?,
            )?;
        }
        fs::write(root.join("THIRD-PARTY-LICENSES"), third_party_licences(platform.trim())?)?;

        let out = self.out.unwrap_or_else(|| target_folder().join("dist"));
        fs::create_dir_all(&out)?;
        let file = format!("{name}.tar.gz");
        let archive = out.join(&file);
        run(Command::new("tar")
            .args(["--owner=0", "--group=0", "-czf"])
            .arg(&archive)
            .arg("-C")
            .arg(stage.path())
            .arg(&name))?;
        fs::write(
            out.join(format!("{file}.sha256")),
            format!("{}  {file}\n", hash_file(&fs::read(&archive)?)),
        )?;
        println!("{}", archive.display());
        Ok(())
    }
}

fn program_name() -> String {
    format!("wikicell{}", std::env::consts::EXE_SUFFIX)
}

fn build() -> Result<PathBuf> {
    run(cargo().args(["build", "--release", "--locked", "--bin", "wikicell"]))?;
    Ok(target_folder().join("release").join(program_name()))
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_file() {
        return fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {from:?}"));
    }
    fs::create_dir(to)?;
    from.read_dir().with_context(|| format!("cannot read {from:?}"))?.try_for_each(|entry| {
        let name = entry?.file_name();
        copy(&from.join(&name), &to.join(&name))
    })
}

/// The licence files of the crates in the binary and in its plugins, each text once.
fn third_party_licences(platform: &str) -> Result<String> {
    let tree =
        "tree --locked --workspace --exclude xtask --edges normal,no-proc-macro --prefix none";
    let tree = printed(cargo().args(tree.split(' ')))?;
    let linked = BTreeSet::from_iter(tree.lines().map(|line| line.trim_end_matches(" (*)")));
    let metadata = ["metadata", "--locked", "--format-version", "1", "--filter-platform", platform];
    let metadata: Value = printed(cargo().args(metadata))?.parse()?;

    let mut crates_by_text = BTreeMap::<String, Vec<String>>::new();
    for package in metadata["packages"].as_array().context("cargo listed no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default();
        let name = format!("{} v{}", field("name"), field("version"));
        if linked.contains(&*name) {
            let mut texts = licence_texts(&Path::new(field("manifest_path")).with_file_name(""))?;
            if texts.is_empty() {
                texts.push(format!(
                    "Its package has no licence file, and declares: {}",
                    field("license")
                ));
            }
            texts
                .into_iter()
                .for_each(|text| crates_by_text.entry(text).or_default().push(name.clone()));
        }
    }
    let rule = "=".repeat(80);
    Ok(crates_by_text
        .iter()
        .map(|(text, crates)| format!("{rule}\n{}\n{rule}\n\n{text}\n\n", crates.join("\n")))
        .collect())
}

/// Also from the folders below, where a crate keeps the C libraries that it bundles.
fn licence_texts(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for entry in folder.read_dir()? {
        let path = entry?.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_uppercase();
        if path.is_dir() {
            texts.extend(licence_texts(&path)?);
        } else if LICENCE_NAMES.iter().any(|start| name.starts_with(start))
            && !name.ends_with(".RS")
        {
            texts.push(String::from_utf8_lossy(&fs::read(&path)?).trim_end().to_owned());
        }
    }
    Ok(texts)
}

fn printed(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {program}"))?;
    ensure!(output.status.success(), "{program} failed: {}", output.status);
    Ok(String::from_utf8(output.stdout)?)
}
