//! What one call may use.

use std::time::Duration;

use wasmtime::ResourceLimiter;

/// Enough for the function tables of JavaScript and Python components.
pub(crate) const MOST_TABLE_ELEMENTS: usize = 100_000;
pub(crate) const MOST_HANDLES: usize = 4000;

#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// In bytes, summed over the instance's memories. The host holds as much again on its behalf.
    pub memory: usize,
    /// Time on a core, in the guest and in the host functions that it calls.
    pub cpu: Duration,
    /// From when the call was queued. Only this one sees sleeping and waiting.
    pub wall: Duration,
    pub host_calls: u32,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            memory: 64 << 20,
            cpu: Duration::from_secs(2),
            wall: Duration::from_secs(10),
            host_calls: 10_000,
        }
    }
}

/// A budget that ran out, which is the guest's fault.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Spent {
    #[error("used more than its {} MiB of memory", .0 >> 20)]
    Memory(usize),
    #[error("made the host hold more than {} MiB for it", .0 >> 20)]
    HeldMemory(usize),
    #[error("grew a table past {MOST_TABLE_ELEMENTS} elements")]
    Table,
    #[error("used more than its {0:?} of CPU time")]
    Cpu(Duration),
    #[error("did not finish within {0:?}")]
    Wall(Duration),
    #[error("made more than {0} host calls")]
    HostCalls(u32),
    #[error("held more than {MOST_HANDLES} handles")]
    Handles,
}

/// The stock limiter bounds each memory by itself, and a component can have several.
pub(crate) struct Limiter {
    pub limit: usize,
    pub used: usize,
}

impl ResourceLimiter for Limiter {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.used = self.used.saturating_add(desired - current);
        if self.used > self.limit { Err(Spent::Memory(self.limit).into()) } else { Ok(true) }
    }

    fn table_growing(
        &mut self,
        _: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if desired > MOST_TABLE_ELEMENTS { Err(Spent::Table.into()) } else { Ok(true) }
    }
}
