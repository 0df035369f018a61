//! Reads and parses the files that are new or changed.

use std::io;
use std::sync::Arc;

use wikicell_wiki::{Incoming, IncomingPage, Markup, PageFile, Secrets, hash_file, path};

use crate::files::Files;
use crate::formats;
use crate::layout::Placed;
use crate::walk::{File, Kind};

pub(crate) enum Reading {
    Unchanged,
    Page(Box<Incoming<IncomingPage>>),
    Asset(Box<Incoming<Vec<u8>>>),
}

pub(crate) struct Reader {
    pub files: Arc<dyn Files>,
    pub secrets: Arc<Secrets>,
    /// The files as an earlier import saw them, by name. One that looks the same is not read.
    pub trusted: Vec<File>,
}

impl Reader {
    pub fn read(&self, placed: &Placed) -> io::Result<Reading> {
        let Placed { file, placement, known, .. } = placed;
        let stays = known.as_ref().filter(|known| known.name == file.name && !placed.needs_path());
        let before = self.trusted.binary_search_by(|before| before.name.cmp(&file.name));
        if stays.is_some() && before.is_ok_and(|at| self.trusted[at] == *file) {
            return Ok(Reading::Unchanged);
        }
        let bytes = self.files.read(&file.name)?;
        let hash = hash_file(&bytes);
        if stays.is_some_and(|known| known.hash == hash) {
            return Ok(Reading::Unchanged);
        }
        let (name, known, placement, modified) =
            (file.name.clone(), known.clone(), placement.clone(), file.modified);
        let commit = self.files.commit(&name);
        if file.kind == Kind::Asset {
            let (created_at, updated_at) = (modified, modified);
            return Ok(Reading::Asset(Box::new(Incoming {
                file: name,
                hash,
                known,
                placement,
                created_at,
                updated_at,
                commit,
                body: bytes,
            })));
        }
        let text = PageFile::parse(
            &formats::page_text(&name, &bytes)?,
            Markup::of_file(&name),
            &self.secrets,
        );
        let dates = (known.is_none() && !text.is_dated()).then(|| self.files.dates(&name));
        let (created_at, updated_at) = dates.flatten().unwrap_or((modified, modified));
        let original = formats::html_stem(&name).map(|_| bytes);
        let body = IncomingPage { name: title_from_name(placed), text, original };
        Ok(Reading::Page(Box::new(Incoming {
            file: name,
            hash,
            known,
            placement,
            created_at,
            updated_at,
            commit,
            body,
        })))
    }
}

/// The file's name, or its folder's when it is that folder's page.
fn title_from_name(placed: &Placed) -> String {
    let (folder, name) = path::split(&placed.file.name);
    let stem = formats::page_stem(name).unwrap_or(name);
    let title = match path::INDEX_NAMES.contains(&&*stem.to_lowercase()) {
        true if placed.placement.path == path::HOME || folder.is_empty() => "Home",
        true => path::split(folder).1,
        false => stem,
    };
    Some(title.replace(char::is_control, " "))
        .filter(|title| !title.trim().is_empty())
        .unwrap_or("Untitled".to_owned())
}
