//! Proposals, and the releases that gather them.

use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(ProposalRow { id: String, release_id: Option<String>, page_number: Option<i64>, base_version: Option<String>, locale: String, path: String, standing: String, account_id: String, author: String, reason: String, via: String, token_name: String, plugin: String, version: String, updated_at: i64, file: Vec<u8> });
row!(ReleaseRow { id: String, name: String, account_id: String, standing: String, version: String, approved_by: Option<String>, publish_at: Option<i64>, publisher_id: Option<String>, publisher_token: Option<String>, problem: Option<String>, created_at: i64 });

impl Db {
    pub async fn proposal(&mut self, id: &str) -> Result<Option<ProposalRow>> {
        self.first("SELECT * FROM proposals WHERE site_id = $1 AND id = $2", values![id]).await
    }

    /// The open ones, the oldest first. An empty `account` is anyone.
    pub async fn suggestions(&mut self, account: &str) -> Result<Vec<ProposalRow>> {
        let sql = "SELECT * FROM proposals WHERE site_id = $1 AND release_id IS NULL AND standing = 'open' \
                   AND ($2 = '' OR account_id = $2) ORDER BY updated_at";
        self.all(sql, values![account]).await
    }

    pub async fn release_items(&mut self, release: &str) -> Result<Vec<ProposalRow>> {
        self.all(
            "SELECT * FROM proposals WHERE site_id = $1 AND release_id = $2 ORDER BY updated_at",
            values![release],
        )
        .await
    }

    pub async fn release(&mut self, id: &str) -> Result<Option<ReleaseRow>> {
        self.first("SELECT * FROM releases WHERE site_id = $1 AND id = $2", values![id]).await
    }

    /// The newest first.
    pub async fn releases(&mut self) -> Result<Vec<ReleaseRow>> {
        self.all("SELECT * FROM releases WHERE site_id = $1 ORDER BY created_at DESC", values![])
            .await
    }

    pub async fn due_releases(&mut self, now: i64) -> Result<Vec<ReleaseRow>> {
        self.all("SELECT * FROM releases WHERE site_id = $1 AND standing = 'scheduled' AND publish_at <= $2", values![now]).await
    }
}

impl Tx {
    pub async fn put_proposals(&mut self, proposals: &[ProposalRow]) -> Result<()> {
        self.upsert("proposals", "id", proposals).await
    }

    pub async fn remove_proposal(&mut self, id: &str) -> Result<bool> {
        self.run("DELETE FROM proposals WHERE site_id = $1 AND id = $2", values![id]).await
    }

    pub async fn put_release(&mut self, release: ReleaseRow) -> Result<()> {
        self.upsert("releases", "id", &[release]).await
    }

    /// Its items go with it.
    pub async fn remove_release(&mut self, id: &str) -> Result<bool> {
        self.run("DELETE FROM releases WHERE site_id = $1 AND id = $2", values![id]).await
    }
}
