//! What a person watches, and what has happened there.

use askama::Template;
use axum::response::IntoResponse;
use wikicell_wiki::path;
use wikicell_wiki::review::{Inbox, Watch};

use crate::failure::Result;
use crate::fields::Fields;
use crate::frame::{self, go_to};
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "review/inbox.html")]
struct InboxScreen<'a> {
    visit: &'a Visitor,
    inbox: Inbox,
}

pub(super) async fn show(visit: Visit) -> Result {
    visit.require_sign_in()?;
    visit.screen("Inbox", &InboxScreen { visit: &visit, inbox: visit.door.inbox(false).await? })
}

/// The script asks for it after a screen has loaded, so that no screen waits for it.
pub(super) async fn count(visit: Visit) -> Result {
    Ok(visit.door.inbox(true).await?.events.len().to_string().into_response())
}

pub(super) async fn act(visit: Visit, fields: Fields) -> Result {
    match (fields.given("watch"), fields.given("unwatch"), fields.all("folder").next()) {
        (Some(subject), ..) => visit.door.watch(subject, true).await?,
        (_, Some(subject), _) => visit.door.watch(subject, false).await?,
        (.., Some(folder)) => {
            visit.door.watch(&Watch::Folder(path::normalise(folder)).subject(), true).await?
        }
        _ => visit.door.mark_inbox_read().await?,
    }
    match fields.given("page") {
        Some(id) => frame::saved(&frame::href(&visit.page(id)?)),
        None => go_to("/_inbox"),
    }
}
