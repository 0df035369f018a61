//! `/_files/PATH`: an asset, under its path's rules, and never as active content of the site.

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Redirect, Response};
use wikicell_wiki::{Door, Rejection};

use crate::failure::{Failure, Result};
use crate::visit::{Visit, text};

/// `sandbox` gives a document an origin of its own, and stops its scripts and forms.
const POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub(crate) async fn serve(visit: Visit, headers: HeaderMap) -> Result {
    let Some(authorization) = text(&headers, header::AUTHORIZATION) else {
        return match file(&visit.door, visit.uri.path()).await {
            Err(_)
                if !visit.is_signed_in()
                    && text(&headers, header::ACCEPT)
                        .is_some_and(|accept| accept.starts_with("text/html")) =>
            {
                Ok(Redirect::to(&visit.sign_in_href()).into_response())
            }
            Err(_) if !visit.is_signed_in() => Ok(challenge(Rejection::NoToken)),
            served => Ok(served?),
        };
    };
    match visit.entrance.admit_agent(Some(authorization), visit.address).await? {
        _ if !visit.entrance.settings().mcp_enabled => {
            Err(Failure::new(StatusCode::FORBIDDEN, "MCP is switched off on this wiki."))
        }
        Ok(door) => Ok(file(&door, visit.uri.path()).await?),
        Err(rejection @ Rejection::NoMcpPermission) => {
            Err(Failure::new(StatusCode::FORBIDDEN, rejection.to_string()))
        }
        Err(rejection) => Ok(challenge(rejection)),
    }
}

fn challenge(rejection: Rejection) -> Response {
    (StatusCode::UNAUTHORIZED, [(header::WWW_AUTHENTICATE, "Bearer")], format!("{rejection}\n"))
        .into_response()
}

async fn file(door: &Door, path: &str) -> wikicell_wiki::Result<Response> {
    let asset = door.asset(path).await?;
    let kind = &*asset.media_type;
    let (kind, disposition) = match kind.split('/').next() {
        Some("image" | "audio" | "video") => (kind, "inline"),
        _ if kind == "text/plain" => ("text/plain; charset=utf-8", "inline"),
        _ if kind == "application/pdf" => (kind, "attachment"),
        // As its own type, a script or a style sheet could be loaded by one of the site's pages.
        _ => ("application/octet-stream", "attachment"),
    };
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::CONTENT_DISPOSITION, disposition),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "private, no-cache"),
    ];
    Ok((headers, door.asset_content(&asset).await?).into_response())
}
