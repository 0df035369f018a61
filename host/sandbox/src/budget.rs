//! What one call may use.

use std::time::Duration;

use wasmtime::ResourceLimiter;

/// Enough for the function tables of JavaScript and Python components.
pub(crate) const MOST_TABLE_ELEMENTS: usize = 100_000;
pub(crate) const MOST_HANDLES: usize = 4000;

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
    #[error("made more than {0} writes")]
    Writes(u32),
    #[error("held more than {MOST_HANDLES} handles")]
    Handles,
}

/// The stock limiter bounds each memory by itself, and a component can have several.
pub(crate) struct Limiter {
    pub limit: usize,
    pub used: usize,
    pub table_elements: usize,
}

impl ResourceLimiter for Limiter {
    fn memory_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        if self.used.saturating_add(desired - current) > self.limit {
            return Err(Spent::Memory(self.limit).into());
        }
        self.used += desired - current;
        Ok(true)
    }

    fn table_growing(
        &mut self,
        current: usize,
        desired: usize,
        _: Option<usize>,
    ) -> wasmtime::Result<bool> {
        self.table_elements = self.table_elements.saturating_add(desired - current);
        if self.table_elements > MOST_TABLE_ELEMENTS { Err(Spent::Table.into()) } else { Ok(true) }
    }
}
