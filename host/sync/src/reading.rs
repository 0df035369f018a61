//! Reads and parses the files that are new or changed.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::OnceLock;

use cap_std::fs::Dir;
use sha2::{Digest, Sha256};
use wikicell_wiki::{
    Incoming, IncomingAsset, IncomingPage, MAX_ASSET_BYTES, MAX_PAGE_BYTES, PageFile, path,
};

use crate::dates;
use crate::layout::Placed;
use crate::walk::Kind;

pub(crate) enum Reading {
    Unchanged,
    Page(Box<Incoming<IncomingPage>>),
    Asset(Incoming<IncomingAsset>),
}

pub(crate) struct Folder {
    pub root: Dir,
    pub path: PathBuf,
    /// Read when a page first needs it.
    history: OnceLock<HashMap<String, (i64, i64)>>,
}

impl Folder {
    pub fn open(path: &std::path::Path) -> io::Result<Self> {
        let path = path.canonicalize()?;
        Ok(Self {
            root: Dir::open_ambient_dir(&path, cap_std::ambient_authority())?,
            path,
            history: OnceLock::new(),
        })
    }

    pub fn read(&self, placed: &Placed) -> io::Result<Reading> {
        let Placed { file, locale, place, path, known_hash } = placed;
        let bytes = self.bytes(
            &file.name,
            if file.kind == Kind::Page { MAX_PAGE_BYTES } else { MAX_ASSET_BYTES },
        )?;
        let hash = hex::encode(Sha256::digest(&bytes));
        if known_hash.as_ref() == Some(&hash) {
            return Ok(Reading::Unchanged);
        }
        let (name, path, modified) = (file.name.clone(), path.clone(), file.modified);
        if file.kind == Kind::Asset {
            let media_type = mime_guess::from_path(&name).first_or_octet_stream().to_string();
            let body = IncomingAsset { media_type, content: bytes };
            return Ok(Reading::Asset(Incoming {
                file: name,
                hash,
                path,
                created_at: modified,
                updated_at: modified,
                body,
            }));
        }
        let text = str::from_utf8(&bytes).map_err(|error| {
            let line = bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count();
            io::Error::other(format!("it is not UTF-8 text (line {line}); save it as UTF-8"))
        })?;
        let text = PageFile::parse(text);
        let history =
            (!text.is_dated()).then(|| self.history.get_or_init(|| dates::from_git(&self.path)));
        let (created_at, updated_at) =
            history.and_then(|history| history.get(&name).copied()).unwrap_or((modified, modified));
        let body = IncomingPage {
            locale: locale.clone(),
            place: place.clone(),
            name: title_from_name(placed),
            text,
        };
        Ok(Reading::Page(Box::new(Incoming {
            file: name,
            hash,
            path,
            created_at,
            updated_at,
            body,
        })))
    }

    fn bytes(&self, name: &str, limit: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.root.open(name)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        match bytes.len() > limit {
            true => {
                Err(io::Error::other(format!("it is larger than the limit of {} MB", limit >> 20)))
            }
            false => Ok(bytes),
        }
    }
}

/// The file's name, or its folder's when it is that folder's page.
fn title_from_name(placed: &Placed) -> String {
    let (folder, name) = path::split(&placed.file.name);
    let stem = path::page_stem(name).unwrap_or(name);
    let title = match path::INDEX_NAMES.contains(&&*stem.to_lowercase()) {
        true if placed.path == path::HOME || folder.is_empty() => "Home",
        true => path::split(folder).1,
        false => stem,
    };
    Some(title.replace(char::is_control, " "))
        .filter(|title| !title.trim().is_empty())
        .unwrap_or("Untitled".to_owned())
}
