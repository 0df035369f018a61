use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(AuditRow { at: i64, actor: String, action: String, subject: String, details: String });

impl Db {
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
