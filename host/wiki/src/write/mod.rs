//! Changing pages. One transaction holds a change with its version, links, audit row and
//! change-log entry.

mod assets;
mod bin;
mod body;
mod change;
mod editing;
mod editor;
mod fields;
mod guards;
mod hidden;
mod moving;
mod page_file;
mod protect;
mod relink;
mod undo;
mod writer;

pub use bin::Binned;
pub use change::Change;
pub(crate) use change::too_large;
pub use editing::Written;
pub(crate) use editing::title_after;
pub use editor::LEASE_SECONDS;
pub(crate) use guards::{LONGEST_REASON, checked_reason};
pub use moving::Moved;
pub use page_file::PageFile;
pub(crate) use page_file::shortened;
pub(crate) use writer::{Cause, Revision, Writer};

pub const MAX_PAGE_BYTES: usize = 2 << 20;
pub const MAX_ASSET_BYTES: usize = 25 << 20;
