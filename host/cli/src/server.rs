//! The HTTP routes.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::{ConnectInfo, Request, State};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::{any, get};
use ipnet::IpNet;
use tokio::sync::SetOnce;
use wikicell_mcp::Endpoint;
use wikicell_sandbox::Sandbox;
use wikicell_web::ClientAddress;
use wikicell_wiki::Wiki;

use crate::client_address::client_address;

pub struct Services {
    wiki: Wiki,
    sandbox: Arc<Sandbox>,
    mcp: Endpoint,
    trusted_proxies: Vec<IpNet>,
    /// Set once the folder is imported and indexed. Requests that come earlier wait for it.
    pub ready: SetOnce<()>,
}

type Shared = State<Arc<Services>>;
type Peer = ConnectInfo<SocketAddr>;

impl Services {
    pub fn new(wiki: Wiki, sandbox: Arc<Sandbox>, trusted_proxies: Vec<IpNet>) -> Arc<Self> {
        Self {
            mcp: Endpoint::new(wiki.clone(), sandbox.clone()),
            wiki,
            sandbox,
            trusted_proxies,
            ready: SetOnce::new(),
        }
        .into()
    }

    pub fn routes(self: &Arc<Self>) -> Router {
        let web = wikicell_web::routes(self.wiki.clone(), self.sandbox.clone())
            .layer(middleware::from_fn_with_state(self.clone(), before_web));
        Router::new()
            .route("/_mcp", any(mcp))
            .route("/_mcp/", any(mcp))
            .route("/_health", get(health))
            .with_state(self.clone())
            .merge(web)
    }
}

async fn mcp(State(services): Shared, peer: Peer, request: Request) -> Response {
    services.ready.wait().await;
    let address = client_address(peer.ip(), request.headers(), &services.trusted_proxies);
    services.mcp.handle(request, address).await
}

async fn before_web(
    State(services): Shared,
    peer: Peer,
    mut request: Request,
    next: Next,
) -> Response {
    services.ready.wait().await;
    let address = client_address(peer.ip(), request.headers(), &services.trusted_proxies);
    request.extensions_mut().insert(ClientAddress(address));
    next.run(request).await
}

async fn health(State(services): Shared) -> (StatusCode, String) {
    if !services.ready.initialized() {
        return (StatusCode::SERVICE_UNAVAILABLE, "Starting.\n".to_owned());
    }
    match services.wiki.hosts().await {
        Ok(_) => (StatusCode::OK, "ok\n".to_owned()),
        Err(error) => (StatusCode::SERVICE_UNAVAILABLE, format!("{}\n", error.for_caller())),
    }
}
