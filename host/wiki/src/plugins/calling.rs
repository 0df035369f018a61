//! The gates before a tool, and the record of its call.

use serde_json::{Map, Value};

use super::{Capabilities, Capability, Checker, Operation, Plugin, ResourceTemplate, Tool};
use crate::{Code, Door, Error, Refusal, Result, Scope, Scopes};

/// A piece of a tool's answer.
pub enum Block {
    Text(String),
    /// Any other kind of MCP content block.
    Json(Value),
}

pub struct Call<'a> {
    /// Confined as the plugin is.
    pub door: Door,
    pub plugin: &'a Plugin,
    /// What the component calls the tool, or a resource template's URI template.
    pub name: &'a str,
    pub capabilities: Capabilities,
    /// Both are JSON objects.
    pub arguments: String,
    pub config: String,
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

#[derive(Clone, Copy, Debug, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Level {
    Debug,
    Info,
    Warn,
    Error,
}

pub struct Finished {
    pub outcome: Outcome,
    /// The bytes of the instance's memories.
    pub memory: usize,
    pub host_calls: u32,
    pub log: Vec<(Level, String)>,
}

#[async_trait::async_trait]
pub trait Runner: Send + Sync {
    async fn call(&self, call: Call<'_>) -> Result<Finished>;

    /// Compiles a component and gives its manifest, or refuses it with what is wrong.
    async fn describe(&self, component: &[u8]) -> Result<String>;
}

impl Block {
    /// How a refusal is put to an agent.
    pub fn refusal(code: String, message: String, details: Option<String>) -> Self {
        let mut refusal = Map::from_iter([
            ("error".to_owned(), code.into()),
            ("message".to_owned(), message.into()),
        ]);
        let details =
            details.and_then(|details| serde_json::from_str::<Map<String, Value>>(&details).ok());
        for (name, value) in details.unwrap_or_default() {
            refusal.entry(name).or_insert(value);
        }
        Self::Text(Value::Object(refusal).to_string())
    }
}

impl From<Refusal> for Outcome {
    fn from(refusal: Refusal) -> Self {
        let (code, message, details) = refusal.into_parts();
        Self::Refused { code: code.to_owned(), message, details }
    }
}

impl From<Refusal> for Finished {
    fn from(refusal: Refusal) -> Self {
        Self { outcome: refusal.into(), memory: 0, host_calls: 0, log: Vec::new() }
    }
}

impl Door {
    /// In a stable order.
    pub fn tools(&self) -> impl Iterator<Item = (&Plugin, &Tool)> {
        let tools = self
            .plugins()
            .flat_map(|plugin| plugin.manifest.tools.iter().map(move |tool| (plugin, tool)));
        tools.filter(|(_, tool)| self.is_offered(&tool.operation))
    }

    pub fn resource_templates(&self) -> impl Iterator<Item = (&Plugin, &ResourceTemplate)> {
        let templates = self.plugins().flat_map(|plugin| {
            plugin.manifest.resource_templates.iter().map(move |template| (plugin, template))
        });
        templates.filter(|(_, template)| self.is_offered(&template.operation))
    }

    /// `None` when the caller has no such tool.
    pub async fn call_tool(
        &self,
        runner: &dyn Runner,
        name: &str,
        arguments: Option<Value>,
    ) -> Result<Option<Finished>> {
        let Some((plugin, tool)) =
            self.tool_named(name).filter(|(_, tool)| self.is_offered(&tool.operation))
        else {
            return Ok(None);
        };
        let checker = tool.checker.get_or_init(|| Checker::new(&tool.input_schema, "argument"));
        Ok(Some(
            match checker.as_ref().map_err(|fault| Error::Damaged(fault.clone()))?.check(arguments)
            {
                Ok(arguments) => {
                    self.run(
                        runner,
                        plugin,
                        &tool.operation,
                        &name[plugin.manifest.prefix.len()..],
                        arguments,
                    )
                    .await?
                }
                Err(refusal) => refusal.into(),
            },
        ))
    }

    pub async fn read_resource(
        &self,
        runner: &dyn Runner,
        (plugin, template): (&Plugin, &ResourceTemplate),
        variables: Value,
    ) -> Result<Finished> {
        self.run(runner, plugin, &template.operation, &template.uri_template, variables).await
    }

    /// The scopes that the caller would need for a tool, if that is all that they lack.
    pub fn scopes_for(&self, tool: &str) -> Option<Scopes> {
        let (_, tool) = self.tool_named(tool).filter(|(_, tool)| self.site_has(&tool.operation))?;
        let mut needed: Scopes = tool
            .operation
            .capabilities
            .iter()
            .filter_map(|capability| capability.scope())
            .collect();
        needed |= if needed.is_subset(Scope::reading()) { Scope::McpRead } else { Scope::McpWrite };
        Some(needed | self.actor.scopes).filter(|wanted| *wanted != self.actor.scopes)
    }

    /// The component of a plugin that is not built in.
    pub async fn component(&self, plugin: &Plugin) -> Result<Vec<u8>> {
        let component = self.site.db().await?.component(&plugin.sha256).await?;
        component.map_or_else(
            || {
                Code::PluginFailed
                    .refuse(format!("The plugin `{}` has just been removed.", plugin.name()))
            },
            Ok,
        )
    }

    /// Those that are on.
    pub fn plugins(&self) -> impl Iterator<Item = &Plugin> {
        self.access.plugins.iter().filter(|plugin| plugin.is_on)
    }

    async fn run(
        &self,
        runner: &dyn Runner,
        plugin: &Plugin,
        operation: &Operation,
        name: &str,
        arguments: Value,
    ) -> Result<Finished> {
        let finished = match plugin.config() {
            Ok(config) => {
                let (arguments, config) = (
                    arguments.to_string(),
                    self.site.shared.secrets.scrub_json(config).to_string(),
                );
                runner
                    .call(Call {
                        door: self.for_plugin(plugin),
                        plugin,
                        name,
                        capabilities: operation.declared(),
                        arguments,
                        config,
                    })
                    .await?
            }
            Err(fault) => Code::PluginFailed
                .because(format!(
                    "The plugin `{}` is not set up. Tell an administrator: {fault}",
                    plugin.name()
                ))
                .into(),
        };
        self.record_call(plugin, &operation.name, &finished);
        Ok(finished)
    }

    fn tool_named(&self, name: &str) -> Option<(&Plugin, &Tool)> {
        self.plugins().find_map(|plugin| {
            Some((plugin, plugin.manifest.tools.iter().find(|tool| tool.operation.name == name)?))
        })
    }

    /// The gates before the page rules. `use:mcp` was checked at the entrance.
    fn is_offered(&self, operation: &Operation) -> bool {
        self.site_has(operation)
            && operation
                .capabilities
                .iter()
                .filter_map(|capability| capability.scope())
                .all(|scope| self.actor.scopes.contains(scope))
    }

    fn site_has(&self, operation: &Operation) -> bool {
        let settings = self.settings();
        let is_usable = |capability: &Capability| {
            capability.feature().is_none_or(|feature| settings.has_feature(feature))
                && !settings.blocked_capabilities.contains(capability)
        };
        operation.feature.as_ref().is_none_or(|feature| settings.has_feature(feature))
            && operation.capabilities.iter().all(is_usable)
    }
}
