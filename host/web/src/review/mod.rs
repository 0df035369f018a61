//! Suggestions, releases, discussions, the glossary and the inbox.

mod discussion;
mod glossary;
mod inbox;
mod proposal;
mod releases;
mod suggestions;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};

pub(crate) use discussion::Discussion;
pub(crate) use suggestions::Queue;

pub(crate) fn routes() -> Router {
    Router::new()
        .route("/_review", get(suggestions::list))
        .route("/_review/{id}", get(suggestions::show).post(suggestions::decide))
        .route("/_releases", get(releases::list).post(releases::create))
        .route("/_releases/{id}", get(releases::show).post(releases::act))
        .route("/_releases/{id}/add", get(releases::add))
        .route("/_page/{id}/comments", post(discussion::act))
        .route("/_glossary", get(glossary::show).post(glossary::act))
        .route("/_inbox", get(inbox::show).post(inbox::act))
        .route("/_inbox/count", get(inbox::count))
        .layer(DefaultBodyLimit::max(crate::pages::LARGEST_FORM))
}
