//! `tools/list` and `tools/call`.

use std::time::Instant;

use axum::http::StatusCode;
use serde::Serialize;
use serde::ser::SerializeMap;
use serde_json::{Value, json};
use wikicell_wiki::plugins::{Block, Capability, Outcome, Tool};

use crate::endpoint::challenge;
use crate::error::{INVALID_PARAMS, RpcError, quoted};
use crate::exchange::Exchange;
use crate::revision::Revision;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ToolResult {
    content: Vec<Content>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_error: bool,
}

struct Content(Block);

impl Serialize for Content {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Block::Json(block) => block.serialize(serializer),
            Block::Text(text) => {
                let mut map = serializer.serialize_map(Some(2))?;
                map.serialize_entry("type", "text")?;
                map.serialize_entry("text", text)?;
                map.end()
            }
        }
    }
}

impl ToolResult {
    pub fn text_bytes(&self) -> usize {
        self.content
            .iter()
            .map(|block| if let Block::Text(text) = &block.0 { text.len() } else { 0 })
            .sum()
    }
}

impl From<Outcome> for ToolResult {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Answered(blocks) => {
                Self { content: blocks.into_iter().map(Content).collect(), is_error: false }
            }
            Outcome::Refused { code, message, details } => Self {
                content: vec![Content(Block::refusal(code, message, details))],
                is_error: true,
            },
        }
    }
}

impl Exchange<'_> {
    pub fn list_tools(&self, revision: Revision) -> Value {
        let tools = self.door.tools();
        json!({"tools": tools.map(|(_, tool)| describe(tool, revision)).collect::<Value>()})
    }

    pub async fn call_tool(
        &self,
        name: &str,
        arguments: Option<Value>,
    ) -> Result<ToolResult, RpcError> {
        let start = Instant::now();
        let Some(finished) = self.door.call_tool(&*self.endpoint.runner, name, arguments).await?
        else {
            if let Some(scopes) = self.door.scopes_for(name).filter(|_| self.door.has_grant()) {
                let error = RpcError::http(
                    StatusCode::FORBIDDEN,
                    format!(
                        "This connection lacks a scope that {name} needs. Connect again, and allow more."
                    ),
                );
                return Err(error.challenging(challenge(
                    Some("insufficient_scope"),
                    Some((self.door.origin(), scopes)),
                )));
            }
            return Err(RpcError::new(
                INVALID_PARAMS,
                format!("Unknown tool {}. tools/list has the ones you can call.", quoted(name)),
            ));
        };
        let result = ToolResult::from(finished.outcome);
        tracing::debug!(tool = name, caller = self.door.actor_name(), refused = result.is_error, elapsed = ?start.elapsed(), "call");
        Ok(result)
    }
}

fn describe(tool: &Tool, revision: Revision) -> Value {
    let (operation, capabilities) = (&tool.operation, tool.operation.declared());
    let is_read_only = !capabilities.iter().any(Capability::writes);
    let mut described = json!({
        "name": operation.name,
        "title": operation.title,
        "description": operation.description,
        "inputSchema": tool.input_schema,
        "annotations": {
            "readOnlyHint": is_read_only,
            "destructiveHint": capabilities.iter().any(Capability::destroys),
            "idempotentHint": is_read_only,
            "openWorldHint": false,
        },
    });
    // The oldest revision knows a title only there.
    if revision == Revision::March2025 {
        described["annotations"]["title"] = operation.title.clone().into();
    }
    described
}
