use wasmtime::component::Resource;
use wikicell_wiki::plugins::Capability;
use wikicell_wiki::review::{self, Proposal};
use wikicell_wiki::{Change, Door};

use super::edit::landed;
use super::types::{locator, row};
use super::{Answer, answer};
use crate::bindings::wikicell::plugin::suggest::{Host, PageRef, PageRow, Proposed};
use crate::state::State;

impl Host for State {
    async fn suggest_edit(
        &mut self,
        page: PageRef,
        base: String,
        change: Resource<Change>,
        reason: String,
    ) -> Answer<Proposed> {
        let change = self.table.get(&change)?.clone();
        let work = async move |door: Door| {
            door.suggest_edit(&locator(&page), &base, &change, &reason).await
        };
        let filed = self.write(Capability::Suggest, work, landed_proposal).await?;
        let door = &self.current_caller()?.door;
        answer(filed.map(|filed| proposed(door, filed)))
    }
}

pub(super) fn landed_proposal(proposed: &review::Proposed) -> Option<String> {
    landed("proposed a change of", &proposed.proposal.as_ref()?.page)
}

pub(super) fn proposed(
    door: &Door,
    review::Proposed { proposal, page, broken_links }: review::Proposed,
) -> Proposed {
    let url = match &proposal {
        Some(proposal) if let Some(release) = proposal.release() => door.url("_releases", release),
        Some(proposal) => door.url("_review", &proposal.id),
        None => String::new(),
    };
    Proposed {
        page: proposal
            .as_ref()
            .map_or_else(|| row(door, &page), |proposal| proposal_row(door, proposal)),
        id: proposal.map(|proposal| proposal.id),
        url,
        broken_links,
    }
}

pub(super) fn proposal_row(door: &Door, proposal: &Proposal) -> PageRow {
    let page = row(door, &proposal.page);
    if proposal.is_new_page { PageRow { id: String::new(), ..page } } else { page }
}
