//! Folders into the wiki, and out of it.

mod dates;
mod export;
mod folder;
mod follow;
mod ignores;
mod import;
mod layout;
mod link_prefix;
mod locales;
mod naming;
mod reading;
mod renames;
mod report;
mod source;
mod walk;

pub use export::export;
pub use follow::follow;
pub use import::import;
pub use report::{Counts, Note, Report};
pub use source::Options;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot read the folder {folder:?}: {cause}")]
    Folder { folder: std::path::PathBuf, cause: std::io::Error },
    #[error("cannot write to the folder {folder:?}: {cause}")]
    Target { folder: std::path::PathBuf, cause: std::io::Error },
    /// The options do not fit the folder, or what was imported before.
    #[error("{0}")]
    Options(String),
    #[error(transparent)]
    Wiki(#[from] wikicell_wiki::Error),
}

/// Runs file and CPU work off the runtime's threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
