//! The commands for writing a plugin. They touch no wiki.

use std::path::PathBuf;

use anyhow::Result;

use super::project::{self, Language};
use super::{build, trial};
use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Author {
    /// Start a plugin in a new folder, whose name it takes
    New {
        dir: PathBuf,
        #[arg(long, default_value = "rust")]
        lang: Language,
    },
    /// Build the plugin in a folder into NAME.wasm there, and print that file's name
    Build {
        #[arg(default_value = ".")]
        dir: PathBuf,
    },
    /// Run one call in the real sandbox, on a throwaway wiki
    Run(Box<trial::Trial>),
}

impl Author {
    pub async fn run(self, output: Output) -> Result<()> {
        match self {
            Self::New { dir, lang } => {
                let source = project::create(&dir, lang)?;
                output.done(&format!(
                    "Write your tools in {}, and build them with `wikicell plugin build {}`.",
                    source.display(),
                    dir.display()
                ))
            }
            Self::Build { dir } => {
                let file = build::build(&dir)?;
                output.result(&serde_json::json!({ "file": file }), || {
                    vec![file.display().to_string()]
                })
            }
            Self::Run(trial) => trial.run(output).await,
        }
    }
}
