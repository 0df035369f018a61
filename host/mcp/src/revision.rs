//! Which revision of the protocol a request speaks, and whether it does so properly.

use axum::http::HeaderMap;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::error::{HEADER_MISMATCH, INVALID_PARAMS, RpcError, UNSUPPORTED_VERSION, quoted};
use crate::message::Request;

const VERSION_HEADER: &str = "MCP-Protocol-Version";
const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const CAPABILITIES_KEY: &str = "io.modelcontextprotocol/clientCapabilities";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Revision {
    /// The only one with batches, and what a request without a version header speaks.
    March2025,
    June2025,
    November2025,
    /// It has no handshake: each request says what it speaks.
    July2026,
}

impl Revision {
    pub const NAMES: [&str; 4] = ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26"];
    const ALL: [Self; 4] = [Self::July2026, Self::November2025, Self::June2025, Self::March2025];

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|known| *known == name).map(|at| Self::ALL[at])
    }

    pub fn of_headers(headers: &HeaderMap) -> Result<Self, RpcError> {
        header(headers, VERSION_HEADER).map_or(Ok(Self::March2025), |name| Self::supported(&name))
    }

    pub fn of_request(request: &Request, headers: &HeaderMap) -> Result<Self, RpcError> {
        let meta = request.params.get("_meta").unwrap_or(&Value::Null);
        let by_header = Self::of_headers(headers);
        let is_2026 = matches!(by_header, Ok(Self::July2026))
            || meta.get(VERSION_KEY).is_some()
            || request.method == "server/discover";
        if !is_2026 {
            // The handshake is where a client learns what to send.
            return if request.method == "initialize" {
                by_header.or(Ok(Self::November2025))
            } else {
                by_header
            };
        }
        let (Some(version), true) =
            (meta[VERSION_KEY].as_str(), meta[CAPABILITIES_KEY].is_object())
        else {
            let message = format!("params._meta must hold {VERSION_KEY} and {CAPABILITIES_KEY}.");
            return Err(RpcError::bad_request(INVALID_PARAMS, message));
        };
        require(headers, VERSION_HEADER, version)?;
        let revision = Self::supported(version)?;
        if revision == Self::July2026 {
            require(headers, "Mcp-Method", &request.method)?;
            let name = match &*request.method {
                "tools/call" | "prompts/get" => request.params.get("name"),
                "resources/read" => request.params.get("uri"),
                _ => None,
            };
            name.and_then(Value::as_str)
                .map_or(Ok(()), |name| require(headers, "Mcp-Name", name))?;
        }
        Ok(revision)
    }

    fn supported(name: &str) -> Result<Self, RpcError> {
        Self::named(name).ok_or_else(|| {
            let message = format!(
                "The protocol version {} is not supported. Use one of: {}.",
                quoted(name),
                Self::NAMES.join(", ")
            );
            RpcError::bad_request(UNSUPPORTED_VERSION, message)
                .with(json!({"supported": Self::NAMES, "requested": name}))
        })
    }
}

fn require(headers: &HeaderMap, name: &str, expected: &str) -> Result<(), RpcError> {
    let decoded = |value: String| match value
        .strip_prefix("=?base64?")
        .and_then(|rest| rest.strip_suffix("?="))
    {
        Some(encoded) => String::from_utf8(STANDARD.decode(encoded).ok()?).ok(),
        None => Some(value),
    };
    if header(headers, name).and_then(decoded).is_some_and(|value| value == expected) {
        return Ok(());
    }
    Err(RpcError::bad_request(
        HEADER_MISMATCH,
        format!("The header {name} must be {}, as in the body.", quoted(expected)),
    ))
}

fn header(headers: &HeaderMap, name: &str) -> Option<String> {
    headers.get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).trim().to_owned())
}
