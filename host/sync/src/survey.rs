use std::path::Path;
use std::sync::Arc;

use crate::files::Files;
use crate::folder::Folder;
use crate::walk::{self, File};
use crate::{Error, Report, Result, blocking};

/// Files at one moment.
pub(crate) struct Survey {
    pub files: Arc<dyn Files>,
    /// By name.
    pub listed: Vec<File>,
    /// Set when these and the listed ones are all that has changed, and the rest was not looked at.
    pub deleted: Option<Vec<String>>,
    /// Where they are, as a source names it.
    pub location: String,
    pub report: Report,
}

impl Survey {
    pub async fn of(folder: &Path, is_wikijs: bool) -> Result<Self> {
        let given = folder.to_owned();
        let walked = blocking(move || {
            let (folder, mut report) =
                (Folder::open(&given)?, Report { is_wikijs, ..Report::default() });
            let (listed, location) =
                (walk::walk(&folder, is_wikijs, &mut report)?, folder.path.display().to_string());
            Ok(Self { files: Arc::new(folder), listed, deleted: None, location, report })
        });
        walked.await.map_err(|cause| Error::Folder { folder: folder.to_owned(), cause })
    }
}
