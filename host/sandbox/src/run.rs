//! One fresh store and instance, run within the budgets of time.

use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::{Duration, Instant};

use wasmtime::{Engine, Store, UpdateDeadline};

use crate::Budget;
use crate::budget::{MOST_HANDLES, Spent};
use crate::state::{Caller, State};

pub(crate) fn new_store(engine: &Engine, caller: Option<Caller>, budget: Budget) -> Store<State> {
    let mut store = Store::new(engine, State::new(caller, budget));
    store.limiter(|state| &mut state.limiter);
    store.set_hostcall_fuel(budget.memory);
    // Above the resource table's limit, so that a hoarder of host handles is told which it hit.
    store.set_max_component_handles(2 * MOST_HANDLES);
    store.set_epoch_deadline(1);
    // wasmtime's own yield is polled again at once, and starves the runtime's other tasks.
    store.epoch_deadline_callback(|_| {
        Ok(UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())))
    });
    store
}

/// A guest yields at every tick, so the time spent polling it is the CPU time that it uses.
pub(crate) async fn within<T>(
    budget: Budget,
    work: impl Future<Output = wasmtime::Result<T>>,
) -> wasmtime::Result<T> {
    let (mut work, mut used) = (pin!(work), Duration::ZERO);
    let metered = poll_fn(|context| {
        let start = Instant::now();
        let progress = work.as_mut().poll(context);
        used += start.elapsed();
        if progress.is_pending() && used > budget.cpu {
            Poll::Ready(Err(Spent::Cpu(budget.cpu).into()))
        } else {
            progress
        }
    });
    tokio::time::timeout(budget.wall, metered)
        .await
        .unwrap_or_else(|_| Err(Spent::Wall(budget.wall).into()))
}
