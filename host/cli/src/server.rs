//! Hands each request to the MCP endpoint, the health check or the screens.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Instant;

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use hyper::service::Service;
use hyper_util::service::TowerToHyperService;
use ipnet::IpNet;
use tokio::sync::SetOnce;
use wikicell_mcp::Endpoint;
use wikicell_web::{ClientAddress, TrustedIssuers};
use wikicell_wiki::Wiki;
use wikicell_wiki::plugins::Runner;

use crate::client_address::client_address;
use crate::connections::Handler;
use crate::metrics::Metrics;
use crate::request_id::{self, RequestId};

pub struct Services {
    wiki: Wiki,
    mcp: Endpoint,
    web: TowerToHyperService<Router>,
    trusted_proxies: Vec<IpNet>,
    metrics: Option<Arc<Metrics>>,
    /// Set once the folder is imported and indexed. Requests that come earlier wait for it.
    pub ready: SetOnce<()>,
}

#[derive(Clone, Copy)]
enum Route {
    Mcp,
    Health,
    Web,
}

impl Route {
    fn of(path: &str) -> Self {
        match path {
            "/_mcp" | "/_mcp/" => Self::Mcp,
            "/_health" => Self::Health,
            _ => Self::Web,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Mcp => "mcp",
            Self::Health => "health",
            Self::Web => "web",
        }
    }
}

impl Services {
    pub fn new(
        wiki: Wiki,
        runner: Arc<dyn Runner>,
        trusted_proxies: Vec<IpNet>,
        trusted_issuers: TrustedIssuers,
        metrics: Option<Arc<Metrics>>,
    ) -> Arc<Self> {
        let runner = match &metrics {
            Some(metrics) => metrics.measuring(runner),
            None => runner,
        };
        Arc::new(Self {
            mcp: Endpoint::new(wiki.clone(), runner.clone()),
            web: TowerToHyperService::new(wikicell_web::routes(
                wiki.clone(),
                runner,
                trusted_issuers,
            )),
            wiki,
            trusted_proxies,
            metrics,
            ready: SetOnce::new(),
        })
    }

    async fn dispatch(&self, route: Route, mut request: Request, address: IpAddr) -> Response {
        match route {
            Route::Health => self.health().await.into_response(),
            Route::Mcp => {
                self.ready.wait().await;
                self.mcp.handle(request, address).await
            }
            Route::Web => {
                self.ready.wait().await;
                request.extensions_mut().insert(ClientAddress(address));
                let Ok(response) = self.web.call(request).await;
                response
            }
        }
    }

    async fn health(&self) -> (StatusCode, String) {
        if !self.ready.initialized() {
            return (StatusCode::SERVICE_UNAVAILABLE, "Starting.\n".to_owned());
        }
        match self.wiki.hosts().await {
            Ok(_) => (StatusCode::OK, "ok\n".to_owned()),
            Err(error) => (StatusCode::SERVICE_UNAVAILABLE, format!("{}\n", error.for_caller())),
        }
    }
}

impl Handler for Services {
    async fn answer(&self, request: Request, peer: IpAddr) -> Response {
        let (id, route) = (RequestId::random(), Route::of(request.uri().path()));
        let client = client_address(peer, request.headers(), &self.trusted_proxies);
        let logged = tracing::enabled!(tracing::Level::DEBUG)
            .then(|| (request.method().clone(), loggable(request.uri().path()), Instant::now()));
        let mut response = id.during(self.dispatch(route, request, client)).await;
        let status = response.status().as_u16();
        if let Some((method, path, start)) = logged {
            tracing::debug!(%method, path, status, %client, elapsed = ?start.elapsed(), request = %id, "answered");
        }
        if let Some(metrics) = &self.metrics {
            metrics.count_response(route.name(), status);
        }
        response.headers_mut().insert(request_id::HEADER, id.header_value());
        response
    }
}

/// A sign-in link is the one path that holds a secret.
fn loggable(path: &str) -> String {
    if path.contains("/_login/") { "/_login/[hidden]" } else { path }.to_owned()
}
