//! `tools/list` and `tools/call`.

use std::time::Instant;

use axum::http::StatusCode;

use serde_json::{Value, json};
use wikicell_wiki::plugins::{Block, Capability, Outcome, Tool};

use crate::endpoint::challenge;
use crate::error::{INVALID_PARAMS, RpcError, quoted};
use crate::exchange::Exchange;
use crate::message::write_json;
use crate::revision::Revision;

pub(crate) struct ToolResult {
    content: Vec<Block>,
    is_error: bool,
}

impl ToolResult {
    /// Appends its members. Escaping a page is a good part of reading it, so that has a library of its own.
    pub fn write(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(br#""content":["#);
        for (at, block) in self.content.iter().enumerate() {
            out.extend((at > 0).then_some(b','));
            match block {
                Block::Json(block) => write_json(out, block),
                Block::Text(text) => {
                    out.extend_from_slice(br#"{"type":"text","text":"#);
                    json_escape_simd::escape_into(text, out);
                    out.push(b'}');
                }
            }
        }
        out.extend_from_slice(if self.is_error { br#"],"isError":true"# } else { b"]" });
    }
}

impl From<Outcome> for ToolResult {
    fn from(outcome: Outcome) -> Self {
        match outcome {
            Outcome::Answered(blocks) => Self { content: blocks, is_error: false },
            Outcome::Refused { code, message, details } => {
                Self { content: vec![Block::refusal(code, message, details)], is_error: true }
            }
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
