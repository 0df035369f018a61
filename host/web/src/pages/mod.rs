//! Reading, finding and changing pages.

mod bin;
mod destination;
mod difference;
mod draft;
mod editor;
mod history;
mod lists;
mod manage;
mod tree;
mod view;

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::routing::{get, post};
use wikicell_wiki::{MAX_ASSET_BYTES, MAX_PAGE_BYTES};

pub(crate) use difference::Difference;
pub(crate) use draft::Draft;

/// A form spells each byte outside ASCII with three.
pub(crate) const LARGEST_FORM: usize = 4 * MAX_PAGE_BYTES;

pub(crate) fn routes() -> Router {
    Router::new()
        .route("/_search", get(lists::search))
        .route("/_recent", get(lists::recent))
        .route("/_tags", get(lists::tags))
        .route("/_bin", get(bin::list).post(bin::act))
        .route("/_new", get(editor::new).post(editor::create))
        .route("/_preview", post(editor::preview))
        .route(
            "/_upload",
            post(editor::upload).layer(DefaultBodyLimit::max(MAX_ASSET_BYTES + (64 << 10))),
        )
        .route("/_page/{id}/edit", get(editor::open).post(editor::save))
        .route("/_page/{id}/lease", post(editor::lease))
        .route("/_page/{id}/unlock", post(view::unlock))
        .route("/_page/{id}/links", get(lists::backlinks))
        .route("/_page/{id}/history", get(history::list))
        .route("/_page/{id}/history/{version}", get(history::show).post(history::undo))
        .route("/_page/{id}/move", get(manage::ask_move).post(manage::move_page))
        .route("/_page/{id}/delete", get(manage::ask_delete).post(manage::delete))
        .fallback(get(view::show))
        .layer(DefaultBodyLimit::max(LARGEST_FORM))
}
