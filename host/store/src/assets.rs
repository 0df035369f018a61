use sqlx::Arguments;

use crate::insert::{Row, row};
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(
    /// An asset without its content.
    AssetRow {
        path: String, name: String,
        media_type: String,
        size: i64,
        author: String,
        updated_at: i64,
    }
);

impl Db {
    pub async fn assets(&mut self) -> Result<Vec<AssetRow>> {
        let sql = "SELECT path, name, media_type, size, author, updated_at FROM assets WHERE site_id = $1";
        self.all(sql, values![]).await
    }

    pub async fn asset_content(&mut self, path: &str) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT content FROM assets WHERE site_id = $1 AND path = $2";
        Ok(self.first::<(Vec<u8>,)>(sql, values![path]).await?.map(|(content,)| content))
    }

    /// The assets that `span` of the change log names.
    pub async fn changed_assets(&mut self, span: crate::Span) -> Result<Vec<AssetRow>> {
        let sql = "SELECT path, name, media_type, size, author, updated_at FROM assets \
            WHERE site_id = $1 AND path IN (SELECT asset_path FROM changes \
            WHERE site_id = $1 AND position > $2 AND position <= $3)";
        self.all(sql, values![span.after, span.until]).await
    }
}

impl Tx {
    /// Writes assets with their contents, and logs the change.
    pub async fn put_assets(&mut self, assets: &[(AssetRow, Vec<u8>)]) -> Result<()> {
        let columns = [AssetRow::COLUMNS, &["content"]].concat();
        self.insert_with(
            "assets",
            &columns,
            "site_id, path",
            assets,
            |(asset, content), arguments| {
                asset.bind(arguments).and_then(|()| arguments.add(content))
            },
        )
        .await?;
        let changes: Vec<_> =
            assets.iter().map(|(asset, _)| (None, Some(asset.path.clone()))).collect();
        self.log_changes(changes).await
    }

    /// Logs the change too.
    pub async fn remove_asset(&mut self, path: &str) -> Result<()> {
        self.run("DELETE FROM assets WHERE site_id = $1 AND path = $2", values![path]).await?;
        self.log_changes([(None, Some(path.to_owned()))]).await
    }
}
