//! All that the host knows during one call. The caller lives here, and never crosses to the guest.

use std::sync::Arc;

use wasmtime::component::{Resource, ResourceTable};
use wasmtime_wasi::p2::pipe::MemoryOutputPipe;
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};
use wikicell_wiki::plugins::{Capabilities, Capability, Plugin};
use wikicell_wiki::{Code, Door, Reader};

use crate::Budget;
use crate::bindings::wikicell::plugin::context::Level;
use crate::budget::{Limiter, MOST_HANDLES, Spent};
use crate::log::Log;

const MOST_OUTPUT: usize = 64 << 10;
const MOST_RANDOM_BYTES: u64 = 1 << 20;

pub(crate) struct Caller {
    pub door: Door,
    pub declared: Capabilities,
    pub plugins: Arc<[Plugin]>,
    /// The running plugin's place among them.
    pub running: usize,
}

pub(crate) struct State {
    /// `None` while a plugin only describes itself.
    caller: Option<Caller>,
    budget: Budget,
    host_calls: u32,
    held_bytes: usize,
    log: Log,
    /// Made when first used: most Rust plugins import no WASI.
    wasi: Option<(Box<WasiCtx>, MemoryOutputPipe)>,
    pub limiter: Limiter,
    pub table: ResourceTable,
}

impl State {
    pub fn new(caller: Option<Caller>, budget: Budget) -> Self {
        let mut table = ResourceTable::new();
        table.set_max_capacity(MOST_HANDLES);
        let limiter = Limiter { limit: budget.memory, used: 0 };
        Self {
            caller,
            budget,
            host_calls: 0,
            held_bytes: 0,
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
        if self.held_bytes > self.budget.memory {
            Err(Spent::HeldMemory(self.budget.memory).into())
        } else {
            Ok(())
        }
    }

    pub fn release(&mut self, bytes: usize) {
        self.held_bytes -= bytes;
    }

    pub fn log(&mut self, level: Level, message: &str) {
        if let Some(caller) = &self.caller {
            self.log.write(&caller.plugins[caller.running].manifest.name, level, message);
        }
    }

    /// Moves what the guest printed to the log.
    pub fn log_output(&mut self) {
        let output = self.wasi.as_ref().map(|(_, output)| output.contents()).unwrap_or_default();
        String::from_utf8_lossy(&output).lines().for_each(|line| self.log(Level::Info, line));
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
        let (ctx, _) = self.wasi.get_or_insert_with(|| {
            let output = MemoryOutputPipe::new(MOST_OUTPUT);
            let mut builder = WasiCtx::builder();
            builder
                .stdout(output.clone())
                .stderr(output.clone())
                .max_random_size(MOST_RANDOM_BYTES);
            builder.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
            (Box::new(builder.build()), output)
        });
        WasiCtxView { ctx, table: &mut self.table }
    }
}
