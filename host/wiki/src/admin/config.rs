//! Settings.

use serde_json::{Map, Value, json};

use super::Admin;

use crate::{Result, Settings};

impl Admin {
    pub async fn settings(&self) -> Result<Map<String, Value>> {
        Ok(self.state().await?.settings.all())
    }

    pub async fn setting(&self, key: &str) -> Result<Value> {
        self.state().await?.settings.get(key)
    }

    /// Whether someone has given the setting a value.
    pub async fn is_set(&self, key: &str) -> Result<bool> {
        Ok(self.site.db().await?.settings().await?.iter().any(|(name, _)| name == key))
    }

    /// Gives the value as it was stored.
    pub async fn set(&self, key: &str, text: &str) -> Result<Value> {
        let value = Settings::parse(key, text)?;
        let mut change = self.change().await?;
        change.tx.set_setting(key, &value.to_string()).await?;
        change.commit("config.set", key, json!({ "value": value })).await?;
        Ok(value)
    }
}
