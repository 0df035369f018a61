//! Calling plugins: each call gets its turn, a fresh instance and a budget.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use wasmtime::Store;
use wikicell_wiki::plugins::{Budget, Call, Finished, Level, Plugin, Runner};
use wikicell_wiki::{Code, Door};

use crate::budget::Spent;
use crate::fairness::{Queues, Share};
use crate::library::{Library, Prepared};
use crate::state::{Caller, State};
use crate::ticker::Ticker;
use crate::{Compiler, Error, bindings, ending, engine, run};

pub struct Sandbox {
    library: Arc<Library>,
    queues: Queues,
    ticker: Ticker,
}

impl Sandbox {
    /// `cache` is a folder that only this user can write to: what is in it runs unchecked.
    pub fn new(cache: PathBuf, compiler: Compiler) -> Result<Self, Error> {
        let (engine, is_pooled) = engine::new().map_err(Error)?;
        let ticker = Ticker::start(engine.clone()).map_err(|error| Error(error.into()))?;
        Ok(Self {
            library: Library::new(engine, is_pooled, cache, compiler).map_err(Error)?.into(),
            queues: Queues::new(engine::slots(is_pooled)),
            ticker,
        })
    }

    /// Has the plugin ready before its first call.
    pub async fn prepare(&self, plugin: &Plugin, door: &Door) -> Result<(), Error> {
        self.library.get(plugin, door).await.map(drop).map_err(Error)
    }

    /// Lets go of the code of all components but those with these SHA-256s.
    pub fn retain(&self, wanted: &[String]) {
        self.library.retain(wanted);
    }

    /// Gives the state back too, for its log and its writes.
    async fn run<T>(
        &self,
        prepared: &Prepared,
        state: State,
        share: &Share,
        export: impl AsyncFnOnce(bindings::Plugin, &mut Store<State>) -> wasmtime::Result<T>,
    ) -> (wasmtime::Result<T>, State) {
        let milliseconds = |count: u32| Duration::from_millis(count.into());
        let (cpu, wall) = (milliseconds(state.budget.cpu_ms), milliseconds(state.budget.wall_ms));
        let (mut room, mut store) = (None, run::new_store(&self.library.engine, state));
        let queued = async {
            room = Some(self.queues.admit(share).await?);
            let _ticking = self.ticker.keep_going();
            // The first tick may come at once, and a usual call is over before the second.
            store.set_epoch_deadline(2);
            let work =
                async { export(prepared.instantiate_async(&mut store).await?, &mut store).await };
            run::metered(cpu, &self.queues, share, work).await
        };
        let result = tokio::time::timeout(wall, queued)
            .await
            .unwrap_or_else(|_| Err(Spent::Wall(wall).into()));
        // The instance goes back to the pool before its room is given to the next call.
        let state = store.into_data();
        drop(room);
        (result, state)
    }
}

#[async_trait::async_trait]
impl Runner for Sandbox {
    async fn call(&self, call: Call<'_>) -> wikicell_wiki::Result<Finished> {
        let Call { door, plugin, name, capabilities, arguments, config } = call;
        let (room, share) = (door.settings().max_result_chars as usize, self.queues.share(&door));
        let prepared = self.library.get(plugin, &door).await;
        let state = State::new(
            Some(Caller { door, declared: capabilities, config }),
            plugin.settings.budget,
        );
        let (answer, mut state) = match prepared {
            Ok(prepared) => {
                self.run(&prepared, state, &share, async |guest, store| {
                    guest.call_call(store, name, &arguments).await
                })
                .await
            }
            Err(error) => (Err(error), state),
        };
        let checked = match answer.map_err(wasmtime::Error::downcast::<wikicell_wiki::Error>) {
            Ok(answer) => ending::checked(answer, room),
            Err(Ok(wikicell_wiki::Error::Refused(refusal))) => Ok(refusal.into()),
            Err(Ok(hosts_fault)) => return Err(hosts_fault),
            Err(Err(error)) => Err(ending::cause(&error)),
        };
        let mut log = state.log.finish();
        let outcome = match checked {
            Ok(outcome) => outcome,
            Err(cause) => {
                tracing::warn!(plugin = plugin.name(), tool = name, cause, "a plugin failed");
                log.push((Level::Error, format!("It {}.", cause.escape_debug())));
                ending::failure(plugin.name(), &cause, state.landed_writes().await).into()
            }
        };
        Ok(Finished { outcome, memory: state.limiter.used, host_calls: state.host_calls, log })
    }

    async fn describe(&self, component: &[u8]) -> wikicell_wiki::Result<String> {
        let refusal = |fault: String| {
            Code::Invalid.because(format!("That file is no valid plugin: {fault}."))
        };
        let prepared =
            self.library.admit(component).await.map_err(|error| refusal(format!("{error:#}")))?;
        let state = State::new(None, Budget::default());
        let (manifest, mut state) = self
            .run(&prepared, state, &self.queues.own_share(), async |guest, store| {
                guest.call_describe(store).await
            })
            .await;
        Ok(manifest.map_err(|error| {
            let last_words = state.log.finish().pop().map(|(_, line)| format!(" It last printed: {line}")).unwrap_or_default();
            refusal(format!("asked to describe itself, it {}. It must start quickly and not call the host for that.{last_words}", ending::cause(&error)).trim_end_matches('.').to_owned())
        })?)
    }
}
