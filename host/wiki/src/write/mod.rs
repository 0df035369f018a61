//! Changing pages. One transaction holds a change with its version, links, audit row and
//! change-log entry.

mod import;
mod page_file;
mod protect;
mod writer;

pub use import::{Import, Incoming, IncomingAsset, IncomingPage, Source};
pub use page_file::PageFile;

pub const MAX_PAGE_BYTES: usize = 2 << 20;
pub const MAX_ASSET_BYTES: usize = 25 << 20;
