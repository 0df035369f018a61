//! All that the host knows during one call. The caller lives here, and never crosses to the guest.

use tokio::task::JoinHandle;
use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};
use wikicell_wiki::plugins::{Budget, Capabilities, Capability};
use wikicell_wiki::{Code, Door, Reader};

use crate::budget::{Limiter, MOST_HANDLES, Spent};
use crate::log::Log;

const MOST_RANDOM_BYTES: u64 = 1 << 20;

pub(crate) struct Caller {
    pub door: Door,
    pub declared: Capabilities,
    pub config: String,
}

pub(crate) struct State {
    /// `None` while a plugin only describes itself.
    caller: Option<Caller>,
    pub budget: Budget,
    pub host_calls: u32,
    held_bytes: usize,
    /// Each says what it has changed in the wiki, if anything.
    writes: Vec<JoinHandle<Option<String>>>,
    pub log: Log,
    /// Made when first used: most Rust plugins import no WASI.
    wasi: Option<Box<WasiCtx>>,
    pub limiter: Limiter,
    pub table: ResourceTable,
}

impl State {
    pub fn new(caller: Option<Caller>, budget: Budget) -> Self {
        let mut table = ResourceTable::new();
        table.set_max_capacity(MOST_HANDLES);
        let limiter =
            Limiter { limit: (budget.memory_mib as usize) << 20, used: 0, table_elements: 0 };
        Self {
            caller,
            budget,
            host_calls: 0,
            held_bytes: 0,
            writes: Vec::new(),
            log: Log::default(),
            wasi: None,
            limiter,
            table,
        }
    }

    /// Every host function starts here, or at a method that does.
    pub fn enter(&mut self) -> wasmtime::Result<&Caller> {
        self.host_calls += 1;
        if self.host_calls > self.budget.host_calls {
            return Err(Spent::HostCalls(self.budget.host_calls).into());
        }
        self.current_caller()
    }

    pub fn current_caller(&self) -> wasmtime::Result<&Caller> {
        self.caller
            .as_ref()
            .ok_or_else(|| wasmtime::format_err!("called the host while describing itself"))
    }

    /// What a handle stands for. Holding it is all the authority that a getter needs.
    pub fn handle<T: 'static>(&mut self, handle: &Resource<T>) -> wasmtime::Result<&mut T> {
        self.enter()?;
        Ok(self.table.get_mut(handle)?)
    }

    pub fn new_handle<T: Send + 'static>(&mut self, value: T) -> wasmtime::Result<Resource<T>> {
        self.table.push(value).map_err(|_| Spent::Handles.into())
    }

    /// Counts bytes that the host keeps for the guest.
    pub fn hold(&mut self, bytes: usize) -> wasmtime::Result<()> {
        self.held_bytes += bytes;
        if self.held_bytes > self.limiter.limit {
            Err(Spent::HeldMemory(self.limiter.limit).into())
        } else {
            Ok(())
        }
    }

    pub fn release(&mut self, bytes: usize) {
        self.held_bytes -= bytes;
    }

    /// Runs a write as a task of its own, so that it ends whatever becomes of the guest.
    pub async fn write<
        T: Send + 'static,
        Work: Future<Output = wikicell_wiki::Result<T>> + Send + 'static,
    >(
        &mut self,
        capability: Capability,
        work: impl FnOnce(Door) -> Work,
        describe: fn(&T) -> Option<String>,
    ) -> wasmtime::Result<wikicell_wiki::Result<T>> {
        let work = match self.enter()?.door_for(capability) {
            Ok(door) => work(door.clone()),
            Err(refusal) => return Ok(Err(refusal)),
        };
        if self.writes.len() >= self.budget.writes as usize {
            return Err(Spent::Writes(self.budget.writes).into());
        }
        let (sender, result) = tokio::sync::oneshot::channel();
        self.writes.push(tokio::spawn(async move {
            let result = work.await;
            let landed = result.as_ref().ok().and_then(describe);
            let _ = sender.send(result);
            landed
        }));
        Ok(result.await?)
    }

    pub async fn landed_writes(&mut self) -> Vec<String> {
        let mut landed = Vec::new();
        for write in self.writes.drain(..) {
            landed.extend(write.await.ok().flatten());
        }
        landed
    }
}

impl Caller {
    /// The door, if the running tool declared `capability`.
    pub fn door_for(&self, capability: Capability) -> wikicell_wiki::Result<&Door> {
        if self.declared.contains(capability) {
            return Ok(&self.door);
        }
        Err(Code::Forbidden
            .because(format!("This tool did not declare the capability `{capability}`."))
            .into())
    }

    pub fn reader(&self, capability: Capability) -> wikicell_wiki::Result<Reader<'_>> {
        self.door_for(capability)?.reader()
    }
}

impl WasiView for State {
    /// Clocks and random numbers; no files, sockets, environment or arguments.
    fn ctx(&mut self) -> WasiCtxView<'_> {
        let ctx = self.wasi.get_or_insert_with(|| {
            let output = self.log.output();
            let mut builder = WasiCtx::builder();
            builder.stdout(output.clone()).stderr(output).max_random_size(MOST_RANDOM_BYTES);
            builder.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
            Box::new(builder.build())
        });
        WasiCtxView { ctx, table: &mut self.table }
    }
}
