//! Reads and parses the files that are new or changed.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, OnceLock};

use wikicell_wiki::{Incoming, IncomingPage, PageFile, Secrets, hash_file, path};

use crate::dates;
use crate::folder::Folder;
use crate::layout::Placed;
use crate::walk::{File, Kind};

pub(crate) enum Reading {
    Unchanged,
    Page(Box<Incoming<IncomingPage>>),
    Asset(Box<Incoming<Vec<u8>>>),
}

pub(crate) struct Reader {
    pub folder: Arc<Folder>,
    pub secrets: Arc<Secrets>,
    /// The files as an earlier import saw them, by name. One that looks the same is not read.
    pub trusted: Vec<File>,
    /// Read when a new page first needs it.
    pub history: OnceLock<HashMap<String, (i64, i64)>>,
}

impl Reader {
    pub fn read(&self, placed: &Placed) -> io::Result<Reading> {
        let Placed { file, placement, known, .. } = placed;
        let stays = known.as_ref().filter(|known| known.name == file.name && !placed.needs_path());
        let before = self.trusted.binary_search_by(|before| before.name.cmp(&file.name));
        if stays.is_some() && before.is_ok_and(|at| self.trusted[at] == *file) {
            return Ok(Reading::Unchanged);
        }
        let bytes = self.folder.read(&file.name)?;
        let hash = hash_file(&bytes);
        if stays.is_some_and(|known| known.hash == hash) {
            return Ok(Reading::Unchanged);
        }
        let (name, known, placement, modified) =
            (file.name.clone(), known.clone(), placement.clone(), file.modified);
        if file.kind == Kind::Asset {
            let (created_at, updated_at) = (modified, modified);
            return Ok(Reading::Asset(Box::new(Incoming {
                file: name,
                hash,
                known,
                placement,
                created_at,
                updated_at,
                body: bytes,
            })));
        }
        let text = str::from_utf8(&bytes).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count();
            io::Error::other(format!("it is not UTF-8 text (line {line}); save it as UTF-8"))
        })?;
        let text = PageFile::parse(text, &self.secrets);
        let history = (known.is_none() && !text.is_dated())
            .then(|| self.history.get_or_init(|| dates::from_git(&self.folder.path)));
        let (created_at, updated_at) =
            history.and_then(|history| history.get(&name).copied()).unwrap_or((modified, modified));
        let body = IncomingPage { name: title_from_name(placed), text };
        Ok(Reading::Page(Box::new(Incoming {
            file: name,
            hash,
            known,
            placement,
            created_at,
            updated_at,
            body,
        })))
    }
}

/// The file's name, or its folder's when it is that folder's page.
fn title_from_name(placed: &Placed) -> String {
    let (folder, name) = path::split(&placed.file.name);
    let stem = path::page_stem(name).unwrap_or(name);
    let title = match path::INDEX_NAMES.contains(&&*stem.to_lowercase()) {
        true if placed.placement.path == path::HOME || folder.is_empty() => "Home",
        true => path::split(folder).1,
        false => stem,
    };
    Some(title.replace(char::is_control, " "))
        .filter(|title| !title.trim().is_empty())
        .unwrap_or("Untitled".to_owned())
}
