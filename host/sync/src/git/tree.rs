//! A commit's files, for an import to read.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use wikicell_wiki::remote::Remote;
use wikicell_wiki::{Commit, path, time};

use super::blobs::Blobs;
use super::clone::{Clone, Difference, Entry};
use crate::files::{Files, check_size};
use crate::formats::{self, is_hidden};
use crate::history::History;
use crate::survey::Survey;
use crate::walk::File;
use crate::{Note, Report, Result};

const LFS_POINTER: &[u8] = b"version https://git-lfs.github.com/spec/";

pub(super) struct Tree {
    blobs: Blobs,
    /// By name within the folder, each with its size.
    entries: HashMap<String, (Entry, u64)>,
    folder: String,
    history: History,
    /// For a change that no one commit made, as in settling a merge.
    credit: Arc<Commit>,
    has_failed: AtomicBool,
}

pub(super) struct Step<'s> {
    /// Without it, all files are listed.
    pub before: Option<&'s str>,
    pub commit: &'s str,
    pub history: History,
    pub is_wikijs: bool,
}

impl Tree {
    pub async fn survey(
        clone: &Clone,
        remote: &Remote,
        step: Step<'_>,
    ) -> Result<(Arc<Self>, Survey)> {
        let mut report = Report { is_wikijs: step.is_wikijs, ..Report::default() };
        let (mut present, mut deleted) = (Vec::new(), Vec::new());
        for Difference { name, after, .. } in
            clone.differences(step.before, step.commit, &remote.folder).await?
        {
            let readable = String::from_utf8_lossy(&name);
            let Some(within) = path::below(&readable, &remote.folder).map(str::to_owned) else {
                continue;
            };
            // An HTML file may be a page, as far as its name tells.
            let is_wanted = formats::html_stem(&within).is_some()
                || formats::kind_of(&within, step.is_wikijs, || Ok(Vec::new())).is_some();
            match after {
                _ if path::split(&within).0.split('/').any(is_hidden) => {}
                _ if !is_wanted => {
                    report.other_files +=
                        usize::from(after.is_some() && !is_hidden(path::split(&within).1))
                }
                None => deleted.push(within),
                Some(_) if str::from_utf8(&name).is_err() => {
                    report.failed.push(Note::new(&within, "its name is not UTF-8"))
                }
                Some(entry) if entry.is_file() => present.push((within, entry)),
                Some(_) => {
                    report.skipped.push(Note::new(&within, "a symbolic link or a submodule"));
                    deleted.push(within);
                }
            }
        }
        let sizes = clone.sizes(present.iter().map(|(_, entry)| entry)).await?;
        let tree = Arc::new(Self {
            blobs: Blobs::open(clone)?,
            entries: present
                .into_iter()
                .zip(sizes)
                .map(|((name, entry), size)| (name, (entry, size)))
                .collect(),
            folder: remote.folder.clone(),
            history: step.history,
            credit: clone.credit(step.commit).await?.into(),
            has_failed: AtomicBool::new(false),
        });
        let mut listed = Vec::new();
        for (name, (_, size)) in &tree.entries {
            let modified = tree.dates(name).map_or_else(time::now, |(_, last)| last);
            match formats::kind_of(name, step.is_wikijs, || tree.read(name)) {
                Some(kind) => listed.push(File { name: name.clone(), kind, size: *size, modified }),
                None => report.other_files += 1,
            }
        }
        listed.sort_by(|one, other| one.name.cmp(&other.name));
        let location = format!("{} ({})", remote.url, path::join(&remote.branch, &remote.folder));
        Ok((
            tree.clone(),
            Survey { files: tree, listed, deleted: step.before.map(|_| deleted), location, report },
        ))
    }

    /// Whether git failed to give a file, which is then no fault of that file.
    pub fn has_failed(&self) -> bool {
        self.has_failed.load(Ordering::Relaxed)
    }
}

impl Files for Tree {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let (entry, size) = self.entries.get(name).ok_or(io::ErrorKind::NotFound)?;
        check_size(name, *size)?;
        match self
            .blobs
            .read(&entry.id)
            .inspect_err(|_| self.has_failed.store(true, Ordering::Relaxed))?
        {
            content if content.starts_with(LFS_POINTER) => {
                Err(io::Error::other("it is kept in Git LFS, which is not read"))
            }
            content => Ok(content),
        }
    }

    fn lacks(&self, name: &str) -> bool {
        !self.entries.contains_key(name)
    }

    fn dates(&self, name: &str) -> Option<(i64, i64)> {
        self.history.dates(&path::join(&self.folder, name))
    }

    fn commit(&self, name: &str) -> Option<Arc<Commit>> {
        self.history.commit(&path::join(&self.folder, name)).or(Some(self.credit.clone()))
    }
}
