//! wasmtime's configuration.

use wasmtime::{Config, Enabled, Engine, InstanceAllocationStrategy, PoolingAllocationConfig};

use crate::budget::MOST_TABLE_ELEMENTS;

/// How many calls run at once. A full pool is an error, so the rest queue in front of it.
const SLOTS: u32 = 64;
/// Without the pool, as many as fit in a small address space.
const UNPOOLED_SLOTS: u32 = 12;
/// What JavaScript and Python components need, with some to spare.
const INSTANCES_PER_COMPONENT: u32 = 32;
const MEMORIES_PER_COMPONENT: u32 = 2;
const TABLES_PER_COMPONENT: u32 = 4;

/// Up to this much of a memory is reset by copying, which is cheaper than faulting it back in.
const KEPT_RESIDENT: usize = 1 << 20;

/// The pool reserves hundreds of gigabytes of address space, which some hosts do not give. Also
/// says whether this one did.
pub(crate) fn new() -> wasmtime::Result<(Engine, bool)> {
    match Engine::new(config(true).allocation_strategy(InstanceAllocationStrategy::Pooling(pool())))
    {
        Ok(engine) => Ok((engine, true)),
        Err(error) => {
            tracing::info!(%error, "running plugins without the instance pool, which is slower");
            Ok((Engine::new(&config(false))?, false))
        }
    }
}

pub(crate) fn slots(is_pooled: bool) -> usize {
    (if is_pooled { SLOTS } else { UNPOOLED_SLOTS }) as usize
}

/// All that compiled code depends on.
pub(crate) fn config(is_pooled: bool) -> Config {
    let mut config = Config::new();
    config.epoch_interruption(true).wasm_backtrace_max_frames(None);
    if !is_pooled {
        let memory = u64::from(wikicell_wiki::plugins::Budget::default().memory_mib) << 20;
        config
            .memory_reservation(memory)
            .memory_guard_size(64 << 10)
            .memory_reservation_for_growth(0);
    }
    config
}

fn pool() -> PoolingAllocationConfig {
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(SLOTS)
        .total_stacks(SLOTS)
        .total_core_instances(SLOTS * INSTANCES_PER_COMPONENT)
        .total_memories(SLOTS * MEMORIES_PER_COMPONENT)
        .total_tables(SLOTS * TABLES_PER_COMPONENT)
        .max_core_instances_per_component(INSTANCES_PER_COMPONENT)
        .max_memories_per_component(MEMORIES_PER_COMPONENT)
        .max_tables_per_component(TABLES_PER_COMPONENT)
        .table_elements(MOST_TABLE_ELEMENTS)
        .linear_memory_keep_resident(KEPT_RESIDENT)
        .table_keep_resident(64 << 10)
        // Where the kernel can say which pages were written, only those are reset.
        .pagemap_scan(Enabled::Auto);
    pool
}
