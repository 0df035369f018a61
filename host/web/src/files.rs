//! `/_files/PATH`: an asset, under its path's rules, and never as active content of the site.

use std::net::IpAddr;

use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use wikicell_wiki::{Code, Door, Error, Rejection, Wiki};

/// `sandbox` gives a document an origin of its own, and stops its scripts and forms.
const POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub async fn serve_file(wiki: &Wiki, uri: &Uri, headers: &HeaderMap, address: IpAddr) -> Response {
    let text = |name| headers.get(name).map(|value| value.to_str().unwrap_or_default());
    let serve = async {
        let Some(entrance) = wiki.entrance(text(header::HOST).unwrap_or_default()).await? else {
            return Ok((StatusCode::FORBIDDEN, "No site here has that host.\n").into_response());
        };
        match entrance.admit_agent(text(header::AUTHORIZATION), address).await? {
            _ if !entrance.settings().mcp_enabled => {
                Ok((StatusCode::NOT_FOUND, "MCP is switched off on this wiki.\n").into_response())
            }
            Ok(door) => file(&door, uri.path()).await,
            Err(rejection @ Rejection::NoMcpPermission) => {
                Ok((StatusCode::FORBIDDEN, format!("{rejection}\n")).into_response())
            }
            Err(rejection) => Ok((
                StatusCode::UNAUTHORIZED,
                [(header::WWW_AUTHENTICATE, "Bearer")],
                format!("{rejection}\n"),
            )
                .into_response()),
        }
    };
    serve.await.unwrap_or_else(|error: Error| {
        let status = match &error {
            Error::Refused(refusal) if refusal.code == Code::NotFound => StatusCode::NOT_FOUND,
            Error::Refused(_) => StatusCode::FORBIDDEN,
            _ => {
                tracing::error!(%error, "a request failed");
                StatusCode::SERVICE_UNAVAILABLE
            }
        };
        (status, format!("{}\n", error.for_caller())).into_response()
    })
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
