//! What the wiki serves to browsers: its screens, its files, and its OAuth server.
//!
//! Every screen gets its data through the same door as the tools do.

mod account;
mod admin;
mod diagram;
mod failure;
mod fields;
mod files;
mod frame;
mod highlight;
mod notification;
mod oauth;
mod outbound;
mod pages;
mod review;
mod statics;
mod visit;
mod webhooks;

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use axum::{Extension, Router, middleware};
use wikicell_wiki::Wiki;
use wikicell_wiki::plugins::Runner;

pub use account::TrustedIssuers;
pub use webhooks::send_webhooks;

/// Whoever mounts the routes puts this in each request's extensions.
#[derive(Clone, Copy)]
pub struct ClientAddress(pub IpAddr);

pub fn routes(wiki: Wiki, runner: Arc<dyn Runner>, trusted_issuers: TrustedIssuers) -> Router {
    let screens = pages::routes()
        .merge(review::routes())
        .layer(middleware::from_fn(visit::take_turn))
        .merge(account::routes())
        .merge(admin::routes())
        .merge(oauth::screens());
    screens
        .layer(middleware::from_fn(visit::frame))
        .merge(oauth::endpoints())
        .route(
            "/_sync",
            post(notification::take).layer(DefaultBodyLimit::max(notification::LARGEST_BODY)),
        )
        .route("/_files/{*path}", get(files::serve))
        .layer(middleware::from_fn_with_state(wiki, visit::admit))
        .layer(Extension(runner))
        .layer(Extension(trusted_issuers))
        .merge(statics::routes())
}
