//! The methods that are served, and what each revision adds to their results.

use axum::http::StatusCode;
use serde::Serialize;

use serde_json::{Value, json};

use crate::error::{INVALID_PARAMS, METHOD_NOT_FOUND, RpcError, quoted};
use crate::exchange::Exchange;
use crate::message::{Request, write_json};
use crate::revision::Revision;
use crate::tools::ToolResult;

pub(crate) struct MethodResult {
    members: Members,
    is_2026: bool,
}

enum Members {
    /// Apart, so that a page's text is escaped once and never copied into a tree.
    Tool(ToolResult),
    Other(Value),
}

#[derive(Serialize)]
struct ServerInfo {
    name: &'static str,
    version: &'static str,
}

const SERVER_INFO: ServerInfo = ServerInfo { name: "wikicell", version: env!("CARGO_PKG_VERSION") };

impl MethodResult {
    pub fn write(&self, out: &mut Vec<u8>) {
        match &self.members {
            Members::Tool(result) => {
                out.push(b'{');
                result.write(out);
            }
            Members::Other(object) => {
                write_json(out, object);
                out.pop();
            }
        }
        if self.is_2026 {
            out.extend((out.last() != Some(&b'{')).then_some(b','));
            if matches!(self.members, Members::Other(_)) {
                // Every answer depends on the caller's rights, which can change at any time.
                out.extend_from_slice(br#""ttlMs":0,"cacheScope":"private","#);
            }
            out.extend_from_slice(
                br#""resultType":"complete","_meta":{"io.modelcontextprotocol/serverInfo":"#,
            );
            write_json(out, &SERVER_INFO);
            out.push(b'}');
        }
        out.push(b'}');
    }
}

impl Exchange<'_> {
    pub async fn dispatch(
        &self,
        request: Request,
        revision: Revision,
    ) -> Result<MethodResult, RpcError> {
        let Request { method, mut params, .. } = request;
        let is_2026 = revision == Revision::July2026;
        let mut text = |name: &str| match params.swap_remove(name) {
            Some(Value::String(text)) => Ok(text),
            _ => Err(RpcError::new(INVALID_PARAMS, format!("params.{name} must be a string."))),
        };
        let capabilities =
            || json!({"tools": {"listChanged": false}, "resources": {}, "prompts": {}});
        let members = match &*method {
            "tools/call" => {
                let name = text("name")?;
                Members::Tool(self.call_tool(&name, params.swap_remove("arguments")).await?)
            }
            "initialize" if !is_2026 => {
                let is_2025 = |asked: &String| {
                    Revision::named(asked).is_some_and(|asked| asked != Revision::July2026)
                };
                let version = text("protocolVersion")
                    .ok()
                    .filter(is_2025)
                    .unwrap_or(Revision::NAMES[1].to_owned());
                let instructions = self.instructions().await?;
                Members::Other(json!({
                    "protocolVersion": version,
                    "capabilities": capabilities(),
                    "serverInfo": SERVER_INFO,
                    "instructions": instructions,
                }))
            }
            "server/discover" if is_2026 => {
                let instructions = self.instructions().await?;
                Members::Other(
                    json!({"supportedVersions": Revision::NAMES, "capabilities": capabilities(), "instructions": instructions}),
                )
            }
            "ping" if !is_2026 => Members::Other(json!({})),
            "tools/list" => Members::Other(self.list_tools(revision)),
            "resources/templates/list" => Members::Other(self.list_resource_templates()),
            "resources/read" => Members::Other(self.read_resource(&text("uri")?, revision).await?),
            "resources/list" => Members::Other(json!({"resources": []})),
            "prompts/list" => Members::Other(json!({"prompts": []})),
            "prompts/get" => {
                return Err(RpcError::new(INVALID_PARAMS, "This wiki has no prompts."));
            }
            _ => {
                let error = RpcError::new(
                    METHOD_NOT_FOUND,
                    format!("There is no method {}.", quoted(&method)),
                );
                return Err(if is_2026 { error.under(StatusCode::NOT_FOUND) } else { error });
            }
        };
        Ok(MethodResult { members, is_2026 })
    }
}
