//! The checks that come before any message is read: host, origin, credential, size.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header::{self, HeaderMap, HeaderName, HeaderValue};
use axum::http::request::Parts;
use axum::http::{Method, Request, StatusCode};
use axum::response::{IntoResponse, Response};
use http_body_util::{BodyExt, LengthLimitError, Limited};

use wikicell_wiki::plugins::Runner;
use wikicell_wiki::{Door, Entrance, Rejection, Scope, Scopes, Wiki};

use crate::error::{RpcError, quoted};
use crate::exchange::{Exchange, refusal};
use crate::rate_limit::RateLimits;

const MOST_BODY_BYTES: usize = 5 << 20;
const BODY_WAIT: Duration = Duration::from_secs(60);
const DRAIN_WAIT: Duration = Duration::from_secs(1);

pub struct Endpoint {
    wiki: Wiki,
    pub(crate) runner: Arc<dyn Runner>,
    pub(crate) rate_limits: RateLimits,
}

impl Endpoint {
    pub fn new(wiki: Wiki, runner: Arc<dyn Runner>) -> Self {
        Self { wiki, runner, rate_limits: RateLimits::default() }
    }

    /// Answers a request to `/_mcp` that came from `address`.
    pub async fn handle(&self, request: Request<Body>, address: IpAddr) -> Response {
        let (head, mut body) = request.into_parts();

        let response = match self.entrance(&head, address).await {
            Ok(entrance) => {
                let mut response = self.answer(&entrance, &head, &mut body, address).await;
                allow_origin(&head.headers, response.headers_mut());
                response
            }
            Err(error) => refusal(&error),
        };
        // A client that is still sending would see a broken connection in place of the refusal.
        if !response.status().is_success() && !head.headers.contains_key(header::EXPECT) {
            let _ = tokio::time::timeout(DRAIN_WAIT, async {
                while let Some(Ok(_)) = body.frame().await {}
            })
            .await;
        }
        response
    }

    async fn entrance(&self, head: &Parts, address: IpAddr) -> Result<Entrance, RpcError> {
        let host = text(&head.headers, &header::HOST).unwrap_or_default();
        let Some(entrance) = self.wiki.entrance(host).await? else {
            let message = format!(
                "No site here has the host {}. Its operator can give it with --public-url.",
                quoted(host)
            );
            return Err(RpcError::http(StatusCode::FORBIDDEN, message));
        };
        if !entrance.settings().mcp_enabled {
            return Err(RpcError::http(
                StatusCode::NOT_FOUND,
                "MCP is switched off on this wiki (mcp.enabled).",
            ));
        }
        match text(&head.headers, &header::ORIGIN) {
            Some(origin) if !entrance.allows_origin(origin) => {
                entrance.audit_refusal("refused.origin", address, origin);
                let message = format!(
                    "The origin {} is not in the setting mcp.allowedOrigins.",
                    quoted(origin)
                );
                Err(RpcError::http(StatusCode::FORBIDDEN, message))
            }
            _ => Ok(entrance),
        }
    }

    async fn answer(
        &self,
        entrance: &Entrance,
        head: &Parts,
        body: &mut Body,
        address: IpAddr,
    ) -> Response {
        if head.method == Method::OPTIONS {
            let asked = head.headers.get(header::ACCESS_CONTROL_REQUEST_HEADERS).cloned();
            let allowed = asked.map(|asked| [(header::ACCESS_CONTROL_ALLOW_HEADERS, asked)]);
            let fixed = [
                (header::ACCESS_CONTROL_ALLOW_METHODS, "POST"),
                (header::ACCESS_CONTROL_MAX_AGE, "600"),
            ];
            return (StatusCode::NO_CONTENT, fixed, allowed, ()).into_response();
        }
        if head.method != Method::POST {
            let explanation = "This is a wiki's MCP endpoint. Give its URL to an MCP client, which will POST to it.\n";
            return (StatusCode::METHOD_NOT_ALLOWED, [(header::ALLOW, "POST")], explanation)
                .into_response();
        }
        let door = match admit(entrance, head, address).await {
            Ok(Ok(door)) => door,
            Ok(Err(rejection)) => return rejected(rejection, entrance),
            Err(error) => return refusal(&error.into()),
        };
        match read(&head.headers, body).await {
            Ok(bytes) => {
                Exchange { endpoint: self, door: &door, headers: &head.headers, address }
                    .answer(&bytes)
                    .await
            }
            Err(error) => refusal(&error),
        }
    }
}

