//! Installed plugins, and every plugin's settings.

use sqlx::{Arguments, AssertSqlSafe};

use crate::insert::{Row, row};
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(
    /// A release without its component.
    PluginReleaseRow { plugin: String, ordinal: i64, standing: String, sha256: String, manifest: String, prefix: String, added_by: String, added_at: i64 }
);
row!(PluginSettingsRow { plugin: String, settings: String });

impl Db {
    /// The oldest first.
    pub async fn plugin_releases(&mut self) -> Result<Vec<PluginReleaseRow>> {
        let columns = PluginReleaseRow::COLUMNS.join(", ");
        self.all(
            AssertSqlSafe(format!(
                "SELECT {columns} FROM plugin_releases WHERE site_id = $1 ORDER BY ordinal"
            )),
            values![],
        )
        .await
    }

    pub async fn component(&mut self, sha256: &str) -> Result<Option<Vec<u8>>> {
        let sql =
            "SELECT component FROM plugin_releases WHERE site_id = $1 AND sha256 = $2 LIMIT 1";
        Ok(self.first::<(Vec<u8>,)>(sql, values![sha256]).await?.map(|(component,)| component))
    }

    pub async fn plugin_settings(&mut self) -> Result<Vec<PluginSettingsRow>> {
        self.all("SELECT * FROM plugin_settings WHERE site_id = $1", values![]).await
    }
}

impl Tx {
    pub async fn add_plugin_release(
        &mut self,
        release: &PluginReleaseRow,
        component: &[u8],
    ) -> Result<()> {
        let columns = [PluginReleaseRow::COLUMNS, &["component"]].concat();
        let bind = |release: &&PluginReleaseRow, arguments: &mut _| {
            release.bind(arguments).and_then(|()| arguments.add(component))
        };
        self.insert_with("plugin_releases", &columns, "", &[release], bind).await
    }

    pub async fn set_release_standing(
        &mut self,
        release: &PluginReleaseRow,
        standing: &str,
    ) -> Result<bool> {
        let sql = "UPDATE plugin_releases SET standing = $4 WHERE site_id = $1 AND plugin = $2 AND ordinal = $3";
        self.run(sql, values![&release.plugin, release.ordinal, standing]).await
    }

    pub async fn remove_plugin_release(&mut self, release: &PluginReleaseRow) -> Result<bool> {
        let sql = "DELETE FROM plugin_releases WHERE site_id = $1 AND plugin = $2 AND ordinal = $3";
        self.run(sql, values![&release.plugin, release.ordinal]).await
    }

    pub async fn put_plugin_settings(&mut self, row: PluginSettingsRow) -> Result<()> {
        self.upsert("plugin_settings", "site_id, plugin", &[row]).await
    }

    /// With all that is kept for it.
    pub async fn remove_plugin(&mut self, plugin: &str) -> Result<()> {
        for table in ["plugin_releases", "plugin_settings", "plugin_state", "plugin_logs"] {
            self.run(
                AssertSqlSafe(format!("DELETE FROM {table} WHERE site_id = $1 AND plugin = $2")),
                values![plugin],
            )
            .await?;
        }
        Ok(())
    }
}
