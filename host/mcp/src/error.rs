//! JSON-RPC errors, each with the HTTP status that it travels under.

use axum::http::StatusCode;
use serde::Serialize;
use serde_json::Value;
pub(crate) use wikicell_wiki::quoted;

pub(crate) const PARSE_ERROR: i32 = -32700;
pub(crate) const INVALID_REQUEST: i32 = -32600;
pub(crate) const METHOD_NOT_FOUND: i32 = -32601;
pub(crate) const INVALID_PARAMS: i32 = -32602;
pub(crate) const INTERNAL_ERROR: i32 = -32603;
pub(crate) const RESOURCE_NOT_FOUND: i32 = -32002;
pub(crate) const HEADER_MISMATCH: i32 = -32020;
pub(crate) const UNSUPPORTED_VERSION: i32 = -32022;

#[derive(Debug, Serialize)]
pub(crate) struct RpcError {
    #[serde(skip)]
    pub status: StatusCode,
    /// For the header `WWW-Authenticate`.
    #[serde(skip)]
    pub challenge: Option<Box<str>>,
    code: i32,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    data: Option<Box<Value>>,
}

impl RpcError {
    /// An error in an exchange that worked.
    pub fn new(code: i32, message: impl Into<String>) -> Self {
        Self { status: StatusCode::OK, challenge: None, code, message: message.into(), data: None }
    }

    pub fn bad_request(code: i32, message: impl Into<String>) -> Self {
        Self::new(code, message).under(StatusCode::BAD_REQUEST)
    }

    /// One of our own, whose code is its status: JSON-RPC reserves -32768 to -32000.
    pub fn http(status: StatusCode, message: impl Into<String>) -> Self {
        Self::new(status.as_u16().into(), message).under(status)
    }

    pub fn under(self, status: StatusCode) -> Self {
        Self { status, ..self }
    }

    pub fn challenging(self, challenge: String) -> Self {
        Self { challenge: Some(challenge.into()), ..self }
    }

    pub fn with(self, data: Value) -> Self {
        Self { data: Some(data.into()), ..self }
    }
}

impl From<wikicell_wiki::Error> for RpcError {
    fn from(error: wikicell_wiki::Error) -> Self {
        tracing::error!(%error, "a request failed");
        Self::new(INTERNAL_ERROR, error.for_caller()).under(StatusCode::SERVICE_UNAVAILABLE)
    }
}
