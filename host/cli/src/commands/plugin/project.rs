//! A plugin's project: the author's own files, and the SDK that this binary brings along.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

/// The SDK's folder in a project. Every build writes it anew.
pub const SDK: &str = ".wikicell";

type Files = &'static [(&'static str, &'static str)];

/// Each file under `$folder` of the repository, with its name.
macro_rules! files {
    ($folder:literal: $($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../../../../", $folder, $name)))),*]
    };
}

const WIT: Files = files!("": "wit/plugin.wit");
const RUST_SDK: Files = files!("":
    "sdk/Cargo.toml", "sdk/src/answer.rs", "sdk/src/arena.rs", "sdk/src/change.rs", "sdk/src/error.rs", "sdk/src/lib.rs",
    "sdk/src/operation.rs", "sdk/src/page.rs", "sdk/src/part.rs", "sdk/src/schema.rs",
    "sdk/macros/Cargo.toml", "sdk/macros/src/lib.rs", "sdk/macros/src/operation.rs", "sdk/macros/src/structs.rs",
);
const WORKSPACE: &str = include_str!("../../../../../Cargo.toml");

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Language {
    Rust,
    Js,
    Python,
}

impl Language {
    /// The first holds the tools. `NAME` stands for the plugin's name.
    fn template(self) -> Files {
        match self {
            Self::Rust => files!("sdk/templates/rust/": "src/lib.rs", "Cargo.toml.in"),
            Self::Js => files!("sdk/templates/js/": "plugin.js"),
            Self::Python => files!("sdk/templates/python/": "app.py"),
        }
    }

    fn sdk(self) -> Files {
        match self {
            Self::Rust => RUST_SDK,
            Self::Js => files!("sdk/js/": "wikicell.js"),
            Self::Python => files!("sdk/python/": "wikicell.py"),
        }
    }

    pub fn of(folder: &Path) -> Result<Self> {
        match [Self::Rust, Self::Js, Self::Python]
            .into_iter()
            .find(|language| folder.join(language.template()[0].0).exists())
        {
            Some(language) => Ok(language),
            None => bail!(
                "{folder:?} has no src/lib.rs, plugin.js or app.py; `wikicell plugin new` starts a plugin"
            ),
        }
    }
}

/// Gives the file that holds the tools.
pub fn create(folder: &Path, language: Language) -> Result<PathBuf> {
    let name = name_of(folder)?;
    let is_fit = name.len() <= 40
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(|letter| matches!(letter, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_'));
    ensure!(
        is_fit,
        "the folder's name is the plugin's: start it with a letter, and use up to 40 of a-z, 0-9, - and _"
    );
    ensure!(
        folder.read_dir().map_or(true, |mut entries| entries.next().is_none()),
        "{folder:?} is not empty; give a new folder"
    );
    for (file, text) in language.template() {
        write(&folder.join(file.trim_end_matches(".in")), &text.replace("NAME", &name))?;
    }
    write(
        &folder.join(".gitignore"),
        &format!("/{SDK}\n/target\n/node_modules\n__pycache__\n*.wasm\n"),
    )?;
    write_sdk(folder, language)?;
    Ok(folder.join(language.template()[0].0))
}

pub fn write_sdk(folder: &Path, language: Language) -> Result<()> {
    let sdk = folder.join(SDK);
    WIT.iter().chain(language.sdk()).try_for_each(|(file, text)| write(&sdk.join(file), text))?;
    if language == Language::Rust {
        // The crate has its own copy, as its package does.
        WIT.iter().try_for_each(|(file, text)| write(&sdk.join("sdk").join(file), text))?;
        // The SDK's manifests take their versions from the workspace above them.
        let mut manifest: toml::Table = WORKSPACE.parse()?;
        manifest.remove("profile");
        let workspace = manifest["workspace"].as_table_mut().context("the workspace is a table")?;
        workspace.retain(|key, _| !["default-members", "exclude"].contains(&key));
        workspace["members"] = vec!["sdk", "sdk/macros"].into();
        write(&sdk.join("Cargo.toml"), &manifest.to_string())?;
    }
    Ok(())
}

pub fn name_of(folder: &Path) -> Result<String> {
    let folder = folder.canonicalize().or_else(|_| std::path::absolute(folder))?;
    Ok(folder.file_name().unwrap_or_default().to_string_lossy().into_owned())
}

/// A file that is right already keeps its time, so that nothing is built again.
fn write(file: &Path, text: &str) -> Result<()> {
    if std::fs::read(file).is_ok_and(|there| there == text.as_bytes()) {
        return Ok(());
    }
    let written = file
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(file, text));
    written.with_context(|| format!("cannot write {file:?}"))
}
