//! Folders and git repositories into the wiki, and out of it.

mod export;
mod files;
mod folder;
mod follow;
mod formats;
pub mod git;
mod history;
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
mod survey;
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
    /// The remote cannot be reached, refuses, or is not as it was.
    #[error("{0}")]
    Remote(String),
    #[error(
        "the history of the branch {0} was rewritten, so nothing is pulled or pushed. Put the branch back, or take it as it is now with `wikicell sync now --rewritten`; the pages' present texts then stay in their history"
    )]
    Rewritten(String),
    /// The clone is made anew after this.
    #[error("git failed in the wiki's clone: {0}")]
    Clone(String),
    #[error(transparent)]
    Wiki(#[from] wikicell_wiki::Error),
}

/// Runs file and CPU work off the runtime's threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
