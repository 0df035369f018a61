use std::io;
use std::sync::Arc;

use wikicell_wiki::{Commit, MAX_ASSET_BYTES, MAX_PAGE_BYTES};

use crate::formats;

/// What an import reads from: a folder on disk, or a commit.
pub(crate) trait Files: Send + Sync {
    /// Refuses a file that is larger than a page or an asset may be.
    fn read(&self, name: &str) -> io::Result<Vec<u8>>;

    /// Whether the file is surely deleted, or is to be left out from now on.
    fn lacks(&self, name: &str) -> bool;

    /// Its first and last commit's times, if git knows them.
    fn dates(&self, name: &str) -> Option<(i64, i64)>;

    /// What its change is to be credited to, if not to whoever imports.
    fn commit(&self, _name: &str) -> Option<Arc<Commit>> {
        None
    }
}

pub(crate) fn limit_of(name: &str) -> u64 {
    (if formats::page_stem(name).is_some() { MAX_PAGE_BYTES } else { MAX_ASSET_BYTES }) as u64
}

pub(crate) fn check_size(name: &str, size: u64) -> io::Result<()> {
    match limit_of(name) {
        limit if size > limit => {
            Err(io::Error::other(format!("it is larger than the limit of {} MB", limit >> 20)))
        }
        _ => Ok(()),
    }
}
