//! Loading plugins, and calling them.

use std::sync::Arc;

use tokio::sync::Semaphore;
use wasmtime::component::{Component, HasSelf, Linker};
use wasmtime::{Engine, Trap};
use wikicell_wiki::plugins::{Block, Call, Outcome, Plugin, Plugins};
use wikicell_wiki::{Code, Refusal};

use crate::bindings::{self, PluginPre};
use crate::budget::Spent;
use crate::state::{Caller, State};
use crate::ticker::Ticker;
use crate::{Budget, engine, run};

/// Room for an image of 1 MB in Base64.
const MOST_JSON_BYTES: usize = 2 << 20;
const MOST_BLOCKS: usize = 100;

pub struct Source<'a> {
    pub component: &'a [u8],
    pub is_on_by_default: bool,
    pub budget: Budget,
}

#[derive(Debug, thiserror::Error)]
#[error("a plugin cannot be loaded: {0:#}")]
pub struct LoadError(wasmtime::Error);

pub struct Sandbox {
    engine: Engine,
    plugins: Arc<[Plugin]>,
    /// In the order of `plugins`.
    compiled: Vec<(PluginPre<State>, Budget)>,
    slots: Semaphore,
    ticker: Ticker,
}

impl Sandbox {
    pub async fn load(sources: &[Source<'_>]) -> Result<Self, LoadError> {
        Self::try_load(sources).await.map_err(LoadError)
    }

    async fn try_load(sources: &[Source<'_>]) -> wasmtime::Result<Self> {
        let engine = engine::new()?;
        let ticker = Ticker::start(engine.clone())?;
        let mut linker = Linker::new(&engine);
        wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
        bindings::Plugin::add_to_linker::<_, HasSelf<_>>(&mut linker, |state| state)?;
        let (mut plugins, mut compiled) = (Vec::new(), Vec::new());
        for source in sources {
            let (compiler, bytes) = (engine.clone(), source.component.to_vec());
            let component =
                tokio::task::spawn_blocking(move || Component::from_binary(&compiler, &bytes))
                    .await??;
            let prepared = PluginPre::new(linker.instantiate_pre(&component)?)?;
            let mut store = run::new_store(&engine, None, Budget::default());
            let _ticking = ticker.keep_going();
            let describe = async {
                prepared.instantiate_async(&mut store).await?.call_describe(&mut store).await
            };
            let manifest = serde_json::from_str(&run::within(Budget::default(), describe).await?)?;
            plugins.push(Plugin { manifest, is_on_by_default: source.is_on_by_default });
            compiled.push((prepared, source.budget));
        }
        Ok(Self {
            engine,
            plugins: plugins.into(),
            compiled,
            slots: Semaphore::new(engine::SLOTS as usize),
            ticker,
        })
    }
}

#[async_trait::async_trait]
impl Plugins for Sandbox {
    fn installed(&self) -> &[Plugin] {
        &self.plugins
    }

    async fn call(&self, call: Call<'_>) -> wikicell_wiki::Result<Outcome> {
        let name = &call.plugin.manifest.name;
        let running = self
            .plugins
            .iter()
            .position(|plugin| plugin.manifest.name == *name)
            .expect("an installed plugin");
        let (prepared, budget) = &self.compiled[running];
        let caller = Caller {
            door: call.door.clone(),
            declared: call.capabilities,
            plugins: self.plugins.clone(),
            running,
        };
        let work = async {
            // Taken before the store is made, so that it is given back after the instance is.
            let _slot = self.slots.acquire().await?;
            let _ticking = self.ticker.keep_going();
            let mut store = run::new_store(&self.engine, Some(caller), *budget);
            let plugin = prepared.instantiate_async(&mut store).await?;
            let answer = plugin.call_call(&mut store, call.name, &call.arguments).await;
            store.data_mut().log_output();
            answer
        };
        let room = call.door.settings().max_result_chars as usize;
        match run::within(*budget, work).await {
            Ok(answer) => Ok(checked(answer, name, room).unwrap_or_else(Outcome::from)),
            Err(error) => match error.downcast::<wikicell_wiki::Error>() {
                Ok(hosts_fault) => Err(hosts_fault),
                Err(error) => {
                    let cause = cause(&error);
                    tracing::warn!(plugin = name, tool = call.name, cause, "a plugin failed");
                    Ok(failure(name, &cause).into())
                }
            },
        }
    }
}

fn checked(
    answer: Result<Vec<bindings::Block>, bindings::Error>,
    plugin: &str,
    room: usize,
) -> Result<Outcome, Refusal> {
    let exceeds = |texts: &[&str]| {
        texts.iter().map(|text| text.len()).sum::<usize>() > room
            && texts.iter().map(|text| text.chars().count()).sum::<usize>() > room
    };
    let too_large = || {
        failure(
            plugin,
            &format!("answered more than the {room} characters that an answer may hold"),
        )
    };
    let blocks = match answer {
        Ok(blocks) => blocks,
        Err(bindings::Error { code, message, details }) => {
            let is_too_large = exceeds(&[&code, &message, details.as_deref().unwrap_or_default()]);
            return if is_too_large {
                Err(too_large())
            } else {
                Ok(Outcome::Refused { code, message, details })
            };
        }
    };
    let (mut texts, mut json_bytes) = (Vec::new(), 0);
    for block in &blocks {
        match block {
            bindings::Block::Text(text) => texts.push(&**text),
            bindings::Block::Json(json) => json_bytes += json.len(),
        }
    }
    if exceeds(&texts) || json_bytes > MOST_JSON_BYTES || blocks.len() > MOST_BLOCKS {
        return Err(too_large());
    }
    let blocks = blocks.into_iter().map(|block| match block {
        bindings::Block::Text(text) => Ok(Block::Text(text)),
        bindings::Block::Json(json) => match serde_json::from_str::<serde_json::Value>(&json) {
            // Text has its own case, which counts against the budget.
            Ok(block) if block["type"].as_str().is_some_and(|kind| kind != "text") => {
                Ok(Block::Json(block))
            }
            _ => Err(failure(plugin, "answered a JSON block that is no MCP content block")),
        },
    });
    Ok(Outcome::Answered(blocks.collect::<Result<_, _>>()?))
}

fn cause(error: &wasmtime::Error) -> String {
    match (error.downcast_ref::<Spent>(), error.downcast_ref::<Trap>()) {
        (Some(spent), _) => spent.to_string(),
        (_, Some(Trap::StackOverflow)) => "overflowed its stack".to_owned(),
        _ => format!("crashed ({})", error.root_cause()),
    }
}

fn failure(plugin: &str, cause: &str) -> Refusal {
    let message = format!("The plugin `{plugin}` {cause}. Ask for less, or tell an administrator.");
    Code::PluginFailed.because(message).with("plugin", plugin)
}
