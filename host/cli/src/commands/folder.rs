//! `import` and `export`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use wikicell_sync::Report;
use wikicell_wiki::Admin;

use super::report::{count, with_progress};
use crate::output::Output;

#[derive(clap::Args)]
pub struct Import {
    /// It is only read
    folder: PathBuf,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
#[group(id = "placing")]
pub struct Options {
    /// The path in the wiki to import under; a second folder needs one
    #[arg(long, value_name = "PATH")]
    into: Option<String>,
    /// The locale of the pages outside locale folders [default: the site's primary one]
    #[arg(long, value_name = "CODE")]
    locale: Option<String>,
    /// The top-level folders that are locales
    #[arg(long, value_name = "CODE,...", value_delimiter = ',')]
    locales: Option<Vec<String>>,
}

impl Import {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        let failed = self.options.import(admin, &self.folder, output).await?.failed.len();
        ensure!(failed == 0, "{} could not be imported; the rest was", count(failed, "file"));
        Ok(())
    }
}

impl Options {
    pub fn of_folder(&self) -> wikicell_sync::Options {
        wikicell_sync::Options {
            into: self.into.clone(),
            locale: self.locale.clone(),
            locales: self.locales.clone(),
        }
    }

    /// Imports with a progress bar, and prints the report.
    pub async fn import(&self, admin: &Admin, folder: &Path, output: Output) -> Result<Report> {
        let options = self.of_folder();
        with_progress("Importing", output, async |progress| {
            wikicell_sync::import(admin, folder, &options, progress).await
        })
        .await
    }
}

#[derive(clap::Args)]
pub struct Export {
    /// A new folder gets every page; the imported one gets what has changed in the wiki
    folder: PathBuf,
}

impl Export {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        let export = async |progress: wikicell_sync::git::Progress<'_>| {
            wikicell_sync::export(admin, &self.folder, progress).await
        };
        let failed = with_progress("Exporting", output, export).await?.failed.len();
        ensure!(failed == 0, "{} could not be written; the rest was", count(failed, "file"));
        Ok(())
    }
}
