//! A site's git remote, and the changes that wait to reach it.

use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(#[derive(Default)] RemoteRow {
    id: String,
    url: String,
    branch: String,
    push_branch: String,
    folder: String,
    secret: String,
    pulled: Option<String>,
    merged: Option<String>,
    pushed: Option<String>,
    pulled_at: Option<i64>,
    pushed_at: Option<i64>,
    checked_at: Option<i64>,
    problem: Option<String>,
    is_rewritten: i64,
    takes_rewritten: i64,
    notes: String,
    due_at: Option<i64>,
    claim: String,
    claimed_until: i64,
});

row!(#[derive(Default)] OutboxRow {
    ordinal: i64,
    batch: String,
    occasion: String,
    page_number: Option<i64>,
    version_id: Option<String>,
    locale: String,
    place: String,
    path: String,
    author: String,
    message: String,
    at: i64,
    needs_link: i64,
    is_named: i64,
    old_file: Option<String>,
    file: Option<String>,
    is_pushed: i64,
    cancelled_at: Option<i64>,
    rebased: Option<Vec<u8>>,
});

impl Db {
    pub async fn remote(&mut self) -> Result<Option<RemoteRow>> {
        self.first("SELECT * FROM remotes WHERE site_id = $1", values![]).await
    }

    /// The oldest first.
    pub async fn outbox(&mut self) -> Result<Vec<OutboxRow>> {
        self.all("SELECT * FROM outbox WHERE site_id = $1 ORDER BY ordinal", values![]).await
    }
}

impl Tx {
    pub async fn put_remote(&mut self, remote: RemoteRow) -> Result<()> {
        self.upsert("remotes", "site_id", &[remote]).await
    }

    /// Its outbox goes with it.
    pub async fn remove_remote(&mut self) -> Result<bool> {
        self.run("DELETE FROM remotes WHERE site_id = $1", values![]).await
    }

    /// Brings its next round forward, unless it has none or is failing.
    pub async fn hasten_remote(&mut self, due_at: i64) -> Result<bool> {
        let sql =
            "UPDATE remotes SET due_at = $2 WHERE site_id = $1 AND due_at > $2 AND problem IS NULL";
        self.run(sql, values![due_at]).await
    }

    /// Numbers them.
    pub async fn extend_outbox(&mut self, mut rows: Vec<OutboxRow>) -> Result<()> {
        let sql = "SELECT COALESCE(MAX(ordinal), 0) FROM outbox WHERE site_id = $1";
        let last = self.first::<(i64,)>(sql, values![]).await?.map_or(0, |(last,)| last);
        (last + 1..).zip(&mut rows).for_each(|(ordinal, row)| row.ordinal = ordinal);
        self.insert("outbox", &rows).await
    }

    pub async fn change_outbox(&mut self, dropped: &[i64], rows: &[OutboxRow]) -> Result<()> {
        self.upsert("outbox", "site_id, ordinal", rows).await?;
        for ordinal in dropped {
            self.run("DELETE FROM outbox WHERE site_id = $1 AND ordinal = $2", values![*ordinal])
                .await?;
        }
        Ok(())
    }
}
