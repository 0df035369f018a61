//! One import, from the walk to the report.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use wikicell_wiki::{Admin, Import, Locator, Source, path};

use crate::layout::{self, Placed};
use crate::reading::{Folder, Reading};
use crate::walk::{self, Kind};
use crate::{Error, Note, Options, Report, Result, blocking, link_prefix, source};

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
    let given = folder.to_owned();
    let walked = blocking(move || {
        let (folder, mut report) = (Folder::open(&given)?, Report::default());
        Ok((walk::walk(&folder.root, &folder.path, &mut report)?, Arc::new(folder), report))
    });
    let (files, folder, mut report) =
        walked.await.map_err(|cause| Error::Folder { folder: folder.to_owned(), cause })?;
    let mut source = source::settle(admin, &folder.path, &files, options, &mut report).await?;
    let mut import = admin.import(&source).await?;
    let is_first = import.is_first();
    let placed: Arc<[Placed]> = layout::place(files, &source, &import, &mut report).into();
    for page in placed.iter().filter(|each| each.file.kind == Kind::Page) {
        *report.locales.entry(page.locale.clone()).or_default() += 1;
    }
    add_locales(admin, &source, &report).await?;

    let mut run = Run { import: &mut import, report: &mut report, root_links: HashSet::new() };
    let read_from = |start: usize| {
        let (folder, placed) = (folder.clone(), placed.clone());
        tokio::spawn(blocking(move || {
            batch(&placed[start..]).par_iter().map(|each| folder.read(each)).collect::<Vec<_>>()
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
        report.advice.push(format!(
            "Most root links start with /{prefix}/, which is dropped in resolving them."
        ));
        source.link_prefix = prefix;
        import.put_source(&source).await?;
    }
    if placed.is_empty() {
        report.advice.push("The folder holds no .md, .markdown or .mdx files.".to_owned());
    } else {
        name_site(admin, &folder.path).await?;
    }
    Ok(report)
}

fn batch(files: &[Placed]) -> &[Placed] {
    let bytes_before = files.iter().scan(0, |sum, each| {
        *sum += each.file.size;
        Some(*sum - each.file.size)
    });
    &files[..bytes_before.take(BATCH_FILES).take_while(|bytes| *bytes < BATCH_BYTES).count()]
}

struct Run<'a> {
    import: &'a mut Import,
    report: &'a mut Report,
    root_links: HashSet<String>,
}

impl Run<'_> {
    async fn write(
        &mut self,
        files: &[Placed],
        readings: Vec<std::io::Result<Reading>>,
    ) -> Result<()> {
        let (mut pages, mut assets) = (Vec::new(), Vec::new());
        for (placed, reading) in files.iter().zip(readings) {
            let report = &mut *self.report;
            let counts =
                if placed.file.kind == Kind::Page { &mut report.pages } else { &mut report.assets };
            match (&reading, &placed.known_hash) {
                (Err(error), _) => report.failed.push(Note::new(&placed.file.name, error)),
                (Ok(Reading::Unchanged), _) => counts.unchanged += 1,
                (Ok(_), Some(_)) => counts.updated += 1,
                (Ok(_), None) => counts.created += 1,
            }
            match reading {
                Ok(Reading::Page(page)) => {
                    let text = &page.body.text;
                    report.drafts += usize::from(text.is_draft());
                    report.notes.extend(
                        text.problem().map(|why| {
                            Note::new(&page.file, format!("it is a draft, because {why}"))
                        }),
                    );
                    self.root_links.extend(text.root_links().map(str::to_owned));
                    pages.push(*page);
                }
                Ok(Reading::Asset(asset)) => assets.push(asset),
                Ok(Reading::Unchanged) | Err(_) => {}
            }
        }
        if !pages.is_empty() {
            self.import.put_pages(pages).await?;
        }
        if !assets.is_empty() {
            self.import.put_assets(assets).await?;
        }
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

/// After the root page, or else the folder. Every caller is told these, so a draft has no say.
async fn name_site(admin: &Admin, folder: &Path) -> Result<()> {
    if admin.is_set("site.title").await? {
        return Ok(());
    }
    let door = admin.door().await?;
    let home = door.reader()?.open(&Locator::Path { path: path::HOME, locale: None }).ok();
    let home = home.map(|opened| opened.page).filter(|home| !home.is_draft());
    let line = |text: &str| {
        text.chars().filter(|letter| !letter.is_control()).take(300).collect::<String>()
    };
    let title = home.as_ref().map(|home| home.title()).filter(|title| *title != "Home");
    admin
        .set(
            "site.title",
            &line(title.unwrap_or(&folder.file_name().unwrap_or_default().to_string_lossy())),
        )
        .await?;
    if let Some(home) = home.filter(|home| !home.description().is_empty())
        && !admin.is_set("site.description").await?
    {
        admin.set("site.description", &line(home.description())).await?;
    }
    Ok(())
}
