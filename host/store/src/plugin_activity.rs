//! Plugins' logs, and how often their tools are called.

use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(LogRow {
    plugin: String,
    ordinal: i64,
    at: i64,
    tool: String,
    level: String,
    message: String
});
row!(CallsRow { day: i64, plugin: String, tool: String, calls: i64, failures: i64 });

impl Db {
    /// The newest first.
    pub async fn plugin_log(&mut self, plugin: &str, limit: i64) -> Result<Vec<LogRow>> {
        let sql = "SELECT * FROM plugin_logs WHERE site_id = $1 AND plugin = $2 ORDER BY ordinal DESC LIMIT $3";
        self.all(sql, values![plugin, limit]).await
    }

    pub async fn tool_calls(&mut self, first_day: i64) -> Result<Vec<CallsRow>> {
        self.all("SELECT * FROM tool_calls WHERE site_id = $1 AND day >= $2", values![first_day])
            .await
    }
}

impl Tx {
    /// Numbers the lines, and keeps only the newest `most`.
    pub async fn extend_plugin_log(
        &mut self,
        plugin: &str,
        mut lines: Vec<LogRow>,
        most: i64,
    ) -> Result<()> {
        let last = self.plugin_log(plugin, 1).await?.first().map_or(0, |line| line.ordinal);
        (last + 1..).zip(&mut lines).for_each(|(ordinal, line)| line.ordinal = ordinal);
        self.insert("plugin_logs", &lines).await?;
        let sql = "DELETE FROM plugin_logs WHERE site_id = $1 AND plugin = $2 AND ordinal <= $3";
        self.run(sql, values![plugin, last + lines.len() as i64 - most]).await.map(drop)
    }

    pub async fn add_tool_calls(&mut self, row: &CallsRow) -> Result<bool> {
        let sql = "INSERT INTO tool_calls (site_id, day, plugin, tool, calls, failures) VALUES ($1, $2, $3, $4, $5, $6) \
                   ON CONFLICT (site_id, day, plugin, tool) DO UPDATE \
                   SET calls = tool_calls.calls + $5, failures = tool_calls.failures + $6";
        self.run(sql, values![row.day, &row.plugin, &row.tool, row.calls, row.failures]).await
    }
}
