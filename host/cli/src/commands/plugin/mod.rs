mod author;
mod build;
mod install;
mod limit;
mod project;
mod trial;

use anyhow::Result;
use serde_json::json;
use wikicell_wiki::Admin;

use crate::output::{Output, plain};
use crate::setup::Setup;

#[derive(clap::Subcommand)]
pub enum Plugin {
    /// List the plugins, with their tools and capabilities
    List,
    /// Offer a plugin's tools
    Enable { name: String },
    /// Stop offering a plugin's tools
    Disable { name: String },
    /// Install or upgrade a plugin, after showing what it can do
    Install(install::Install),
    /// Approve the file that `install` left waiting
    Approve(install::Approve),
    /// Drop the file that `install` left waiting
    Decline { name: String },
    /// Go back to the version before
    Rollback { name: String },
    /// Remove an installed plugin, with its settings, private state and log
    Remove { name: String },
    /// Print a plugin's settings, or change one
    Config {
        name: String,
        key: Option<String>,
        /// A list is comma-separated, or JSON
        #[arg(allow_hyphen_values = true)]
        value: Option<String>,
        /// Bring the key's default back
        #[arg(long, requires = "key", conflicts_with = "value")]
        unset: bool,
    },
    /// Print or change a plugin's budget for each call, and the paths that it is confined to
    Limit(limit::Limit),
    /// Print what a plugin has logged
    Logs {
        name: String,
        #[arg(long, default_value_t = 100)]
        limit: u32,
    },
    #[command(flatten)]
    Author(author::Author),
}

impl Plugin {
    pub async fn run(self, admin: &Admin, setup: &Setup) -> Result<()> {
        let output = setup.output();
        let done = match self {
            Self::List => return list(admin, output).await,
            Self::Install(install) => return install.run(admin, setup).await,
            Self::Approve(approve) => return approve.run(admin, output).await,
            Self::Limit(limit) => return limit.run(admin, output).await,
            Self::Logs { name, limit } => {
                return output.table(
                    &admin.plugin_log(&name, limit).await?,
                    &["at", "tool", "level", "message"],
                );
            }
            Self::Config { name, key, value, unset } => {
                if let Some(key) = key.clone().filter(|_| unset || value.is_some()) {
                    admin.configure_plugin(&name, &[(key, value)]).await?;
                }
                return config(&admin.plugin(&name).await?, key, output);
            }
            Self::Author(command) => return command.run(output).await,
            Self::Enable { name } => {
                admin.switch_plugin(&name, true).await.map(|_| format!("{name} is on."))
            }
            Self::Disable { name } => {
                admin.switch_plugin(&name, false).await.map(|_| format!("{name} is off."))
            }
            Self::Decline { name } => {
                admin.decline_plugin(&name).await.map(|()| "Dropped the file.".to_owned())
            }
            Self::Rollback { name } => admin
                .roll_back_plugin(&name)
                .await
                .map(|version| format!("{name} is back at {version}.")),
            Self::Remove { name } => {
                admin.remove_plugin(&name).await.map(|()| format!("Removed {name}."))
            }
        };
        output.done(&done?)
    }
}

async fn list(admin: &Admin, output: Output) -> Result<()> {
    let mut rows = Vec::new();
    for plugin in admin.plugins().await? {
        let manifest = &plugin.manifest;
        rows.push(json!({
            "name": manifest.name,
            "version": manifest.version,
            "description": manifest.description,
            "source": if plugin.built_in.is_some() { "built-in" } else { "installed" },
            "sha256": plugin.sha256,
            "enabled": plugin.is_on,
            "capabilities": Vec::from_iter(manifest.capabilities()),
            "tools": Vec::from_iter(manifest.tools.iter().map(|tool| &tool.operation.name)),
        }));
    }
    for review in admin.waiting_plugins().await? {
        let tools = Vec::from_iter(review.tools.iter().map(|tool| &tool.name));
        rows.push(json!({"name": review.name, "version": review.version, "source": "waiting", "sha256": review.sha256, "enabled": false, "tools": tools}));
    }
    output.table(&rows, &["name", "version", "source", "enabled", "capabilities", "tools"])
}

fn config(
    plugin: &wikicell_wiki::plugins::Plugin,
    key: Option<String>,
    output: Output,
) -> Result<()> {
    let known = plugin.manifest.config_keys();
    let rows = known.filter(|(name, _)| key.as_ref().is_none_or(|key| key == *name)).map(|(name, schema)| {
        let value = plugin.settings.config.get(name).unwrap_or(&schema["default"]);
        json!({"key": name, "value": value, "type": schema["type"], "description": plain(&schema["description"])})
    });
    let rows = Vec::from_iter(rows);
    anyhow::ensure!(
        key.is_none() || !rows.is_empty(),
        "{} has no such setting; leave the key out to list them",
        plugin.name()
    );
    output.table(&rows, &["key", "value", "type", "description"])
}
