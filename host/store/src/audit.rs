use crate::insert::row;
use crate::{Result, Tx};

row!(AuditRow {
    at: i64,
    actor: String,
    action: String,
    subject: String,
    details: String,
});

impl Tx {
    pub async fn audit(&mut self, rows: &[AuditRow]) -> Result<()> {
        self.insert("audit", rows).await
    }
}
