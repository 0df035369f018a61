use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(AuditRow { at: i64, actor: String, action: String, subject: String, details: String });

impl Db {
    /// The newest first. An empty `actor` is anyone; `action` is a whole name, or what is before its dot.
    pub async fn audit_rows(
        &mut self,
        since: i64,
        actor: &str,
        action: &str,
        limit: i64,
    ) -> Result<Vec<AuditRow>> {
        let sql = "SELECT * FROM audit WHERE site_id = $1 AND at >= $2 AND ($3 = '' OR actor = $3) \
                   AND ($4 = '' OR action = $4 OR substr(action, 1, length($4) + 1) = $4 || '.') \
                   ORDER BY at DESC LIMIT $5";
        self.all(sql, values![since, actor, action, limit]).await
    }
}

impl Tx {
    pub async fn audit(&mut self, rows: &[AuditRow]) -> Result<()> {
        self.insert("audit", rows).await
    }

    /// The oldest ten thousand or so, so that no write waits long. Says whether there were any.
    pub async fn remove_audit_rows(&mut self, before: i64) -> Result<bool> {
        let sql = "DELETE FROM audit WHERE site_id = $1 AND at < $2 AND at <= COALESCE( \
                   (SELECT at FROM audit WHERE site_id = $1 ORDER BY at LIMIT 1 OFFSET 10000), $2)";
        self.run(sql, values![before]).await
    }
}
