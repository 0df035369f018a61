use serde::Serialize;
use serde_json::Value;
use wikicell_store::AuditRow;

use super::Admin;
use crate::{Result, time};

#[derive(Serialize)]
pub struct AuditEntry {
    pub at: String,
    pub actor: String,
    pub action: String,
    pub subject: String,
    pub details: Value,
}

impl Admin {
    /// The newest first. An empty `actor` or `action` is any, and `page` stands for all of `page.*`.
    pub async fn audit(
        &self,
        since: i64,
        actor: &str,
        action: &str,
        limit: u32,
    ) -> Result<Vec<AuditEntry>> {
        let entry = |AuditRow { at, actor, action, subject, details }| {
            Ok(AuditEntry {
                at: time::format(at),
                actor,
                action,
                subject,
                details: serde_json::from_str(&details)?,
            })
        };
        self.site
            .db()
            .await?
            .audit_rows(since, actor, action, limit.into())
            .await?
            .into_iter()
            .map(entry)
            .collect()
    }
}
