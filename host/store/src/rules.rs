use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(RuleRow {
    id: String,
    group_name: String,
    allows: i64,
    permissions: String,
    matches: String,
    pattern: String,
    locales: String,
    created_at: i64,
});

impl Db {
    pub async fn rules(&mut self) -> Result<Vec<RuleRow>> {
        self.all("SELECT * FROM rules WHERE site_id = $1 ORDER BY created_at", values![]).await
    }
}

impl Tx {
    pub async fn add_rule(&mut self, rule: RuleRow) -> Result<()> {
        self.insert("rules", &[rule]).await
    }

    pub async fn remove_rule(&mut self, id: &str) -> Result<bool> {
        self.run("DELETE FROM rules WHERE site_id = $1 AND id = $2", values![id]).await
    }
}
