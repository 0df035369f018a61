//! A site's settings. A missing row means the default.

use crate::transaction::values;
use crate::{Db, Result, Tx};

impl Db {
    /// Names with their JSON values.
    pub async fn settings(&mut self) -> Result<Vec<(String, String)>> {
        self.all("SELECT name, value FROM settings WHERE site_id = $1", values![]).await
    }
}

impl Tx {
    pub async fn set_setting(&mut self, name: &str, value: &str) -> Result<()> {
        let sql = "INSERT INTO settings (site_id, name, value) VALUES ($1, $2, $3) \
                   ON CONFLICT (site_id, name) DO UPDATE SET value = excluded.value";
        self.run(sql, values![name, value]).await.map(drop)
    }
}
