//! Lists the pages and assets in a folder. It never leaves the folder and never writes.

use std::io::{self, Read};
use std::path::{Component, Path};

use cap_std::fs::{Dir, DirEntry};
use ignore::gitignore::Gitignore;
use wikicell_wiki::path;

use crate::folder::Folder;
use crate::formats::{is_hidden, kind_of};
use crate::ignores::{self, gitignore, is_ignored};
use crate::{Note, Report};

/// Enough for the comment that opens an HTML page.
const OPENING_BYTES: u64 = 16 << 10;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Page,
    Asset,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct File {
    /// From the folder's root, with slashes.
    pub name: String,
    pub kind: Kind,
    pub size: u64,
    pub modified: i64,
}

/// The files, by name.
pub(crate) fn walk(
    Folder { root, path: folder, .. }: &Folder,
    is_wikijs: bool,
    report: &mut Report,
) -> io::Result<Vec<File>> {
    let mut walker = Walker {
        root,
        folder,
        is_wikijs,
        ignores: ignores::inherited(folder),
        files: Vec::new(),
        report,
    };
    walker.visit("", false)?;
    walker.files.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(walker.files)
}

struct Walker<'a> {
    root: &'a Dir,
    folder: &'a Path,
    is_wikijs: bool,
    /// From the outermost folder inwards.
    ignores: Vec<Gitignore>,
    files: Vec<File>,
    report: &'a mut Report,
}

impl Walker<'_> {
    fn visit(&mut self, within: &str, is_linked: bool) -> io::Result<()> {
        let here = self.root.open_dir(if within.is_empty() { "." } else { within })?;
        let mut entries = here.entries()?.collect::<io::Result<Vec<_>>>()?;
        entries.sort_by_key(DirEntry::file_name);
        let rules = match here.read(".gitignore") {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            // Without its rules, files that were meant to stay out would arrive.
            read => read.map_err(|error| {
                io::Error::new(error.kind(), format!("its .gitignore: {error}"))
            })?,
        };
        self.ignores.push(gitignore(&self.folder.join(within), &rules));
        for entry in entries {
            let name = path::join(within, &entry.file_name().to_string_lossy());
            if let Err(error) = self.take(&entry, &name, is_linked) {
                self.report.failed.push(Note::new(&name, error));
            }
        }
        self.ignores.pop();
        Ok(())
    }

    fn take(&mut self, entry: &DirEntry, name: &str, is_linked: bool) -> io::Result<()> {
        let (last, file_type) = (path::split(name).1, entry.file_type()?);
        let opening = || {
            let mut opening = Vec::new();
            // Opening a pipe would wait for a writer.
            if self.root.is_file(name) {
                self.root.open(name)?.take(OPENING_BYTES).read_to_end(&mut opening)?;
            }
            Ok(opening)
        };
        let kind = kind_of(name, self.is_wikijs, opening);
        if is_hidden(last) && kind.is_none() {
            return Ok(());
        }
        if entry.file_name().to_str().is_none() && (kind.is_some() || file_type.is_dir()) {
            return Err(io::Error::other("its name is not UTF-8"));
        }
        let mut skip = |why: &str| {
            self.report.skipped.push(Note::new(name, why));
            Ok(())
        };
        if file_type.is_symlink() {
            match self.root.canonicalize(name) {
                Err(error) if error.kind() == io::ErrorKind::NotFound && kind.is_some() => {
                    return Err(io::Error::other("it is a symbolic link to nothing"));
                }
                Err(_) => return skip("a symbolic link that leads nowhere in the folder"),
                Ok(target)
                    if target
                        .components()
                        .any(|part| is_hidden(&part.as_os_str().to_string_lossy()))
                        && !is_root(&target) =>
                {
                    return skip("a symbolic link to something hidden");
                }
                Ok(target)
                    if self.root.is_dir(name)
                        && (is_linked
                            || is_root(&target)
                            || Path::new(name).starts_with(&target)) =>
                {
                    return skip("a symbolic link that could go round in circles");
                }
                Ok(_) => {}
            }
        } else if kind.is_none() && !file_type.is_dir() {
            self.report.other_files += 1;
            return Ok(());
        }
        let metadata = self.root.metadata(name)?;
        match kind {
            _ if metadata.is_dir() && is_hidden(last) => {}
            _ if is_ignored(&self.ignores, &self.folder.join(name), metadata.is_dir()) => {
                skip("named in .gitignore")?
            }
            _ if metadata.is_dir() => self.visit(name, is_linked || file_type.is_symlink())?,
            Some(_) if !metadata.is_file() => {
                return Err(io::Error::other("it is not a regular file"));
            }
            Some(kind) => {
                let modified =
                    jiff::Timestamp::try_from(metadata.modified()?.into_std()).unwrap_or_default();
                self.files.push(File {
                    name: name.to_owned(),
                    kind,
                    size: metadata.len(),
                    modified: modified.as_millisecond(),
                });
            }
            None => self.report.other_files += 1,
        }
        Ok(())
    }
}

fn is_root(path: &Path) -> bool {
    path.components().all(|part| part == Component::CurDir)
}
