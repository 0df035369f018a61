use wasmtime::component::Resource;
use wikicell_wiki::plugins::Capability;
use wikicell_wiki::{Change, Seen};

use super::types::{locator, row};
use super::{Answer, answer};
use crate::bindings::wikicell::plugin::edit::{Host, PagePath, PageRef, Written};
use crate::state::State;

impl Host for State {
    async fn create_page(
        &mut self,
        at: PagePath,
        change: Resource<Change>,
        reason: String,
    ) -> Answer<Written> {
        let change = self.table.get(&change)?.clone();
        let work = async move |door: wikicell_wiki::Door| {
            door.create_page(&at.path, at.locale.as_deref(), &change, &reason).await
        };
        let written =
            self.write(Capability::Edit, work, |written| landed("created", &written.page)).await?;
        self.written(written)
    }

    async fn update_page(
        &mut self,
        page: PageRef,
        base: String,
        change: Resource<Change>,
        reason: String,
    ) -> Answer<Written> {
        let change = self.table.get(&change)?.clone();
        let work = async move |door: wikicell_wiki::Door| {
            door.update_page(&locator(&page), &base, &change, &reason).await
        };
        let written = self
            .write(Capability::Edit, work, |written| {
                landed("updated", &written.page).filter(|_| written.is_changed)
            })
            .await?;
        self.written(written)
    }
}

impl State {
    fn written(&self, written: wikicell_wiki::Result<wikicell_wiki::Written>) -> Answer<Written> {
        let door = &self.current_caller()?.door;
        answer(written.map(|wikicell_wiki::Written { page, is_changed, broken_links }| Written {
            page: row(door, &page),
            version_id: page.version_id().to_owned(),
            is_changed,
            broken_links,
        }))
    }
}

pub(super) fn landed(verb: &str, page: &Seen) -> Option<String> {
    Some(format!("{verb} {}/{}", page.locale(), page.path()))
}
