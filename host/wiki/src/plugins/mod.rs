//! What plugins declare, which of it a caller is offered, and how they are called.
//!
//! Nothing here knows how a plugin runs: the sandbox implements [`Plugins`].

mod capability;
mod manifest;

pub use capability::{Capabilities, Capability};
pub use manifest::{Manifest, Operation, ResourceTemplate, Tool};

use crate::{Door, Refusal};

pub struct Plugin {
    pub manifest: Manifest,
    pub is_on_by_default: bool,
}

/// A piece of a tool's answer.
pub enum Block {
    Text(String),
    /// Any other kind of MCP content block.
    Json(serde_json::Value),
}

pub struct Call<'a> {
    pub door: &'a Door,
    pub plugin: &'a Plugin,
    /// A tool's name, or a resource template's URI template.
    pub name: &'a str,
    pub capabilities: Capabilities,
    /// A JSON object.
    pub arguments: String,
}

/// How a call ended, if the wiki kept working.
pub enum Outcome {
    Answered(Vec<Block>),
    /// A plugin may use any code. The details are a JSON object.
    Refused {
        code: String,
        message: String,
        details: Option<String>,
    },
}

impl From<Refusal> for Outcome {
    fn from(refusal: Refusal) -> Self {
        let (code, message, details) = refusal.into_parts();
        Self::Refused { code: code.to_owned(), message, details }
    }
}

#[async_trait::async_trait]
pub trait Plugins: Send + Sync {
    /// In a stable order.
    fn installed(&self) -> &[Plugin];

    async fn call(&self, call: Call<'_>) -> crate::Result<Outcome>;
}

impl Door {
    pub fn tools<'p>(&self, plugins: &'p [Plugin]) -> impl Iterator<Item = (&'p Plugin, &'p Tool)> {
        let tools = plugins
            .iter()
            .flat_map(|plugin| plugin.manifest.tools.iter().map(move |tool| (plugin, tool)));
        tools.filter(|(plugin, tool)| self.is_offered(plugin, &tool.operation))
    }

    pub fn resource_templates<'p>(
        &self,
        plugins: &'p [Plugin],
    ) -> impl Iterator<Item = (&'p Plugin, &'p ResourceTemplate)> {
        let templates = plugins.iter().flat_map(|plugin| {
            plugin.manifest.resource_templates.iter().map(move |template| (plugin, template))
        });
        templates.filter(|(plugin, template)| self.is_offered(plugin, &template.operation))
    }

    /// The gates before the page rules. `use:mcp` was checked at the entrance.
    fn is_offered(&self, plugin: &Plugin, operation: &Operation) -> bool {
        let settings = self.settings();
        let is_usable = |capability: &Capability| {
            capability.scope().is_none_or(|scope| self.actor.scopes.contains(scope))
                && capability.feature().is_none_or(|feature| settings.has_feature(feature))
                && !settings.blocked_capabilities.contains(capability)
        };
        self.access.has_on(plugin)
            && operation.feature.as_ref().is_none_or(|feature| settings.has_feature(feature))
            && operation.capabilities.iter().all(is_usable)
    }
}

impl crate::access::AccessState {
    pub fn has_on(&self, plugin: &Plugin) -> bool {
        self.plugin_switches.get(&plugin.manifest.name).copied().unwrap_or(plugin.is_on_by_default)
    }
}
