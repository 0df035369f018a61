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

    pub async fn has_audited(&mut self, action: &str) -> Result<bool> {
        let sql = "SELECT at FROM audit WHERE site_id = $1 AND action = $2 LIMIT 1";
        Ok(self.first::<(i64,)>(sql, values![action]).await?.is_some())
    }
}

impl Tx {
    pub async fn audit(&mut self, rows: &[AuditRow]) -> Result<()> {
        self.insert("audit", rows).await
    }
}
