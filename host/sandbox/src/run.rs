//! One fresh store, and running its guest within the budget of CPU time.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use std::task::Poll;
use std::time::{Duration, Instant};

use wasmtime::{Engine, Result, Store, UpdateDeadline};

use crate::budget::{MOST_HANDLES, Spent};
use crate::fairness::{Queues, Share};
use crate::state::State;

/// A call that has used this much leaves the runtime's threads, and takes turns with its like.
const LONG: Duration = Duration::from_millis(4);
const TURN: Duration = Duration::from_millis(10);

thread_local! {
    /// When the turn of the long call on this thread ends.
    static TURN_END: Cell<Option<Instant>> = const { Cell::new(None) };
}

pub(crate) fn new_store(engine: &Engine, state: State) -> Store<State> {
    let memory = state.limiter.limit;
    let mut store = Store::new(engine, state);
    store.limiter(|state| &mut state.limiter);
    store.set_hostcall_fuel(memory);
    // Above the resource table's limit, so that a hoarder of host handles is told which it hit.
    store.set_max_component_handles(2 * MOST_HANDLES);
    store.epoch_deadline_callback(|_| {
        Ok(match TURN_END.get() {
            Some(end) if Instant::now() < end => UpdateDeadline::Continue(1),
            // wasmtime's own yield is polled again at once, and starves the runtime's other tasks.
            _ => UpdateDeadline::YieldCustom(1, Box::pin(tokio::task::yield_now())),
        })
    });
    store
}

/// A guest yields at every tick, so the time spent polling it is the CPU time that it uses.
pub(crate) async fn metered<T>(
    cpu: Duration,
    queues: &Queues,
    share: &Share,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let (mut work, mut used) = (pin!(work), Duration::ZERO);
    loop {
        let turn = if used > LONG { Some(queues.long_turn(share).await?) } else { None };
        let start = Instant::now();
        let step = poll_fn(|context| {
            Poll::Ready(match turn {
                None => work.as_mut().poll(context),
                Some(_) => tokio::task::block_in_place(|| {
                    TURN_END.set(Some(start + TURN));
                    let progress = work.as_mut().poll(context);
                    TURN_END.set(None);
                    progress
                }),
            })
        });
        if let Poll::Ready(result) = step.await {
            return result;
        }
        drop(turn);
        used += start.elapsed();
        if used > cpu {
            return Err(Spent::Cpu(cpu).into());
        }
        until_woken().await;
    }
}

/// The work has arranged for this task to be woken.
fn until_woken() -> impl Future<Output = ()> {
    let mut has_waited = false;
    poll_fn(
        move |_| {
            if std::mem::replace(&mut has_waited, true) { Poll::Ready(()) } else { Poll::Pending }
        },
    )
}
