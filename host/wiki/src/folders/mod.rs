//! The wiki's side of keeping pages and files in step. Reading, naming and writing the files is
//! the caller's job.

mod arrival;
mod conflicts;
mod export;
mod import;
mod source;

pub use arrival::IncomingPage;
pub use conflicts::{Conflict, Resolution};
pub use export::{Export, Outgoing, Standing};
pub use import::{Arrival, Import, Incoming};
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
    fn of(row: &SourceFileRow) -> Self {
        let (locale, place, path) = (row.locale.clone(), row.place.clone(), row.path.clone());
        Self {
            name: row.file.clone(),
            hash: row.hash.clone(),
            placement: Placement { locale, place, path },
            is_gone: row.gone != 0,
        }
    }
}

pub fn hash_file(content: &[u8]) -> String {
    hex::encode(Sha256::digest(content))
}

/// The text that the file's changes and the page's both start from.
async fn base_text(row: &SourceFileRow, db: &mut Db) -> Result<String> {
    match (&row.base_text, &row.base_version) {
        (None, Some(version)) => stored_file(db, version).await,
        (text, _) => utf8(text.clone().unwrap_or_default()),
    }
}

fn was_moved_in_wiki(page: &Page, row: &SourceFileRow) -> bool {
    (&page.locale, &page.path) != (&row.locale, &row.path)
}
