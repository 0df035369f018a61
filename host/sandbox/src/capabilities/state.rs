use wikicell_wiki::Door;
use wikicell_wiki::plugins::Capability;

use super::{Answer, answer};
use crate::bindings::wikicell::plugin::state::{Host, Window};
use crate::state::State;

impl Host for State {
    async fn get(&mut self, key: String) -> Answer<Option<String>> {
        let caller = self.enter()?;
        answer(async { caller.door_for(Capability::State)?.state(&key).await }.await)
    }

    async fn set(&mut self, key: String, value: String) -> Answer<()> {
        answer(
            self.write(
                Capability::State,
                async move |door: Door| door.set_state(&key, Some(value)).await,
                |()| None,
            )
            .await?,
        )
    }

    async fn remove(&mut self, key: String) -> Answer<()> {
        answer(
            self.write(
                Capability::State,
                async move |door: Door| door.set_state(&key, None).await,
                |()| None,
            )
            .await?,
        )
    }

    async fn keys(&mut self, window: Window) -> Answer<Vec<String>> {
        let caller = self.enter()?;
        answer(
            async { caller.door_for(Capability::State)?.state_keys(window.into()).await }
                .await
                .map(|keys| keys.items),
        )
    }
}
