//! The methods that are served, and what each revision adds to their results.

use axum::http::StatusCode;
use serde::Serialize;
use serde::ser::SerializeMap;
use serde_json::{Value, json};

use crate::error::{INVALID_PARAMS, METHOD_NOT_FOUND, RpcError, quoted};
use crate::exchange::Exchange;
use crate::message::Request;
use crate::revision::Revision;
use crate::tools::ToolResult;

#[derive(Serialize)]
pub(crate) struct MethodResult {
    #[serde(flatten)]
    members: Members,
    #[serde(flatten)]
    additions: Option<Additions2026>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Members {
    /// Apart, so that a page's text is escaped once and never copied into a tree.
    Tool(ToolResult),
    Other(Value),
}

struct Additions2026 {
    is_cacheable: bool,
}

#[derive(Serialize)]
struct ServerInfo {
    name: &'static str,
    version: &'static str,
}

#[derive(Serialize)]
struct Meta {
    #[serde(rename = "io.modelcontextprotocol/serverInfo")]
    server_info: ServerInfo,
}

const SERVER_INFO: ServerInfo = ServerInfo { name: "wikicell", version: env!("CARGO_PKG_VERSION") };

impl Serialize for Additions2026 {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("resultType", "complete")?;
        if self.is_cacheable {
            // Every answer depends on the caller's rights, which can change at any time.
            map.serialize_entry("ttlMs", &0)?;
            map.serialize_entry("cacheScope", "private")?;
        }
        map.serialize_entry("_meta", &Meta { server_info: SERVER_INFO })?;
        map.end()
    }
}

impl MethodResult {
    /// Roughly its bytes as JSON.
    pub fn size_hint(&self) -> usize {
        match &self.members {
            Members::Tool(result) => result.text_bytes() * 9 / 8 + 512,
            Members::Other(_) => 512,
        }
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
        let additions =
            is_2026.then_some(Additions2026 { is_cacheable: matches!(members, Members::Other(_)) });
        Ok(MethodResult { members, additions })
    }
}
