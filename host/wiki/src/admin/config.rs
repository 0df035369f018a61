//! Settings.

use serde_json::{Map, Value, json};

use super::Admin;
use super::Right;

use crate::{Result, Settings};

impl Admin {
    pub async fn settings(&self) -> Result<Map<String, Value>> {
        self.require(Right::View)?;
        Ok(self.state().await?.settings.all())
    }

    pub async fn setting(&self, key: &str) -> Result<Value> {
        self.require(Right::View)?;
        self.state().await?.settings.get(key)
    }

    /// Whether someone has given the setting a value.
    pub async fn is_set(&self, key: &str) -> Result<bool> {
        Ok(self.site.db().await?.settings().await?.iter().any(|(name, _)| name == key))
    }

    /// Gives the value as it was stored.
    pub async fn set(&self, key: &str, text: &str) -> Result<Value> {
        let value = Settings::parse(key, text)?;
        let mut change = self.change(Right::Site).await?;
        change.store_setting(key, &value).await?;
        change.commit("config.set", key, json!({ "value": value })).await?;
        Ok(value)
    }

    /// All of them or none. Only those that differ are written.
    pub async fn set_all(&self, texts: &[(&str, &str)]) -> Result<()> {
        let (mut change, mut changed) = (self.change(Right::Site).await?, Map::new());
        for (key, text) in texts {
            let value = Settings::parse(key, text)?;
            if value != change.state.settings.get(key)? {
                change.store_setting(key, &value).await?;
                changed.insert((*key).to_owned(), value);
            }
        }
        if changed.is_empty() {
            return Ok(());
        }
        change
            .commit(
                "config.set",
                &Vec::from_iter(changed.keys().map(String::as_str)).join(", "),
                json!({ "values": changed }),
            )
            .await
    }
}

impl super::Change {
    async fn store_setting(&mut self, key: &str, value: &Value) -> Result<()> {
        if key == "sso.groups" {
            let items = value.as_array().into_iter().flatten();
            for (_, group) in items.filter_map(|item| crate::sso::mapping(item.as_str()?)) {
                self.state.group_named(group)?;
            }
        }
        if key == "sync.pollSeconds"
            && let Some(remote) = self.tx.remote().await?
        {
            let due_at = (value != 0).then(crate::time::now);
            self.tx.put_remote(wikicell_store::RemoteRow { due_at, ..remote }).await?;
        }
        Ok(self.tx.set_setting(key, &value.to_string()).await?)
    }
}
