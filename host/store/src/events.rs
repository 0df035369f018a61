//! Events, and the people and webhooks that follow them.

use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(#[derive(Default)] EventRow { ordinal: i64, at: i64, kind: String, page_number: Option<i64>, version_id: Option<String>, subject: String, recipient: Option<String>, actor: String, via: String, summary: String });
row!(WatchRow { account_id: String, subject: String, since: i64 });
row!(WebhookRow { id: String, url: String, secret: String, group_name: String, done: i64, attempts: i64, next_try_at: i64, last_error: Option<String> });

impl Db {
    pub async fn last_event(&mut self) -> Result<i64> {
        let sql = "SELECT COALESCE(MAX(ordinal), 0) FROM events WHERE site_id = $1";
        Ok(self.first::<(i64,)>(sql, values![]).await?.map_or(0, |(ordinal,)| ordinal))
    }

    /// The oldest first.
    pub async fn events_after(&mut self, ordinal: i64, limit: i64) -> Result<Vec<EventRow>> {
        self.all(
            "SELECT * FROM events WHERE site_id = $1 AND ordinal > $2 ORDER BY ordinal LIMIT $3",
            values![ordinal, limit],
        )
        .await
    }

    pub async fn watches(&mut self, account: &str) -> Result<Vec<WatchRow>> {
        self.all("SELECT * FROM watches WHERE site_id = $1 AND account_id = $2", values![account])
            .await
    }

    pub async fn webhooks(&mut self) -> Result<Vec<WebhookRow>> {
        self.all("SELECT * FROM webhooks WHERE site_id = $1", values![]).await
    }
}

impl Tx {
    /// Numbers them.
    pub async fn add_events(&mut self, mut events: Vec<EventRow>) -> Result<()> {
        if !events.is_empty() {
            (self.last_event().await? + 1..)
                .zip(&mut events)
                .for_each(|(ordinal, event)| event.ordinal = ordinal);
        }
        self.insert("events", &events).await
    }

    /// The last one stays, so that no number is given twice.
    pub async fn remove_events(&mut self, before: i64) -> Result<bool> {
        let last = self.last_event().await?;
        self.run(
            "DELETE FROM events WHERE site_id = $1 AND at < $2 AND ordinal < $3",
            values![before, last],
        )
        .await
    }

    pub async fn put_watch(&mut self, watch: WatchRow) -> Result<()> {
        self.upsert("watches", "account_id, subject", &[watch]).await
    }

    pub async fn remove_watch(&mut self, account: &str, subject: &str) -> Result<bool> {
        self.run(
            "DELETE FROM watches WHERE site_id = $1 AND account_id = $2 AND subject = $3",
            values![account, subject],
        )
        .await
    }

    pub async fn put_webhook(&mut self, webhook: WebhookRow) -> Result<()> {
        self.upsert("webhooks", "id", &[webhook]).await
    }

    pub async fn remove_webhook(&mut self, id: &str) -> Result<bool> {
        self.run("DELETE FROM webhooks WHERE site_id = $1 AND id = $2", values![id]).await
    }
}
