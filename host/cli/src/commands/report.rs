//! An import's or an export's progress and report.

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};
use wikicell_sync::git::Progress;
use wikicell_sync::{Counts, Note, Report};
use wikicell_wiki::Readers;

use crate::output::Output;

/// Of the files that were skipped on purpose, a person needs only a sample.
const SKIPS_SHOWN: usize = 10;

/// Prints the report too.
pub async fn with_progress(
    verb: &str,
    output: Output,
    work: impl AsyncFnOnce(Progress<'_>) -> wikicell_sync::Result<Report>,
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
    lines.extend(
        report
            .readers
            .as_deref()
            .filter(|readers| !readers.is_empty())
            .into_iter()
            .flat_map(who_reads),
    );
    lines.extend((report.is_wikijs && report.readers.is_some()).then(|| {
"This is a Wiki.js export, which has no people and no page rules: what was restricted there is not here. `wikicell rule add` restricts it.".to_owned()
}));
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

pub fn count(number: usize, thing: &str) -> String {
    format!("{number} {thing}{}", if number == 1 { "" } else { "s" })
}

fn who_reads(readers: &[Readers]) -> Vec<String> {
    let line = |Readers { group, members, pages }: &Readers| {
        let who = members
            .map_or("anyone, without signing in".to_owned(), |members| count(members, "member"));
        format!("  {group} ({who}): {}", count(*pages, "page"))
    };
    let is_public = readers.iter().any(|readers| readers.members.is_none());
    let opening =
        if is_public { "Who can read them:" } else { "Who can read them, once signed in:" };
    std::iter::once(opening.to_owned()).chain(readers.iter().map(line)).collect()
}
