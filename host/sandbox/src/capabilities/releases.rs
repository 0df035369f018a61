use wasmtime::component::Resource;
use wikicell_wiki::plugins::Capability;
use wikicell_wiki::review::{self, ReleaseStanding};
use wikicell_wiki::{Change, Door, path, time};

use super::suggest::{landed_proposal, proposal_row, proposed};
use super::types::{extra, locator};
use super::{Answer, answer};
use crate::bindings::wikicell::plugin::publish;
use crate::bindings::wikicell::plugin::releases::{
    Host, Item, Release, ReleaseItems, ReleaseList, Window,
};
use crate::bindings::wikicell::plugin::releases_write::{self, PagePath, PageRef, Proposed};
use crate::state::State;

impl Host for State {
    async fn list_releases(&mut self, window: Window) -> Answer<ReleaseList> {
        let caller = self.enter()?;
        let found = async { caller.door_for(Capability::Releases)?.releases(window.into()).await };
        answer(found.await.map(|found| ReleaseList {
            total: found.total as u32,
            releases: found.map(|each| release(&caller.door, each)).items,
        }))
    }

    async fn get_release(&mut self, id: String, window: Window) -> Answer<ReleaseItems> {
        let caller = self.enter()?;
        let found = async {
            let door = caller.door_for(Capability::Releases)?;
            let (found, items) = door.release(&id).await?;
            let problems = if found.standing == ReleaseStanding::Published {
                Vec::new()
            } else {
                door.check_release(&items).await?
            };
            let items = wikicell_wiki::Window::from(window).of(items).map(|item| {
                let address = path::join(item.page.locale(), item.page.path());
                let problems = problems
                    .iter()
                    .filter(|each| each.page == address)
                    .map(|each| each.problem.clone())
                    .collect();
                Item {
                    page: proposal_row(door, &item),
                    author: item.author,
                    reason: item.reason,
                    problems,
                    extra: String::new(),
                }
            });
            Ok(ReleaseItems {
                release: release(door, found),
                total: items.total as u32,
                items: items.items,
            })
        };
        answer(found.await)
    }
}

impl releases_write::Host for State {
    async fn create_release(&mut self, name: String) -> Answer<Release> {
        let work = async move |door: Door| {
            door.create_release(&name).await.map(|made| release(&door, made))
        };
        answer(
            self.write(Capability::ReleasesWrite, work, |made| {
                Some(format!("created the release {}", made.id))
            })
            .await?,
        )
    }

    async fn add_change(
        &mut self,
        id: String,
        page: PageRef,
        base: String,
        change: Resource<Change>,
        reason: String,
    ) -> Answer<(Release, Proposed)> {
        let change = self.table.get(&change)?.clone();
        self.add_item(async move |door: Door| {
            door.add_to_release(&id, &locator(&page), &base, &change, &reason).await
        })
        .await
    }

    async fn add_page(
        &mut self,
        id: String,
        at: PagePath,
        change: Resource<Change>,
        reason: String,
    ) -> Answer<(Release, Proposed)> {
        let change = self.table.get(&change)?.clone();
        self.add_item(async move |door: Door| {
            door.create_in_release(&id, &at.path, at.locale.as_deref(), &change, &reason).await
        })
        .await
    }
}

impl publish::Host for State {
    async fn publish_release(
        &mut self,
        id: String,
        version: String,
        reason: Option<String>,
    ) -> Answer<Release> {
        let work = async move |door: Door| {
            door.publish_release(&id, &version, reason.as_deref())
                .await
                .map(|published| release(&door, published))
        };
        answer(
            self.write(Capability::Publish, work, |published| {
                Some(format!("published the release {}", published.id))
            })
            .await?,
        )
    }
}

impl State {
    async fn add_item<
        Work: Future<Output = wikicell_wiki::Result<(review::Release, review::Proposed)>>
            + Send
            + 'static,
    >(
        &mut self,
        work: impl FnOnce(Door) -> Work,
    ) -> Answer<(Release, Proposed)> {
        let added =
            self.write(Capability::ReleasesWrite, work, |(_, item)| landed_proposal(item)).await?;
        let door = &self.current_caller()?.door;
        answer(added.map(|(changed, item)| (release(door, changed), proposed(door, item))))
    }
}

fn release(door: &Door, release: review::Release) -> Release {
    let optional = [
        ("approvedBy", release.approved_by),
        ("publishAt", release.publish_at.map(time::format)),
        ("problem", release.problem),
    ];
    Release {
        url: door.url("_releases", &release.id),
        id: release.id,
        name: release.name,
        owner: release.owner,
        standing: release.standing.to_string(),
        version: release.version,
        extra: extra(optional.map(|(name, value)| (name, value.unwrap_or_default()))),
    }
}
