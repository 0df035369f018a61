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
    is_wikijs: i64,
    is_synced: i64,
});

row!(#[derive(Default)] SourceFileRow {
    source_id: String,
    file: String,
    hash: String,
    locale: String,
    place: String,
    path: String,
    page_number: Option<i64>,
    gone: i64,
    base_version: Option<String>,
    base_text: Option<Vec<u8>>,
    conflict: Option<Vec<u8>>,
    original: Option<Vec<u8>>,
});

impl Db {
    pub async fn sources(&mut self) -> Result<Vec<SourceRow>> {
        self.all("SELECT * FROM sources WHERE site_id = $1", values![]).await
    }

    pub async fn source_file(&mut self, source: &str, file: &str) -> Result<Option<SourceFileRow>> {
        let sql = "SELECT * FROM source_files WHERE site_id = $1 AND source_id = $2 AND file = $3";
        self.first(sql, values![source, file]).await
    }

    /// A page has at most one that is not gone, which comes first.
    pub async fn files_of_page(&mut self, source: &str, page: i64) -> Result<Vec<SourceFileRow>> {
        let sql = "SELECT * FROM source_files WHERE site_id = $1 AND source_id = $2 AND page_number = $3 \
           ORDER BY gone";
        self.all(sql, values![source, page]).await
    }

    pub async fn file_of_asset(
        &mut self,
        source: &str,
        path: &str,
    ) -> Result<Option<SourceFileRow>> {
        let sql = "SELECT * FROM source_files WHERE site_id = $1 AND source_id = $2 \
           AND page_number IS NULL AND path = $3";
        self.first(sql, values![source, path]).await
    }

    pub async fn conflicts(&mut self) -> Result<Vec<SourceFileRow>> {
        self.all(
            "SELECT * FROM source_files WHERE site_id = $1 AND conflict IS NOT NULL",
            values![],
        )
        .await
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

    /// Forgets some of a source's files, writes others, and logs the change.
    pub async fn put_source_files(
        &mut self,
        forgotten: &[SourceFileRow],
        files: &[SourceFileRow],
    ) -> Result<()> {
        for row in forgotten {
            let sql =
                "DELETE FROM source_files WHERE site_id = $1 AND source_id = $2 AND file = $3";
            self.run(sql, values![&row.source_id, &row.file]).await?;
        }
        self.upsert("source_files", "source_id, file", files).await?;
        self.log_changes((forgotten.len() + files.len() > 0).then_some((None, None))).await
    }
}
