use sqlx::{Arguments, AssertSqlSafe};

use crate::insert::{parameters, row};
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(LinkRow {
    page_number: i64,
    ordinal: i64,
    kind: String,
    target: String,
    label: Option<String>,
    target_name: String,
    label_name: Option<String>,
});

impl Db {
    /// The links on a few pages, in the order that they are written.
    pub async fn links_from(&mut self, pages: &[i64]) -> Result<Vec<LinkRow>> {
        let sql = format!(
            "SELECT * FROM links WHERE site_id = $1 AND page_number IN ({}) ORDER BY page_number, ordinal",
            parameters(2, pages.len())
        );
        self.all(AssertSqlSafe(sql), |arguments| {
            pages.iter().try_for_each(|page| arguments.add(*page))
        })
        .await
    }

    /// The links that end like the path of some asset.
    pub async fn links_to_assets(&mut self) -> Result<Vec<LinkRow>> {
        let sql = "SELECT * FROM links WHERE site_id = $1 \
                   AND target_name IN (SELECT name FROM assets WHERE site_id = $1)";
        self.all(sql, values![]).await
    }

    /// The links whose target or label ends in `name`.
    pub async fn links_named(&mut self, name: &str) -> Result<Vec<LinkRow>> {
        let sql = "SELECT * FROM links WHERE site_id = $1 AND target_name = $2 \
            UNION ALL SELECT * FROM links WHERE site_id = $1 AND label_name = $2";
        self.all(sql, values![name]).await
    }
}

impl Tx {
    pub async fn remove_links(&mut self, page: i64) -> Result<bool> {
        self.run("DELETE FROM links WHERE site_id = $1 AND page_number = $2", values![page]).await
    }

    pub async fn add_links(&mut self, links: &[LinkRow]) -> Result<()> {
        self.insert("links", links).await
    }
}
