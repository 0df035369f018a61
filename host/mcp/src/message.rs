//! JSON-RPC messages in, and responses out.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::error::{INVALID_REQUEST, PARSE_ERROR, RpcError};

const MOST_IN_BATCH: usize = 50;

pub(crate) struct Request {
    pub id: Value,
    pub method: String,
    pub params: Map<String, Value>,
}

pub(crate) enum Message {
    Request(Request),
    /// A notification, or a client's response. A stateless server has no use for either.
    Unanswered,
    /// With its id, if it has a usable one.
    Invalid(Value, RpcError),
}

pub(crate) enum Body {
    One(Message),
    Batch(Vec<Message>),
}

impl Body {
    pub fn parse(bytes: &[u8]) -> Self {
        let invalid = |code, message| {
            Self::One(Message::Invalid(Value::Null, RpcError::bad_request(code, message)))
        };
        match serde_json::from_slice(bytes) {
            Err(error) => invalid(PARSE_ERROR, format!("The body is not JSON: {error}.")),
            Ok(Value::Array(batch)) if batch.is_empty() || batch.len() > MOST_IN_BATCH => {
                invalid(INVALID_REQUEST, format!("A batch holds 1 to {MOST_IN_BATCH} messages."))
            }
            Ok(Value::Array(batch)) => Self::Batch(batch.into_iter().map(Message::parse).collect()),
            Ok(message) => Self::One(Message::parse(message)),
        }
    }
}

impl Message {
    fn parse(message: Value) -> Self {
        let invalid = |id, why: &str| {
            Self::Invalid(
                id,
                RpcError::bad_request(
                    INVALID_REQUEST,
                    format!("That is no JSON-RPC message: {why}."),
                ),
            )
        };
        let Value::Object(mut message) = message else {
            return invalid(Value::Null, "it must be an object");
        };
        let id = message.swap_remove("id");
        let usable_id = id.clone().filter(|id| id.is_string() || id.is_number());
        if message.get("jsonrpc").is_none_or(|version| version != "2.0") {
            return invalid(usable_id.unwrap_or_default(), "`jsonrpc` must be \"2.0\"");
        }
        match (message.swap_remove("method"), message.swap_remove("params"), usable_id) {
            (None, ..) if message.contains_key("result") || message.contains_key("error") => {
                Self::Unanswered
            }
            (Some(Value::String(_)), ..) if id.is_none() => Self::Unanswered,
            (Some(Value::String(_)), _, None) => {
                invalid(Value::Null, "`id` must be a string or a number")
            }
            (Some(Value::String(method)), None | Some(Value::Null), Some(id)) => {
                Self::Request(Request { id, method, params: Map::new() })
            }
            (Some(Value::String(method)), Some(Value::Object(params)), Some(id)) => {
                Self::Request(Request { id, method, params })
            }
            (Some(Value::String(_)), _, Some(id)) => invalid(id, "`params` must be an object"),
            (.., id) => invalid(id.unwrap_or_default(), "`method` must be a string"),
        }
    }
}

/// Appends a response to `out`. `member` is `result` or `error`.
pub(crate) fn write_response(
    out: &mut Vec<u8>,
    id: &Value,
    member: &str,
    write: impl FnOnce(&mut Vec<u8>),
) {
    out.extend_from_slice(br#"{"jsonrpc":"2.0","id":"#);
    write_json(out, id);
    [b",\"", member.as_bytes(), b"\":"].iter().for_each(|piece| out.extend_from_slice(piece));
    write(out);
    out.push(b'}');
}

pub(crate) fn write_json(out: &mut Vec<u8>, value: &impl Serialize) {
    serde_json::to_writer(out, value).expect("writing JSON to memory cannot fail");
}
