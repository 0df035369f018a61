//! One import, from the walk to the report.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use wikicell_wiki::{Admin, Arrival, Import, KnownFile, Source};

use crate::files::Files;
use crate::layout::{self, Placed};
use crate::reading::{Reader, Reading};
use crate::survey::Survey;
use crate::walk::{File, Kind};
use crate::{Note, Options, Report, Result, blocking, link_prefix, renames, source};

/// One transaction takes this many files or bytes, so that memory is flat and others can write.
const BATCH_FILES: usize = 256;
const BATCH_BYTES: u64 = 2 << 20;

/// `progress` is told how many files are done, and how many there are.
pub async fn import(
    admin: &Admin,
    folder: &Path,
    options: &Options,
    progress: impl Fn(usize, usize),
) -> Result<Report> {
    let (survey, source) = settled(admin, Survey::of(folder, false).await?, options).await?;
    let report = import_survey(admin, survey, source.clone(), Vec::new(), progress).await?;
    Ok(Report { readers: Some(admin.readers_of(&source).await?), ..report })
}

/// Where a folder goes, with a survey that lists all that it holds for the wiki.
pub(crate) async fn settled(
    admin: &Admin,
    mut survey: Survey,
    options: &Options,
) -> Result<(Survey, Source)> {
    let source = source::settle(admin, &mut survey, options, false).await?;
    if source.is_wikijs != survey.report.is_wikijs {
        let advice = survey.report.advice;
        survey = Survey::of(Path::new(&survey.location), source.is_wikijs).await?;
        survey.report.advice = advice;
    }
    Ok((survey, source))
}

/// A file that looks as it does in `trusted` is taken to be unchanged.
pub(crate) async fn import_survey(
    admin: &Admin,
    survey: Survey,
    mut source: Source,
    trusted: Vec<File>,
    progress: impl Fn(usize, usize),
) -> Result<Report> {
    let Survey { files, listed, deleted, report, .. } = survey;
    let is_whole = deleted.is_none();
    let only =
        deleted.map(|deleted| listed.iter().map(|file| file.name.clone()).chain(deleted).collect());
    let mut run =
        Run { import: admin.import(&source, only).await?, report, root_links: HashSet::new() };
    let mut known = run.import.known_files();
    let is_first = is_whole && known.is_empty();
    let mut placed = layout::place(listed, &source, &mut known, &mut run.report);
    for page in placed.iter().filter(|each| each.file.kind == Kind::Page) {
        *run.report.locales.entry(page.placement.locale.clone()).or_default() += 1;
    }
    add_locales(admin, &source, &run.report).await?;
    let is_emptied = run.report.locales.is_empty()
        && known.values().any(|file| !file.is_gone && !file.placement.locale.is_empty());
    if is_whole && (placed.is_empty() || is_emptied) {
        let kept = if is_first { "" } else { " No page was deleted for that." };
        run.report
            .advice
            .push(format!("The folder holds no .md, .markdown, .mdx or .adoc files.{kept}"));
    } else {
        run.take_missing(known, &mut placed, &*files).await?;
    }
    layout::settle_claims(&mut placed);
    // What moves goes first, so that a new file finds the path free.
    placed.sort_by_key(|each| each.known.is_none());

    let placed: Arc<[Placed]> = placed.into();
    let reader = Arc::new(Reader { files, secrets: admin.secrets(), trusted });
    let read_from = |start: usize| {
        let (reader, placed) = (reader.clone(), placed.clone());
        tokio::spawn(blocking(move || {
            batch(&placed[start..]).par_iter().map(|each| reader.read(each)).collect::<Vec<_>>()
        }))
    };
    let (mut done, mut next) = (0, read_from(0));
    while done < placed.len() {
        progress(done, placed.len());
        let readings =
            next.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
        let files = &placed[done..done + readings.len()];
        done += readings.len();
        // The next batch is parsed while this one is written.
        next = read_from(done);
        run.write(files, readings).await?;
    }
    progress(done, placed.len());

    if is_first && let Some(prefix) = link_prefix::find(&run.root_links, &placed, &source) {
        run.report.advice.push(format!(
            "Most root links start with /{prefix}/, which is dropped in resolving them."
        ));
        source.link_prefix = prefix;
        run.import.put_source(&source).await?;
    }

    let conflicts =
        admin.conflicts().await?.into_iter().filter(|conflict| conflict.folder == source.folder);
    run.report.conflicts = conflicts
        .map(|conflict| {
            Note::new(
                &conflict.file,
                format!("{} was {} in the wiki", conflict.page, conflict.in_wiki),
            )
        })
        .collect();
    Ok(run.report)
}

