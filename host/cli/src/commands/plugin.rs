use anyhow::{Context, Result};
use serde_json::json;
use wikicell_wiki::Admin;
use wikicell_wiki::plugins::{Capabilities, Plugins};

use crate::built_in;
use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Plugin {
    /// List the plugins, with their tools and capabilities
    List,
    /// Offer a plugin's tools
    Enable { name: String },
    /// Stop offering a plugin's tools
    Disable { name: String },
}

impl Plugin {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        let sandbox = built_in::load().await?;
        let plugins = sandbox.installed();
        let (name, on) = match self {
            Self::Enable { name } => (name, true),
            Self::Disable { name } => (name, false),
            Self::List => return list(admin, plugins, output).await,
        };
        let plugin =
            plugins.iter().find(|plugin| plugin.manifest.name == name).with_context(|| {
                let names: Vec<_> = plugins.iter().map(|plugin| &*plugin.manifest.name).collect();
                format!("There is no plugin {name:?}. The plugins are: {}.", names.join(", "))
            })?;
        admin.switch(plugin, on).await?;
        output.done(&format!("{name} is {}.", if on { "on" } else { "off" }))
    }
}

async fn list(
    admin: &Admin,
    plugins: &[wikicell_wiki::plugins::Plugin],
    output: Output,
) -> Result<()> {
    let mut rows = Vec::new();
    for plugin in plugins {
        let (manifest, enabled) = (&plugin.manifest, admin.has_on(plugin).await?);
        let operations = || manifest.tools.iter().map(|tool| &tool.operation);
        rows.push(json!({
            "name": manifest.name,
            "version": manifest.version,
            "description": manifest.description,
            "enabled": enabled,
            "capabilities": Vec::from_iter(operations().flat_map(|tool| tool.declared()).collect::<Capabilities>()),
            "tools": Vec::from_iter(operations().map(|tool| &tool.name)),
        }));
    }
    output.table(&rows, &["name", "version", "enabled", "capabilities", "tools"])
}
