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
        self.require(crate::Right::View)?;
        let entry = |AuditRow { at, actor, action, subject, details }| {
            Ok(AuditEntry {
                at: time::format(at),
                actor,
                action,
                subject,
                details: serde_json::from_str(&details)?,
            })
        };
        // These name pages, which only an administrator is sure to be allowed to know of.
        let is_shown = |row: &AuditRow| {
            self.has(crate::Right::Site)
                || !["page.", "asset.", "conflict.", "proposal.", "comment.", "release.", "term."]
                    .iter()
                    .any(|kind| row.action.starts_with(kind))
        };
        self.site
            .db()
            .await?
            .audit_rows(since, actor, action, limit.into())
            .await?
            .into_iter()
            .filter(is_shown)
            .map(entry)
            .collect()
    }
}
