//! What the attributes record of a tool or resource, and the two exports that are made from it.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::bindings::Block;
use crate::{Answer, Error, Result, context, shrink};

/// What is optional is empty when absent. Only a resource has a URI template.
pub struct Operation {
    pub name: &'static str,
    pub title: &'static str,
    pub description: &'static str,
    pub capabilities: &'static [&'static str],
    pub guidance: &'static str,
    pub feature: &'static str,
    pub uri_template: &'static str,
    pub mime_type: &'static str,
    pub schema: fn() -> Value,
    pub run: fn(&str) -> Result<Answer>,
}

impl Operation {
    pub fn describe(
        name: &str,
        version: &str,
        description: &str,
        operations: &[Self],
        config: Option<Value>,
    ) -> String {
        let of_kind = |resources: bool| -> Vec<Value> {
            operations
                .iter()
                .filter(|each| each.uri_template.is_empty() != resources)
                .map(Self::manifest)
                .collect()
        };
        let (tools, templates) = (of_kind(false), of_kind(true));
        json!({"name": name, "version": version, "description": description, "tools": tools, "resourceTemplates": templates, "configSchema": config})
            .to_string()
    }

    pub fn call(operations: &[Self], name: &str, arguments: &str) -> Result<Vec<Block>> {
        // A trap says nothing of why.
        std::panic::set_hook(Box::new(|panic| {
            context::log(context::Level::Error, &panic.to_string())
        }));
        let called = |each: &&Self| {
            name == if each.uri_template.is_empty() { each.name } else { each.uri_template }
        };
        let operation = operations
            .iter()
            .find(called)
            .ok_or_else(|| Error::new("not-found", "No such tool."))?;
        (operation.run)(arguments).map(|answer| answer.blocks).map_err(fitted)
    }

    fn manifest(&self) -> Value {
        let mut manifest = json!({
            "name": self.name,
            "title": self.title,
            "description": self.description,
            "capabilities": self.capabilities,
        });
        if self.uri_template.is_empty() {
            manifest["inputSchema"] = (self.schema)();
        }
        let optional = [
            ("guidance", self.guidance),
            ("feature", self.feature),
            ("uriTemplate", self.uri_template),
            ("mimeType", self.mime_type),
        ];
        for (key, value) in optional.into_iter().filter(|(_, value)| !value.is_empty()) {
            manifest[key] = value.into();
        }
        manifest
    }
}

fn fitted(mut error: Error) -> Error {
    const FRAME: usize = r#"{"error":"","message":""}"#.len();
    let room = (context::result_budget() as usize)
        .saturating_sub(FRAME + error.code.len() + 2 * error.message.len());
    if let Some(details) = error.details.take_if(|details| details.len() > room) {
        error.details =
            serde_json::from_str(&details).ok().map(|details| shrink(details, room).to_string());
    }
    error
}

pub fn parse<Arguments: DeserializeOwned>(json: &str) -> Result<Arguments> {
    serde_json::from_str(json)
        .map_err(|error| Error::new("invalid", format!("The arguments are wrong: {error}.")))
}
