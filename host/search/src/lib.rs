//! Full-text search over pages, under a filter that the caller hands in.
//!
//! tantivy stores the postings; the ranking is ours. It adds up several BM25 scores, and counts
//! words in the pages that the reader may see and in no others.

mod bm25;
mod directory;
mod focus;
mod fold;
mod index;
mod language;
mod literal;
mod matches;
mod merging;
mod pairs;
mod phrase;
mod postings;
mod query;
mod rank;
mod scope;
mod snapshot;
mod snippet;
mod spelling;
mod terms;
mod words;

pub use index::{Batch, Document, Index, Section};
pub use rank::{Found, Hit};
pub use scope::{Audience, Reach};
pub use snapshot::Snapshot;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the search index failed: {0}")]
    Index(#[from] tantivy::TantivyError),
    #[error("the search index cannot be read or written: {0}")]
    Io(#[from] std::io::Error),
}
