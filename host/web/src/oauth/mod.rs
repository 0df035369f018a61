//! OAuth 2.1 over HTTP. The rules are the wiki's; here are the documents, forms and error shapes.

mod authorize;
mod discovery;
mod metadata;
mod tokens;

use axum::Router;
use axum::extract::{DefaultBodyLimit, Request};
use axum::http::{HeaderValue, Method, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde_json::{Value, json};
use wikicell_wiki::{Code, Error};

use crate::visit::Visit;

const LARGEST_BODY: usize = 64 << 10;

pub(crate) fn screens() -> Router {
    Router::new().route("/_oauth/authorize", get(authorize::ask).post(authorize::answer))
}

/// For programs. They take no cookie, so any web page may call them.
pub(crate) fn endpoints() -> Router {
    Router::new()
        .route("/.well-known/oauth-protected-resource", get(discovery::resource))
        .route("/.well-known/oauth-protected-resource/_mcp", get(discovery::resource))
        .route("/.well-known/oauth-authorization-server", get(discovery::server))
        .route("/_oauth/register", post(discovery::register))
        .route("/_oauth/token", post(tokens::issue))
        .route("/_oauth/revoke", post(tokens::revoke))
        .route_layer(middleware::from_fn(open_to_all))
        .route_layer(DefaultBodyLimit::max(LARGEST_BODY))
}

async fn open_to_all(visit: Visit, request: Request, next: Next) -> Response {
    let mut response = match *request.method() {
        _ if !visit.entrance.has_oauth() => {
            (StatusCode::NOT_FOUND, "MCP or personal tokens are switched off on this wiki.\n")
                .into_response()
        }
        Method::OPTIONS => {
            (StatusCode::NO_CONTENT, [(header::ACCESS_CONTROL_ALLOW_HEADERS, "*, authorization")])
                .into_response()
        }
        _ => next.run(request).await,
    };
    for (name, value) in [
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (header::CACHE_CONTROL, "no-store"),
        (header::PRAGMA, "no-cache"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn json_response(status: StatusCode, body: &Value) -> Response {
    (status, [(header::CONTENT_TYPE, "application/json")], body.to_string()).into_response()
}

/// An error as RFC 6749 shapes it.
struct Fault {
    status: StatusCode,
    error: &'static str,
    description: String,
}

impl Fault {
    fn new(error: &'static str, description: &str) -> Self {
        // The only characters that the RFC allows there.
        let description = description
            .replace('"', "'")
            .replace(|letter| !matches!(letter, ' '..='~') || letter == '\\', "?");
        Self { status: StatusCode::BAD_REQUEST, error, description }
    }

    /// A refusal is `usual`, unless its code says more.
    fn of(error: &Error, usual: &'static str) -> Self {
        let (status, name) = match error {
            Error::Refused(refusal) if refusal.code == Code::Busy => {
                (StatusCode::TOO_MANY_REQUESTS, "temporarily_unavailable")
            }
            Error::Refused(refusal) if refusal.code == Code::NotFound => {
                (StatusCode::BAD_REQUEST, "invalid_client")
            }
            Error::Refused(_) => (StatusCode::BAD_REQUEST, usual),
            _ => {
                tracing::error!(%error, "a request failed");
                (StatusCode::SERVICE_UNAVAILABLE, "temporarily_unavailable")
            }
        };
        Self { status, ..Self::new(name, error.for_caller()) }
    }
}

impl IntoResponse for Fault {
    fn into_response(self) -> Response {
        json_response(
            self.status,
            &json!({"error": self.error, "error_description": self.description}),
        )
    }
}

/// Clients send the endpoint, the bare origin, or either with a slash or a query.
fn check_resource(visit: &Visit, resource: Option<&str>) -> Result<(), Fault> {
    let is_own = |resource| {
        url::Url::parse(resource)
            .is_ok_and(|url| url.origin().ascii_serialization() == visit.entrance.origin())
    };
    match resource.is_none_or(is_own) {
        true => Ok(()),
        false => Err(Fault::new(
            "invalid_target",
            &format!("The only resource here is {}.", visit.entrance.resource()),
        )),
    }
}
