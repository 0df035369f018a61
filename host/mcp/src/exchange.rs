//! One HTTP request's messages, from an admitted caller, and the response to them.

use std::net::IpAddr;

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use wikicell_wiki::Door;

use crate::Endpoint;
use crate::error::{INVALID_REQUEST, RpcError};
use crate::message::{Body, Message, write_json, write_response};
use crate::revision::Revision;

pub(crate) struct Exchange<'a> {
    pub endpoint: &'a Endpoint,
    pub door: &'a Door,
    pub headers: &'a HeaderMap,
    pub address: IpAddr,
}

#[derive(Default)]
struct Reply {
    body: Vec<u8>,
    /// Of each response in the body.
    statuses: Vec<StatusCode>,
    retry_after: Option<u64>,
    challenge: Option<Box<str>>,
}

impl Exchange<'_> {
    pub async fn answer(&self, bytes: &[u8]) -> Response {
        let mut reply = Reply::default();
        match (Body::parse(bytes), Revision::of_headers(self.headers)) {
            (Body::One(Message::Unanswered), Err(error)) | (Body::Batch(_), Err(error)) => {
                return refusal(&error);
            }
            (Body::One(message), _) => self.answer_one(message, &mut reply).await,
            (Body::Batch(messages), Ok(Revision::March2025)) => {
                self.answer_batch(messages, &mut reply).await
            }
            (Body::Batch(_), Ok(_)) => {
                let error = RpcError::bad_request(
                    INVALID_REQUEST,
                    "Only protocol version 2025-03-26 has batches.",
                );
                self.answer_one(Message::Invalid(Value::Null, error), &mut reply).await;
            }
        }
        let Some(status) = reply.statuses.first() else {
            return StatusCode::ACCEPTED.into_response();
        };
        let status = if reply.statuses.iter().all(|other| other == status) {
            *status
        } else {
            StatusCode::OK
        };
        let wait = reply.retry_after.map(|seconds| [(header::RETRY_AFTER, seconds)]);
        let challenge =
            reply.challenge.map(|challenge| [(header::WWW_AUTHENTICATE, challenge.into_string())]);
        (wait, challenge, json_response(status, reply.body)).into_response()
    }

    async fn answer_batch(&self, messages: Vec<Message>, reply: &mut Reply) {
        for message in
            messages.into_iter().filter(|message| !matches!(message, Message::Unanswered))
        {
            reply.body.push(if reply.statuses.is_empty() { b'[' } else { b',' });
            self.answer_one(message, reply).await;
        }
        reply.body.push(b']');
    }

    async fn answer_one(&self, message: Message, reply: &mut Reply) {
        let (id, request) = match message {
            Message::Unanswered => return,
            Message::Request(request) => (request.id.clone(), Ok(request)),
            Message::Invalid(id, error) => (id, Err(error)),
        };
        let result = async {
            self.endpoint.rate_limits.take(self.door, self.address).map_err(|seconds| {
                reply.retry_after = Some(seconds);
                self.door.audit_rate_limit("mcp.rateLimitPerMinute");
                // The official clients do not retry, so the model has to be told.
                let message = format!("Too many requests. Wait {seconds} s and try again.");
                RpcError::http(StatusCode::TOO_MANY_REQUESTS, message)
                    .with(json!({ "retryAfter": seconds }))
            })?;
            let request = request?;
            let revision = Revision::of_request(&request, self.headers)?;
            self.dispatch(request, revision).await
        };
        match result.await {
            Ok(result) => {
                write_response(&mut reply.body, &id, "result", |out| result.write(out));
                reply.statuses.push(StatusCode::OK);
            }
            Err(error) => {
                write_response(&mut reply.body, &id, "error", |out| write_json(out, &error));
                reply.statuses.push(error.status);
                reply.challenge = error.challenge;
            }
        }
    }
}

/// Refuses a request whose messages were not read.
pub(crate) fn refusal(error: &RpcError) -> Response {
    let mut body = Vec::new();
    write_response(&mut body, &Value::Null, "error", |out| write_json(out, error));
    json_response(error.status, body)
}

fn json_response(status: StatusCode, body: Vec<u8>) -> Response {
    let kind = header::HeaderValue::from_static("application/json");
    (status, [(header::CONTENT_TYPE, kind)], axum::body::Body::from(body)).into_response()
}
