use wikicell_wiki::Door;
use wikicell_wiki::plugins::Capability;

use super::edit::landed;
use super::types::{locator, row};
use super::{Answer, answer};
use crate::bindings::wikicell::plugin::destructive::{Host, Moved, PagePath, PageRef, PageRow};
use crate::state::State;

const MOST_UNFIXED: usize = 1000;

impl Host for State {
    async fn move_page(
        &mut self,
        page: PageRef,
        to: PagePath,
        updates_links: bool,
        reason: String,
    ) -> Answer<Moved> {
        let work = async move |door: Door| {
            door.move_page(&locator(&page), &to.path, to.locale.as_deref(), updates_links, &reason)
                .await
        };
        let moved = self
            .write(Capability::Destructive, work, |moved| landed("moved a page to", &moved.page))
            .await?;
        let door = &self.current_caller()?.door;
        answer(moved.map(|moved| Moved {
            page: row(door, &moved.page),
            version_id: moved.page.version_id().to_owned(),
            updated: moved.updated as u32,
            unfixed: moved.unfixed.iter().take(MOST_UNFIXED).map(|page| row(door, page)).collect(),
        }))
    }

    async fn delete_page(&mut self, page: PageRef, reason: String) -> Answer<PageRow> {
        let work = async move |door: Door| door.delete_page(&locator(&page), &reason).await;
        let deleted =
            self.write(Capability::Destructive, work, |page| landed("deleted", page)).await?;
        let door = &self.current_caller()?.door;
        answer(deleted.map(|page| row(door, &page)))
    }
}
