//! The review queue, and deciding on one suggestion.

use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use wikicell_wiki::review::Proposal;
use wikicell_wiki::{Listing, Permission, unify_endings};

use super::proposal::Shown;
use crate::failure::{Failure, Result};
use crate::fields::Fields;
use crate::frame::{self, go_to, href};
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "review/queue.html")]
pub(crate) struct Queue<'a> {
    visit: &'a Visitor,
    proposals: Listing<Proposal>,
}

impl<'a> Queue<'a> {
    pub async fn new(visit: &'a Visitor, is_wanted: fn(&Proposal) -> bool) -> Result<Self> {
        let mut proposals = visit.door.suggestions().await?;
        proposals.retain(is_wanted);
        Ok(Self { visit, proposals: visit.window().of(proposals) })
    }
}

#[derive(Template)]
#[template(
    source = "<h1>Suggestions</h1><p class=\"lead\">Your own, and those that you may review.</p>{{ self.0|safe }}",
    ext = "html"
)]
struct QueueScreen<'a>(Queue<'a>);

#[derive(Template)]
#[template(path = "review/suggestion.html")]
struct Suggestion<'a> {
    visit: &'a Visitor,
    shown: Shown<'a>,
    /// The reviewer's text, when accepting it has been refused.
    typed: Option<&'a str>,
    failure: Option<Failure>,
}

pub(super) async fn list(visit: Visit) -> Result {
    visit.require_sign_in()?;
    visit.screen("Suggestions", &QueueScreen(Queue::new(&visit, |_| true).await?))
}

pub(super) async fn show(visit: Visit, Path(id): Path<String>) -> Result {
    screen(&visit, &id, None, None).await
}

async fn screen(
    visit: &Visitor,
    id: &str,
    typed: Option<&str>,
    failure: Option<Failure>,
) -> Result {
    visit.require_sign_in()?;
    let shown = Shown::new(visit, visit.door.suggestion(id).await?).await?;
    let status = failure.as_ref().map_or(StatusCode::OK, |failure| failure.status);
    Ok((status, visit.screen("A suggestion", &Suggestion { visit, shown, typed, failure })?)
        .into_response())
}

pub(super) async fn decide(visit: Visit, Path(id): Path<String>, fields: Fields) -> Result {
    if fields.get("action") == "decline" {
        visit.door.decline(&id, fields.get("note")).await?;
        return go_to("/_review");
    }
    let content = (fields.get("action") == "edit").then(|| unify_endings(fields.get("content")));
    match visit.door.accept(&id, fields.get("version"), content.as_deref()).await {
        Ok(page) => go_to(&href(&page)),
        Err(error) => screen(&visit, &id, content.as_deref(), Some(error.into())).await,
    }
}
