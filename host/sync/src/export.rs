//! Writes the wiki to a folder: all of it to a new one, and only its changes to an imported one.

use std::collections::HashSet;
use std::io;
use std::path::Path;

use wikicell_wiki::{Admin, Export, Outgoing, Source, Standing, hash_file, path};

use crate::files::Files;
use crate::folder::Folder;
use crate::naming::Namer;
use crate::survey::Survey;
use crate::walk::Kind;
use crate::{Error, Note, Report, Result, ignores, layout};

const CHANGED_SINCE: &str =
    "it has changed since it was imported; import the folder, and export again";

/// `progress` is told how many files are done, and how many there are.
pub async fn export(admin: &Admin, path: &Path, progress: impl Fn(usize, usize)) -> Result<Report> {
    let mut sources = admin.sources().await?;
    let nearest = std::path::absolute(path)
        .ok()
        .and_then(|path| path.ancestors().find_map(|folder| folder.canonicalize().ok()))
        .unwrap_or_default();
    let own =
        sources.iter().position(|source| path.exists() && Path::new(&source.folder) == nearest);
    if let Some(other) =
        sources.iter().find(|source| own.is_none() && nearest.starts_with(&source.folder))
    {
        return Err(Error::Options(format!(
            "that lies in the imported folder {:?}, which would then hold every page twice",
            other.folder
        )));
    }
    let opened = std::fs::create_dir_all(path).and_then(|()| Folder::open(path));
    let folder = opened.map_err(|cause| Error::Target { folder: path.to_owned(), cause })?;
    let is_in_place = own.is_some() && !Survey::of(path, false).await?.listed.is_empty();
    match own {
        Some(own) => sources = vec![sources.swap_remove(own)],
        None if sources.iter().any(|source| source.mount.is_empty()) => {}
        None => sources.push(Source {
            locale: admin.door().await?.settings().primary_locale().to_owned(),
            ..Source::default()
        }),
    }

    let export = admin.export().await?;
    let (mut run, mut done, mut names) =
        (Run { export: &export, folder, report: Report::default() }, 0, HashSet::new());
    for source in &sources {
        let items: Vec<&Outgoing> =
            export.items.iter().filter(|item| item.mount == source.mount).collect();
        let mut namer = Namer::new(
            source,
            items
                .iter()
                .filter_map(|item| Some((item.file.as_ref()?, item.standing != Standing::Deleted))),
        );
        for item in items.into_iter().filter(|item| is_in_place || item.is_present()) {
            progress(done, export.items.len());
            done += 1;
            let name =
                path::join(if own.is_some() { "" } else { &source.mount }, &namer.name(item));
            let outcome = match is_in_place {
                true => run.write_change(item, &name, source).await?,
                false if !names.insert(name.clone()) => {
                    Err(io::Error::other("two imported folders have a file of this name"))
                }
                false => run.write_copy(item, &name).await?,
            };
            run.report.failed.extend(outcome.err().map(|error| Note::new(&name, error)));
        }
    }
    Ok(run.report)
}

struct Run<'e> {
    export: &'e Export,
    folder: Folder,
    report: Report,
}

impl Run<'_> {
    /// It overwrites only what the page's history also holds.
    async fn write_copy(&mut self, item: &Outgoing, name: &str) -> Result<io::Result<()>> {
        let (content, counts) = (self.export.content(item).await?, self.report.counts(name));
        Ok(match self.folder.read(name) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                self.folder.create(name, &content, item.updated_at).map(|()| counts.created += 1)
            }
            Ok(there) if there == content => {
                counts.unchanged += 1;
                Ok(())
            }
            Ok(there) if self.export.has_been(item, &there).await? => {
                self.folder.replace(name, &content).map(|()| counts.updated += 1)
            }
            Ok(_) => Err(io::Error::other(
                "a file with other content is there; export to an empty folder",
            )),
            Err(error) => Err(error),
        })
    }

    async fn write_change(
        &mut self,
        item: &Outgoing,
        name: &str,
        source: &Source,
    ) -> Result<io::Result<()>> {
        let content = match item.standing {
            Standing::Conflicted => {
                return Ok(Err(io::Error::other(
                    "it has a conflict; `wikicell conflicts` resolves that",
                )));
            }
            Standing::Unchanged | Standing::Deleted => None,
            Standing::Edited | Standing::Unnamed => Some(self.export.content(item).await?),
        };
        let old = item.file.as_ref().filter(|file| !file.is_gone);
        let is_same = |content: &Vec<u8>| {
            old.is_some_and(|old| old.name == name && old.hash == hash_file(content))
        };
        if item.standing == Standing::Unchanged || content.as_ref().is_some_and(is_same) {
            self.report.counts(name).unchanged += 1;
            return Ok(Ok(()));
        }
        let (folder, counts) = (&self.folder, self.report.counts(name));
        let write = || {
            match old.map(|old| folder.read(&old.name).map(|there| hash_file(&there) == old.hash)) {
                None | Some(Ok(true)) => {}
                Some(Err(error)) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                Some(Err(_)) if content.is_none() => return Ok(()),
                Some(_) => return Err(io::Error::other(CHANGED_SINCE)),
            }
            let create = |content| match ignores::covers(folder, name) {
                true => Err(io::Error::other(".gitignore names it; move the page")),
                false if folder.root.symlink_metadata(name).is_ok() => Err(io::Error::other(
                    "another file has that name; import the folder, and export again",
                )),
                false => folder.create(name, content, item.updated_at),
            };
            match (old, &content) {
                (Some(old), Some(content)) if old.name == name => {
                    folder.replace(name, content).map(|()| counts.updated += 1)
                }
                (Some(old), Some(content)) => create(content)
                    .and_then(|()| folder.remove(&old.name))
                    .map(|()| counts.moved += 1),
                (None, Some(content)) => create(content).map(|()| counts.created += 1),
                (_, None) => folder.remove(name).map(|()| counts.deleted += 1),
            }
        };
        let kind = if item.placement.locale.is_empty() { Kind::Asset } else { Kind::Page };
        let written = content
            .as_deref()
            .map(|content| (name, layout::placement(name, kind, source), content));
        Ok(self
            .export
            .record(item, written, write)
            .await?
            .unwrap_or_else(|| Err(io::Error::other("it was imported meanwhile; export again"))))
    }
}
