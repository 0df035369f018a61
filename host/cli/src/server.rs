//! The HTTP routes.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;

use axum::Router;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::Response;
use axum::routing::{any, get};
use ipnet::IpNet;
use tokio::sync::SetOnce;
use wikicell_mcp::Endpoint;
use wikicell_wiki::Wiki;

use crate::client_address::client_address;

pub struct Services {
    pub wiki: Wiki,
    pub mcp: Endpoint,
    pub trusted_proxies: Vec<IpNet>,
}

/// Set once the folder is imported and indexed. Calls that come earlier wait for it.
pub type Ready = Arc<SetOnce<Services>>;

type Peer = ConnectInfo<SocketAddr>;

pub fn routes(ready: Ready) -> Router {
    Router::new()
        .route("/_mcp", any(mcp))
        .route("/_mcp/", any(mcp))
        .route("/_files/{*path}", get(file))
        .route("/_health", get(health))
        .fallback((
            StatusCode::NOT_FOUND,
            "Nothing is served here. This wiki's MCP endpoint is /_mcp.\n",
        ))
        .with_state(ready)
}

impl Services {
    fn address(&self, peer: Peer, headers: &HeaderMap) -> IpAddr {
        client_address(peer.ip(), headers, &self.trusted_proxies)
    }
}

async fn mcp(State(ready): State<Ready>, peer: Peer, request: Request) -> Response {
    let services = ready.wait().await;
    let address = services.address(peer, request.headers());
    services.mcp.handle(request, address).await
}

async fn file(State(ready): State<Ready>, peer: Peer, uri: Uri, headers: HeaderMap) -> Response {
    let services = ready.wait().await;
    wikicell_web::serve_file(&services.wiki, &uri, &headers, services.address(peer, &headers)).await
}

async fn health(State(ready): State<Ready>) -> (StatusCode, String) {
    let Some(Services { wiki, .. }) = ready.get() else {
        return (StatusCode::SERVICE_UNAVAILABLE, "Starting.\n".to_owned());
    };
    match wiki.hosts().await {
        Ok(_) => (StatusCode::OK, "ok\n".to_owned()),
        Err(error) => (StatusCode::SERVICE_UNAVAILABLE, format!("{}\n", error.for_caller())),
    }
}
