use wasmtime::component::Resource;
use wikicell_wiki::plugins::Capability;
use wikicell_wiki::{Opened, time};

use super::types::{extra, locator};
use super::{Answer, OpenText, answer, answer_with};
use crate::bindings::wikicell::plugin::history::{Host, PageRef, Version, VersionList, Window};
use crate::state::State;

impl Host for State {
    async fn versions(&mut self, page: PageRef, window: Window) -> Answer<VersionList> {
        let caller = self.enter()?;
        let found = async {
            let reader = caller.reader(Capability::History)?;
            reader.versions(&reader.open(&locator(&page))?.page, window.into()).await
        };
        answer(found.await.map(|found| VersionList {
            total: found.total as u32,
            versions: found.map(version).items,
        }))
    }

    async fn open_version(&mut self, page: PageRef, version: String) -> Answer<Resource<Opened>> {
        let caller = self.enter()?;
        let opened = async {
            let reader = caller.reader(Capability::History)?;
            let Opened { page, fragment } = reader.open(&locator(&page))?;
            Ok(Opened { fragment, ..reader.open_version(&page, &version).await? })
        };
        answer_with(opened.await, |opened| self.new_handle(opened))
    }

    async fn diff(
        &mut self,
        before: Resource<Opened>,
        after: Resource<Opened>,
    ) -> Answer<Resource<OpenText>> {
        let (before, after) =
            (self.handle(&before)?.page.clone(), self.table.get(&after)?.page.clone());
        let caller = self.current_caller()?;
        let diff = async { caller.reader(Capability::History)?.diff(&before, &after).await };
        answer_with(diff.await, |(text, format)| self.open_text(text.into(), format))
    }
}

fn version(version: wikicell_wiki::Version) -> Version {
    let extra = extra([
        ("token", version.token_name),
        ("plugin", version.plugin),
        ("reviewer", version.reviewer),
    ]);
    Version {
        id: version.id,
        author: version.author,
        created_at: time::format(version.created_at),
        reason: version.reason,
        via: version.via,
        extra,
    }
}
