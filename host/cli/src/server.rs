//! The HTTP routes.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::StatusCode;
use axum::response::Response;
use axum::routing::{any, get};
use tokio::sync::SetOnce;
use wikicell_mcp::Endpoint;
use wikicell_wiki::Wiki;

/// Set once the folder is imported and indexed. Calls that come earlier wait for it.
pub type Ready = Arc<SetOnce<(Wiki, Endpoint)>>;

pub fn routes(ready: Ready) -> Router {
    Router::new()
        .route("/_mcp", any(mcp))
        .route("/_mcp/", any(mcp))
        .route("/_health", get(health))
        .fallback((
            StatusCode::NOT_FOUND,
            "Nothing is served here. This wiki's MCP endpoint is /_mcp.\n",
        ))
        .with_state(ready)
}

async fn mcp(
    State(ready): State<Ready>,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
) -> Response {
    ready.wait().await.1.handle(request, peer.ip()).await
}

async fn health(State(ready): State<Ready>) -> (StatusCode, String) {
    let Some((wiki, _)) = ready.get() else {
        return (StatusCode::SERVICE_UNAVAILABLE, "Starting.\n".to_owned());
    };
    match wiki.hosts().await {
        Ok(_) => (StatusCode::OK, "ok\n".to_owned()),
        Err(error) => (StatusCode::SERVICE_UNAVAILABLE, format!("{}\n", error.for_caller())),
    }
}
