use wasmtime::component::Resource;
use wikicell_wiki::Filter;
use wikicell_wiki::plugins::Capability;

use super::types::row;
use super::{Answer, answer};
use crate::bindings::wikicell::plugin::search::{Hit, HitList, Host, Window};
use crate::state::State;

impl Host for State {
    async fn find(
        &mut self,
        query: String,
        filter: Resource<Filter>,
        window: Window,
    ) -> Answer<HitList> {
        let filter = self.handle(&filter)?.clone();
        let caller = self.current_caller()?;
        let found = async {
            caller.reader(Capability::Search)?.search(&query, &filter, window.into()).await
        };
        answer(found.await.map(|found| {
            let found = found.map(|hit| Hit {
                page: row(&caller.door, &hit.page),
                section: hit.section,
                snippet: hit.snippet,
            });
            HitList { total: found.total as u32, hits: found.items }
        }))
    }
}
