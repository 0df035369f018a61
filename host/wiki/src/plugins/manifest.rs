//! What a plugin's `describe` answers. `wit/plugin.wit` documents the fields.

use serde::Deserialize;
use serde_json::Value;

use super::{Capabilities, Capability};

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
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceTemplate {
    #[serde(flatten)]
    pub operation: Operation,
    pub uri_template: String,
    pub mime_type: String,
}
