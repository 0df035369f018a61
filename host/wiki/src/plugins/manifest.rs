//! What a plugin's `describe` answers. `wit/plugin.wit` documents the fields.

use std::sync::OnceLock;

use serde::Deserialize;
use serde_json::Value;

use super::{Capabilities, Capability, Checker};

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    pub name: String,
    pub version: String,
    pub description: String,
    #[serde(default)]
    pub tools: Vec<Tool>,
    #[serde(default)]
    pub resource_templates: Vec<ResourceTemplate>,
    pub config_schema: Option<Value>,
    #[serde(skip)]
    pub(super) config_checker: OnceLock<Result<Checker, String>>,
    /// What its tools' names start with here, and not in the component.
    #[serde(skip)]
    pub prefix: String,
}

impl Manifest {
    pub(crate) fn prefixed(mut self, prefix: &str) -> Self {
        self.tools.iter_mut().for_each(|tool| tool.operation.name.insert_str(0, prefix));
        Self { prefix: prefix.to_owned(), ..self }
    }

    pub fn operations(&self) -> impl Iterator<Item = &Operation> {
        self.tools
            .iter()
            .map(|tool| &tool.operation)
            .chain(self.resource_templates.iter().map(|template| &template.operation))
    }

    pub fn capabilities(&self) -> Capabilities {
        self.operations().flat_map(Operation::declared).collect()
    }

    /// Each setting's name and schema.
    pub fn config_keys(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.config_schema.iter().flat_map(|schema| schema["properties"].as_object()).flatten()
    }
}

/// What tools and resource templates have in common.
#[derive(Debug, Deserialize)]
pub struct Operation {
    pub name: String,
    pub title: String,
    pub description: String,
    #[serde(default)]
    pub capabilities: Vec<Capability>,
    /// It is offered only while the setting `features.NAME` is on.
    pub feature: Option<String>,
}

impl Operation {
    pub fn declared(&self) -> Capabilities {
        self.capabilities.iter().copied().collect()
    }
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tool {
    #[serde(flatten)]
    pub operation: Operation,
    pub input_schema: Value,
    /// A line for the instructions of callers who have this tool.
    pub guidance: Option<String>,
    #[serde(skip)]
    pub(super) checker: OnceLock<Result<Checker, String>>,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceTemplate {
    #[serde(flatten)]
    pub operation: Operation,
    pub uri_template: String,
    pub mime_type: String,
}
