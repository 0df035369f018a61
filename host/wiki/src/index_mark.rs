//! Ties a search index to the history that it was built from.
//!
//! A database that is put back to an earlier state keeps its identity, and gives the positions
//! after that state to other changes. The mark names one change by its position and its time. A
//! database that has that change has all those before it too.

use std::io::Write;
use std::path::PathBuf;

use crate::site::Site;
use crate::{INDEX_FOLDER, Result};

const MARK_FILE: &str = "last-change";

impl Site {
    pub fn index_folder(&self) -> PathBuf {
        self.shared.data_folder.join(INDEX_FOLDER).join(self.id.to_string())
    }

    /// The position up to which the index on disk is sure to have followed this database.
    pub async fn marked_position(&self) -> Result<i64> {
        let mark = std::fs::read_to_string(self.index_folder().join(MARK_FILE)).unwrap_or_default();
        let numbers = Vec::from_iter(mark.split_whitespace().map_while(|word| word.parse().ok()));
        let [position, at] = numbers[..] else { return Ok(0) };
        let is_ours = self.db().await?.time_of_change(position).await? == Some(at);
        Ok(if is_ours { position } else { 0 })
    }

    /// Comes before the index commits `position`. A mark that is lost only costs a rebuild.
    pub async fn mark_index(&self, position: i64) -> Result<()> {
        let at = self.db().await?.time_of_change(position).await?.unwrap_or_default();
        // Of one width and written in place, so that the file is never empty.
        let file = std::fs::File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(self.index_folder().join(MARK_FILE));
        let written =
            file.and_then(|mut file| file.write_all(format!("{position:20} {at:20}\n").as_bytes()));
        Ok(written.map_err(wikicell_search::Error::Io)?)
    }
}
