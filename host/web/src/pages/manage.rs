//! Moving and deleting a page.

use askama::Template;
use axum::extract::Path;
use wikicell_wiki::{Listing, Locator, Seen};

use super::lists::PageList;
use crate::failure::Result;
use crate::fields::Fields;
use crate::frame::{self, go_to, href};
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "pages/move.html")]
struct Move<'a> {
    visit: &'a Visitor,
    page: &'a Seen,
}

#[derive(Template)]
#[template(path = "pages/delete.html")]
struct Delete<'a> {
    page: &'a Seen,
}

pub(super) async fn ask_move(visit: Visit, Path(id): Path<String>) -> Result {
    visit.screen("Move", &Move { visit: &visit, page: &visit.page(&id)? })
}

pub(super) async fn move_page(visit: Visit, Path(id): Path<String>, fields: Fields) -> Result {
    let reason = fields.given("reason").unwrap_or("Moved");
    let moved = visit
        .door
        .move_page(
            &Locator::Id(&id),
            fields.get("path"),
            fields.given("locale"),
            fields.has("links"),
            reason,
        )
        .await?;
    if moved.unfixed.is_empty() {
        return go_to(&href(&moved.page));
    }
    let (title, pages) = (
        "Moved. These pages still link to the old path",
        Listing { total: 1, items: moved.unfixed },
    );
    visit.screen(title, &PageList { visit: &visit, title, about: Some(&moved.page), pages })
}

pub(super) async fn ask_delete(visit: Visit, Path(id): Path<String>) -> Result {
    visit.screen("Delete", &Delete { page: &visit.page(&id)? })
}

pub(super) async fn delete(visit: Visit, Path(id): Path<String>, fields: Fields) -> Result {
    visit.door.delete_page(&Locator::Id(&id), fields.given("reason").unwrap_or("Deleted")).await?;
    go_to("/_bin")
}
