//! The wiki's side of keeping pages and files in step. Reading, naming and writing the files is
//! the caller's job.

mod arrival;
mod conflicts;
mod export;
mod import;
mod readers;
mod source;

pub use arrival::IncomingPage;
pub use conflicts::{Conflict, ConflictSides, Resolution};
pub(crate) use export::outgoing;
pub use export::{Export, Outgoing, Standing};
pub use import::{Arrival, Import, Incoming};
pub use readers::Readers;
use sha2::{Digest, Sha256};
pub use source::Source;
use wikicell_store::{Db, SourceFileRow};

use crate::Result;
use crate::page::Page;
use crate::text::{stored_file, utf8};

/// Where a file belongs in the wiki.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    /// Empty for an asset.
    pub locale: String,
    /// Where the file lies in the wiki's tree, extension and all.
    pub place: String,
    pub path: String,
}

/// A file as it was last imported or exported.
#[derive(Clone, Debug, PartialEq)]
pub struct KnownFile {
    pub name: String,
    pub hash: String,
    pub placement: Placement,
    /// Whether it has been deleted since.
    pub is_gone: bool,
}

impl KnownFile {
    pub(crate) fn of(row: &SourceFileRow) -> Self {
        let (locale, place, path) = (row.locale.clone(), row.place.clone(), row.path.clone());
        Self {
            name: row.file.clone(),
            hash: row.hash.clone(),
            placement: Placement { locale, place, path },
            is_gone: row.gone != 0,
        }
    }
}

/// Who made a change in git, and why.
#[derive(Debug)]
pub struct Commit {
    pub(crate) author: String,
    pub(crate) message: String,
}

impl Commit {
    /// Both become one line. People are shown by name, so addresses are left out.
    pub fn new(author: &str, message: &str) -> Self {
        let line = |text: &str, most: usize, otherwise: &str| {
            let words = text.split(|letter: char| letter.is_whitespace() || letter.is_control());
            let line = Vec::from_iter(words.filter(|word| !word.is_empty()).take(most)).join(" ");
            Some(crate::write::shortened(&line, most))
                .filter(|line| !line.is_empty())
                .unwrap_or(otherwise)
                .to_owned()
        };
        let is_signature = |line: &str| line.contains("-by: ") && line.contains('@');
        let message = Vec::from_iter(message.lines().filter(|line| !is_signature(line))).join(" ");
        Self {
            author: line(
                author.split('@').next().unwrap_or_default(),
                crate::admin::LONGEST_NAME,
                "unknown",
            ),
            message: line(&message, crate::write::LONGEST_REASON, "Imported"),
        }
    }
}

pub fn hash_file(content: &[u8]) -> String {
    hex::encode(Sha256::digest(content))
}

/// The text that the file's changes and the page's both start from.
pub(crate) async fn base_text(row: &SourceFileRow, db: &mut Db) -> Result<String> {
    match (&row.base_text, &row.base_version) {
        (None, Some(version)) => stored_file(db, version).await,
        (text, _) => utf8(text.clone().unwrap_or_default()),
    }
}

pub(crate) fn was_moved_in_wiki(page: &Page, row: &SourceFileRow) -> bool {
    (&page.locale, &page.path) != (&row.locale, &row.path)
}
