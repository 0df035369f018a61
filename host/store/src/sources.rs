//! The folders that were imported, and their files.

use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(SourceRow {
    id: String,
    folder: String,
    mount: String,
    locale: String,
    locale_folders: String,
    link_prefix: String,
});

row!(SourceFileRow {
    source_id: String,
    file: String,
    hash: String,
    page_number: Option<i64>,
    asset_path: Option<String>,
});

impl Db {
    pub async fn sources(&mut self) -> Result<Vec<SourceRow>> {
        self.all("SELECT * FROM sources WHERE site_id = $1", values![]).await
    }

    pub async fn source_files(&mut self, source: &str) -> Result<Vec<SourceFileRow>> {
        let sql = "SELECT * FROM source_files WHERE site_id = $1 AND source_id = $2";
        self.all(sql, values![source]).await
    }
}

impl Tx {
    /// Writes a source, and logs the change.
    pub async fn put_source(&mut self, source: SourceRow) -> Result<()> {
        self.upsert("sources", "id", &[source]).await?;
        self.log_changes([(None, None)]).await
    }

    pub async fn put_source_files(&mut self, files: &[SourceFileRow]) -> Result<()> {
        self.upsert("source_files", "source_id, file", files).await
    }
}
