//! Where the editor's work goes: to the page, to the review queue or into a release.

use wikicell_wiki::{Change, Locator, Permission, Seen};

use super::draft::Draft;
use crate::failure::{Failure, Result};
use crate::fields::Fields;
use crate::frame::href;
use crate::visit::Visitor;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Destination<'a> {
    Live,
    Review,
    Release(&'a str),
}

/// What the editor starts from: the page, with what has been proposed for it there.
pub(super) struct Start {
    pub draft: Draft,
    pub source: String,
    /// That proposal's version, or empty.
    pub earlier: String,
}

impl<'a> Destination<'a> {
    pub fn of(visit: &Visitor, page: Option<&Seen>, fields: &'a Fields) -> Self {
        // Only on opening, so that a save never turns into a suggestion unasked.
        let only_reads = fields.all("into").next().is_none()
            && !fields.has("base")
            && page.is_some_and(|page| !visit.door.may(Permission::WritePages, page));
        match fields.given("into") {
            None if !only_reads => Self::Live,
            None | Some("review") => Self::Review,
            Some(release) => Self::Release(release),
        }
    }

    /// As the field `into` holds it.
    pub fn field(self) -> &'a str {
        match self {
            Self::Live => "",
            Self::Review => "review",
            Self::Release(id) => id,
        }
    }

    pub fn button(self) -> &'static str {
        match self {
            Self::Live => "Save",
            Self::Review => "Suggest",
            Self::Release(_) => "Add to the release",
        }
    }

    pub async fn start(self, visit: &Visitor, page: &Seen) -> Result<Start> {
        let (door, source) = (&visit.door, visit.door.source(page).await?);
        let earlier = match self {
            Self::Live => None,
            Self::Review => door.open_suggestion(page).await?,
            Self::Release(id) => {
                door.release(id).await?.1.into_iter().find(|item| item.page.id() == page.id())
            }
        };
        let Some(earlier) = earlier else {
            return Ok(Start {
                draft: Draft::of_page(page, &source),
                source,
                earlier: String::new(),
            });
        };
        let view = door.view_proposal(&earlier).await?;
        Ok(Start {
            draft: Draft::of_page(&view.after, &view.content),
            source: view.content,
            earlier: earlier.version(),
        })
    }

    /// Gives where to go next.
    pub async fn create(
        self,
        visit: &Visitor,
        path: &str,
        locale: Option<&str>,
        change: &Change,
        reason: &str,
    ) -> Result<String> {
        match self {
            Self::Release(id) => Ok(format!(
                "/_releases/{}",
                visit.door.create_in_release(id, path, locale, change, reason).await?.0.id
            )),
            Self::Review => {
                Err(Failure::invalid("Only a change to a page can be suggested, not a new page."))
            }
            Self::Live => {
                Ok(after_saving(&visit.door.create_page(path, locale, change, reason).await?.page))
            }
        }
    }

    /// Gives where to go next.
    pub async fn save(
        self,
        visit: &Visitor,
        page: &Seen,
        change: &Change,
        reason: &str,
    ) -> Result<String> {
        let (door, locator, base) = (&visit.door, Locator::Id(page.id()), page.version_id());
        if self != Self::Live && change.password.is_some() {
            return Err(Failure::invalid("A password can be set only on the page itself."));
        }
        Ok(match self {
            Self::Live => {
                let written = door.update_page(&locator, base, change, reason).await?;
                door.lease(&written.page, false).await?;
                after_saving(&written.page)
            }
            Self::Review => {
                let proposed = door.suggest_edit(&locator, base, change, reason).await?;
                proposed.proposal.map_or(href(page), |proposal| format!("/_review/{}", proposal.id))
            }
            Self::Release(id) => format!(
                "/_releases/{}",
                door.add_to_release(id, &locator, base, change, reason).await?.0.id
            ),
        })
    }
}

fn after_saving(page: &Seen) -> String {
    href(page) + if page.redirect().is_some() { "?redirect=no" } else { "" }
}