async fn admit(
    entrance: &Entrance,
    head: &Parts,
    address: IpAddr,
) -> wikicell_wiki::Result<Result<Door, Rejection>> {
    // A client that is let in as a guest never offers its credentials, unless it is challenged.
    let wants_challenge = head
        .uri
        .query()
        .is_some_and(|query| query.split('&').any(|pair| pair.split('=').next() == Some("login")));
    match text(&head.headers, &header::AUTHORIZATION) {
        None if wants_challenge => Ok(Err(Rejection::NoToken)),
        authorization => entrance.admit_agent(authorization, address).await,
    }
}

fn rejected(rejection: Rejection, entrance: &Entrance) -> Response {
    let error = match rejection {
        Rejection::NoMcpPermission => {
            return refusal(&RpcError::http(StatusCode::FORBIDDEN, rejection.to_string()));
        }
        Rejection::NoToken => None,
        Rejection::BadToken | Rejection::TokensOff => Some("invalid_token"),
    };
    let challenge = challenge(
        error,
        entrance.has_oauth().then(|| (entrance.origin(), Scope::DEFAULT.into_iter().collect())),
    );
    (
        [(header::WWW_AUTHENTICATE, challenge)],
        refusal(&RpcError::http(StatusCode::UNAUTHORIZED, rejection.to_string())),
    )
        .into_response()
}

/// `oauth` is the site's origin, and the scopes for a client to ask for.
pub(crate) fn challenge(error: Option<&str>, oauth: Option<(&str, Scopes)>) -> String {
    let mut challenge = r#"Bearer realm="wikicell""#.to_owned();
    challenge.extend(error.map(|error| format!(r#", error="{error}""#)));
    if let Some((origin, scopes)) = oauth {
        let scopes = Vec::from_iter(scopes.iter().map(|scope| scope.to_string())).join(" ");
        challenge += &format!(
            r#", resource_metadata="{origin}/.well-known/oauth-protected-resource/_mcp", scope="{scopes}""#
        );
    }
    challenge
}

async fn read(headers: &HeaderMap, body: &mut Body) -> Result<Bytes, RpcError> {
    let too_large = || {
        RpcError::http(
            StatusCode::PAYLOAD_TOO_LARGE,
            format!("A request body holds at most {} MB.", MOST_BODY_BYTES >> 20),
        )
    };
    let announced =
        text(headers, &header::CONTENT_LENGTH).and_then(|length| length.parse::<u64>().ok());
    if announced.is_some_and(|length| length > MOST_BODY_BYTES as u64) {
        return Err(too_large());
    }
    match tokio::time::timeout(BODY_WAIT, Limited::new(body, MOST_BODY_BYTES).collect()).await {
        Ok(Ok(body)) => Ok(body.to_bytes()),
        Ok(Err(error)) if error.is::<LengthLimitError>() => Err(too_large()),
        Ok(Err(error)) => Err(RpcError::http(
            StatusCode::BAD_REQUEST,
            format!("The body could not be read: {error}."),
        )),
        Err(_) => {
            Err(RpcError::http(StatusCode::REQUEST_TIMEOUT, "The body did not arrive in time."))
        }
    }
}

/// Only for an origin that has passed the check.
fn allow_origin(request: &HeaderMap, response: &mut HeaderMap) {
    if let Some(origin) = request.get(header::ORIGIN) {
        response.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
        response.insert(
            header::ACCESS_CONTROL_EXPOSE_HEADERS,
            HeaderValue::from_static("WWW-Authenticate, Retry-After"),
        );
        response.insert(header::VARY, HeaderValue::from_static("Origin"));
    }
}

/// A header that is there but is not text counts as there, and empty.
fn text<'h>(headers: &'h HeaderMap, name: &HeaderName) -> Option<&'h str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}
