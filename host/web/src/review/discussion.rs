//! The comments under a page.

use askama::Template;
use axum::extract::Path;
use wikicell_wiki::review::Comment;
use wikicell_wiki::{Locator, Permission, Seen};

use crate::failure::Result;
use crate::fields::Fields;
use crate::frame::{self, go_to, href};
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "review/discussion.html")]
pub(crate) struct Discussion<'a> {
    visit: &'a Visitor,
    page: &'a Seen,
    comments: Vec<Comment>,
    may_write: bool,
}

impl<'a> Discussion<'a> {
    /// `None` when there is nothing to read, and nothing can be said.
    pub async fn of(visit: &'a Visitor, page: &'a Seen) -> Result<Option<Self>> {
        let may = |permission| visit.door.may(permission, page);
        if !visit.door.settings().comments || page.is_locked() || !may(Permission::ReadComments) {
            return Ok(None);
        }
        let (comments, may_write) = (
            visit.door.comments(page).await?,
            visit.is_signed_in() && may(Permission::WriteComments),
        );
        Ok((may_write || !comments.is_empty()).then_some(Self { visit, page, comments, may_write }))
    }

    /// Each is a comment, and then its replies.
    fn threads(&self) -> impl Iterator<Item = &[Comment]> {
        self.comments.chunk_by(|_, next| next.parent.is_some())
    }

    fn may_change(&self, comment: &Comment, otherwise: Permission) -> bool {
        self.may_write && comment.author == self.visit.door.actor_name()
            || self.visit.door.may(otherwise, self.page)
    }
}

pub(super) async fn act(visit: Visit, Path(id): Path<String>, fields: Fields) -> Result {
    let (page, comment) = (visit.page(&id)?, fields.get("comment"));
    match fields.get("action") {
        action @ ("resolve" | "reopen") => {
            visit.door.resolve_comment(&page, comment, action == "resolve").await?
        }
        "delete" => visit.door.delete_comment(&page, comment).await?,
        _ => {
            let quotes = Vec::from_iter(fields.given("quote").map(str::to_owned));
            visit
                .door
                .post_comment(&Locator::Id(&id), fields.get("content"), &quotes, Some(comment))
                .await?;
        }
    }
    go_to(&format!("{}?redirect=no#Discussion", href(&page)))
}