fn batch(files: &[Placed]) -> &[Placed] {
    let bytes_before = files.iter().scan(0, |sum, each| {
        *sum += each.file.size;
        Some(*sum - each.file.size)
    });
    let is_known = |each: &Placed| each.known.is_some();
    let count = bytes_before.take(BATCH_FILES).take_while(|bytes| *bytes < BATCH_BYTES).count();
    // A path is free only once the batch that gave it up is written.
    files[..count].chunk_by(|one, next| is_known(one) == is_known(next)).next().unwrap_or_default()
}

struct Run {
    import: Import,
    report: Report,
    root_links: HashSet<String>,
}

impl Run {
    /// Of the known files that the walk did not find, some were renamed and some deleted.
    async fn take_missing(
        &mut self,
        unseen: HashMap<String, KnownFile>,
        placed: &mut [Placed],
        files: &dyn Files,
    ) -> Result<()> {
        // Where the file system ignores case, a file whose name changed only in that is still there.
        let new_names: HashSet<String> = placed
            .iter()
            .filter(|each| each.known.is_none())
            .map(|each| each.file.name.to_lowercase())
            .collect();
        let is_missing = |file: &KnownFile| {
            !file.is_gone
                && (files.lacks(&file.name) || new_names.contains(&file.name.to_lowercase()))
        };
        let mut missing: Vec<KnownFile> = unseen.into_values().filter(is_missing).collect();
        missing.sort_by(|one, other| one.name.cmp(&other.name));
        for deleted in
            renames::pair(placed, missing, files, &self.import).await?.chunks(BATCH_FILES)
        {
            for (name, was_edited) in self
                .import
                .remove(deleted, |name| files.lacks(name), |name| files.commit(name))
                .await?
            {
                self.report.counts(&name).deleted += 1;
                self.report.notes.extend(was_edited.then(|| Note::new(&name, "it was deleted, so the edits that its page had in the wiki are in the recycle bin")));
            }
        }
        Ok(())
    }

    async fn write(
        &mut self,
        files: &[Placed],
        readings: Vec<std::io::Result<Reading>>,
    ) -> Result<()> {
        let (mut pages, mut assets) = ((Vec::new(), Vec::new()), (Vec::new(), Vec::new()));
        for (placed, reading) in files.iter().zip(readings) {
            match reading {
                Ok(Reading::Page(page)) => {
                    let text = &page.body.text;
                    self.report.drafts += usize::from(text.is_draft());
                    let note = |why| Note::new(&page.file, format!("it is a draft, because {why}"));
                    self.report.notes.extend(text.problem().map(note));
                    self.root_links.extend(text.root_links().map(str::to_owned));
                    pages.extend([(placed, *page)]);
                }
                Ok(Reading::Asset(asset)) => assets.extend([(placed, *asset)]),
                Ok(Reading::Unchanged) => self.report.count(placed, Arrival::Unchanged),
                Err(error) => self.report.failed.push(Note::new(&placed.file.name, error)),
            }
        }
        let mut arrivals = Vec::new();
        if !pages.1.is_empty() {
            arrivals.extend(pages.0.into_iter().zip(self.import.put_pages(pages.1).await?));
        }
        if !assets.1.is_empty() {
            arrivals.extend(assets.0.into_iter().zip(self.import.put_assets(assets.1).await?));
        }
        arrivals.into_iter().for_each(|(placed, arrival)| self.report.count(placed, arrival));
        Ok(())
    }
}

/// The first import decides the primary locale; later ones only add to the list.
async fn add_locales(admin: &Admin, source: &Source, report: &Report) -> Result<()> {
    let is_set = admin.is_set("site.locales").await?;
    let mut locales =
        if is_set { admin.door().await?.settings().locales.clone() } else { Vec::new() };
    let before = locales.len();
    for locale in [&source.locale].into_iter().chain(&source.locale_folders) {
        if report.locales.contains_key(locale) && !locales.contains(locale) {
            locales.push(locale.clone());
        }
    }
    if locales.len() > before {
        admin.set("site.locales", &locales.join(",")).await?;
    }
    Ok(())
}
