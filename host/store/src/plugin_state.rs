//! What plugins keep for each token.

use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(StateRow { plugin: String, token_id: String, name: String, value: Vec<u8> });

impl Db {
    pub async fn state_value(
        &mut self,
        plugin: &str,
        token: &str,
        name: &str,
    ) -> Result<Option<Vec<u8>>> {
        let sql = "SELECT value FROM plugin_state WHERE site_id = $1 AND plugin = $2 AND token_id = $3 AND name = $4";
        Ok(self.first::<(Vec<u8>,)>(sql, values![plugin, token, name]).await?.map(|(value,)| value))
    }

    /// Each name with the bytes of its value.
    pub async fn state_sizes(&mut self, plugin: &str, token: &str) -> Result<Vec<(String, i64)>> {
        let sql = "SELECT name, CAST(length(value) AS BIGINT) FROM plugin_state \
                   WHERE site_id = $1 AND plugin = $2 AND token_id = $3";
        self.all(sql, values![plugin, token]).await
    }
}

impl Tx {
    pub async fn put_state(&mut self, row: StateRow) -> Result<()> {
        self.upsert("plugin_state", "token_id, plugin, name", &[row]).await
    }

    pub async fn remove_state(&mut self, plugin: &str, token: &str, name: &str) -> Result<bool> {
        let sql = "DELETE FROM plugin_state WHERE site_id = $1 AND plugin = $2 AND token_id = $3 AND name = $4";
        self.run(sql, values![plugin, token, name]).await
    }
}
