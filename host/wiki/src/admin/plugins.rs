//! A plugin's switch, configuration, budget, confinement and log.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};
use wikicell_store::PluginSettingsRow;

use super::Admin;
use super::Right;
use crate::access::AccessState;
use crate::plugins::{Budget, Checker, Plugin};
use crate::{Code, Result, time};

const LARGEST_CONFIG: usize = 64 << 10;

#[derive(Serialize)]
pub struct LogLine {
    pub at: String,
    pub tool: String,
    pub level: String,
    pub message: String,
}

pub struct ToolUse {
    pub plugin: String,
    pub tool: String,
    pub calls: i64,
    pub failures: i64,
}

impl AccessState {
    pub(super) fn plugin_named(&self, name: &str) -> Result<&Plugin> {
        self.plugins.iter().find(|plugin| plugin.name() == name).map(Ok).unwrap_or_else(|| {
            let names = Vec::from_iter(self.plugins.iter().map(Plugin::name)).join(", ");
            Code::NotFound.refuse(format!("There is no plugin {name:?}. The plugins are: {names}."))
        })
    }

    pub(super) fn installed_plugin(&self, name: &str) -> Result<&Plugin> {
        match self.plugin_named(name)? {
            plugin if plugin.built_in.is_none() => Ok(plugin),
            _ => Code::Invalid.refuse(format!("{name} is built in. It can only be switched off.")),
        }
    }
}

impl Admin {
    /// The built-in ones, and then the others by name.
    pub async fn plugins(&self) -> Result<Vec<Plugin>> {
        self.require(Right::View)?;
        Ok(self.state().await?.plugins.clone())
    }

    pub async fn plugin(&self, name: &str) -> Result<Plugin> {
        self.require(Right::View)?;
        self.state().await?.plugin_named(name).cloned()
    }

    pub async fn switch_plugin(&self, name: &str, on: bool) -> Result<Plugin> {
        self.change_plugin(name, if on { "plugin.enable" } else { "plugin.disable" }, |plugin| {
            plugin.settings.enabled = Some(on);
            Ok(json!({}))
        })
        .await
    }

    /// A value is as a person types it, and `None` brings the default back.
    pub async fn configure_plugin(
        &self,
        name: &str,
        values: &[(String, Option<String>)],
    ) -> Result<Plugin> {
        self.change_plugin(name, "plugin.config", |plugin| {
            let Some(mut schema) = plugin.manifest.config_schema.clone() else {
                return Code::Invalid.refuse(format!("{name} has no settings."));
            };
            // Required settings are given one at a time.
            schema["required"] = json!([]);
            let checker = Checker::new(&schema, "setting").map_err(crate::Error::Damaged)?;
            for (key, value) in values {
                match value {
                    Some(text) if text.len() > LARGEST_CONFIG => {
                        return Code::TooLarge
                            .refuse(format!("A setting has at most {} KB.", LARGEST_CONFIG >> 10));
                    }
                    Some(text) => {
                        let is_list = schema["properties"][key]["type"] == "array"
                            && !text.trim().starts_with('[');
                        let value = if is_list {
                            text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
                        } else {
                            Value::from(&**text)
                        };
                        plugin.settings.config.insert(
                            key.clone(),
                            checker.check(Some(json!({ key: value })))?[key].take(),
                        )
                    }
                    None => plugin.settings.config.shift_remove(key),
                };
            }
            Ok(json!({ "keys": Vec::from_iter(values.iter().map(|(key, _)| key)) }))
        })
        .await
    }

    /// Without paths it is not confined.
    pub async fn limit_plugin(
        &self,
        name: &str,
        budget: Budget,
        paths: &[String],
        write_paths: &[String],
    ) -> Result<Plugin> {
        budget.check()?;
        let (paths, write_paths) = self.checked_confinement(paths, write_paths).await?;
        self.change_plugin(name, "plugin.limit", |plugin| {
            if budget != plugin.settings.budget {
                self.require(Right::System)?;
            }
            let details = json!({"budget": budget, "paths": paths, "writePaths": write_paths});
            (plugin.settings.budget, plugin.settings.paths, plugin.settings.write_paths) =
                (budget, paths, write_paths);
            Ok(details)
        })
        .await
    }

    /// The last `limit` lines, the oldest first.
    pub async fn plugin_log(&self, name: &str, limit: u32) -> Result<Vec<LogLine>> {
        self.require(Right::System)?;
        self.plugin(name).await?;
        let rows = self.site.db().await?.plugin_log(name, limit.into()).await?.into_iter().rev();
        Ok(rows
            .map(|row| LogLine {
                at: time::format(row.at),
                tool: row.tool,
                level: row.level,
                message: row.message,
            })
            .collect())
    }

    /// Each tool's calls and failures in the last days, the most called first.
    pub async fn tool_use(&self, days: i64) -> Result<Vec<ToolUse>> {
        self.require(Right::View)?;
        let mut uses = BTreeMap::<(String, String), (i64, i64)>::new();
        for row in self.site.db().await?.tool_calls(time::now() / time::DAY - days + 1).await? {
            let (calls, failures) = uses.entry((row.plugin, row.tool)).or_default();
            (*calls, *failures) = (*calls + row.calls, *failures + row.failures);
        }
        let mut uses =
            Vec::from_iter(uses.into_iter().map(|((plugin, tool), (calls, failures))| ToolUse {
                plugin,
                tool,
                calls,
                failures,
            }));
        uses.sort_by_key(|each| -each.calls);
        Ok(uses)
    }

    /// `edit` gives the details for the audit log.
    async fn change_plugin(
        &self,
        name: &str,
        action: &str,
        edit: impl FnOnce(&mut Plugin) -> Result<Value>,
    ) -> Result<Plugin> {
        let mut change = self.change(Right::Site).await?;
        let mut plugin = change.state.plugin_named(name)?.clone();
        let details = edit(&mut plugin)?;
        change
            .tx
            .put_plugin_settings(PluginSettingsRow {
                plugin: name.to_owned(),
                settings: serde_json::to_string(&plugin.settings)?,
            })
            .await?;
        change.commit(action, name, details).await.map(|()| plugin)
    }
}
