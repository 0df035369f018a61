//! A proposal, with how it differs from its page.

use askama::Template;
use wikicell_wiki::review::Proposal;

use crate::failure::Result;
use crate::frame;
use crate::pages::{Difference, Draft};
use crate::visit::Visitor;

#[derive(Template)]
#[template(path = "review/proposal.html")]
pub(super) struct Shown<'a> {
    visit: &'a Visitor,
    pub proposal: Proposal,
    /// `None` once it is accepted, and for someone who may not read the source.
    difference: Option<Difference>,
    pub content: String,
    pub is_clean: bool,
}

impl<'a> Shown<'a> {
    pub async fn new(visit: &'a Visitor, proposal: Proposal) -> Result<Self> {
        if proposal.standing == "accepted"
            || !visit.door.may(wikicell_wiki::Permission::ReadSource, &proposal.page)
        {
            return Ok(Self {
                visit,
                proposal,
                difference: None,
                content: String::new(),
                is_clean: true,
            });
        }
        let view = visit.door.view_proposal(&proposal).await?;
        let before = if proposal.is_new_page {
            Draft::default()
        } else {
            Draft::of_page(&proposal.page, "")
        };
        let difference =
            Some(Difference::new(&before, &Draft::of_page(&view.after, ""), view.hunks));
        Ok(Self { visit, proposal, difference, content: view.content, is_clean: view.is_clean })
    }
}
