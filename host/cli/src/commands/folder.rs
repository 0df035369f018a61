//! `import` and `export`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use wikicell_sync::{Counts, Note, Report};
use wikicell_wiki::Admin;

use crate::output::Output;

/// Of the files that were skipped on purpose, a person needs only a sample.
const SKIPS_SHOWN: usize = 10;

#[derive(clap::Args)]
pub struct Import {
    /// It is only read
    folder: PathBuf,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub struct Options {
    /// The path in the wiki to import under; a second folder needs one
    #[arg(long, value_name = "PATH", requires = "folder")]
    into: Option<String>,
    /// The locale of the pages outside locale folders [default: the site's primary one]
    #[arg(long, value_name = "CODE", requires = "folder")]
    locale: Option<String>,
    /// The top-level folders that are locales
    #[arg(long, value_name = "CODE,...", value_delimiter = ',', requires = "folder")]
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
    /// Imports with a progress bar, and prints the report.
    pub async fn import(&self, admin: &Admin, folder: &Path, output: Output) -> Result<Report> {
        let options = wikicell_sync::Options {
            into: self.into.clone(),
            locale: self.locale.clone(),
            locales: self.locales.clone(),
        };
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
        let export = async |progress: &dyn Fn(usize, usize)| {
            wikicell_sync::export(admin, &self.folder, progress).await
        };
        let failed = with_progress("Exporting", output, export).await?.failed.len();
        ensure!(failed == 0, "{} could not be written; the rest was", count(failed, "file"));
        Ok(())
    }
}

/// Prints the report too.
async fn with_progress(
    verb: &str,
    output: Output,
    work: impl AsyncFnOnce(&dyn Fn(usize, usize)) -> wikicell_sync::Result<Report>,
) -> Result<Report> {
    let style =
        ProgressStyle::with_template(&format!("{verb} {{wide_bar}} {{pos}}/{{len}} files"))?;
    let bar = ProgressBar::no_length().with_style(style);
    let report = work(&|done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
    })
    .await;
    bar.finish_and_clear();
    let report = report?;
    output.result(&report, || describe(&report))?;
    Ok(report)
}

fn describe(report: &Report) -> Vec<String> {
    let counts = |Counts { created, updated, merged, moved, deleted, unchanged }: &Counts| {
        let rarer = [(merged, "merged"), (moved, "moved"), (deleted, "deleted")]
            .into_iter()
            .filter(|(count, _)| **count > 0);
        let rarer: String = rarer.map(|(count, name)| format!("{count} {name}, ")).collect();
        format!("{created} created, {updated} updated, {rarer}{unchanged} unchanged")
    };
    let mut lines = vec![format!("Pages: {}", counts(&report.pages))];
    if report.assets.changes() + report.assets.unchanged > 0 {
        lines.push(format!("Assets: {}", counts(&report.assets)));
    }
    let locales: Vec<_> =
        report.locales.iter().map(|(locale, pages)| format!("{locale} ({pages})")).collect();
    lines.extend((!locales.is_empty()).then(|| format!("Locales: {}", locales.join(", "))));
    lines.extend(
        (report.drafts > 0)
            .then(|| format!("Drafts, seen only by those who may write them: {}", report.drafts)),
    );
    lines.extend(
        (report.other_files > 0)
            .then(|| format!("Neither pages nor assets: {}", count(report.other_files, "file"))),
    );
    lines.extend(report.advice.iter().cloned());
    let mut list = |label: &str, notes: &[Note], most: usize| {
        lines.extend(
            notes.iter().take(most).map(|note| format!("{label} {}: {}", note.file, note.message)),
        );
        lines.extend(
            (notes.len() > most)
                .then(|| format!("{label} {} more; --json lists them", notes.len() - most)),
        );
    };
    list("Note on", &report.notes, usize::MAX);
    list("Skipped", &report.skipped, SKIPS_SHOWN);
    list("FAILED", &report.failed, usize::MAX);
    list("CONFLICT in", &report.conflicts, usize::MAX);
    lines.extend((!report.conflicts.is_empty()).then(|| {
        "Both texts are kept until `wikicell conflicts resolve` settles them.".to_owned()
    }));
    lines
}

fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}
