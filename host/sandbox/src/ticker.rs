//! Advances the engine's epoch while calls run, so that a busy guest yields its thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

use wasmtime::Engine;

const TICK: Duration = Duration::from_millis(1);

/// An OS thread, because the runtime's own threads may all be inside guests.
pub(crate) struct Ticker {
    running: Arc<AtomicUsize>,
    thread: Thread,
}

/// Keeps the ticker going until it is dropped.
pub(crate) struct Ticking<'a>(&'a AtomicUsize);

impl Ticker {
    pub fn start(engine: Engine) -> std::io::Result<Self> {
        let running = Arc::new(AtomicUsize::new(0));
        let watched = Arc::downgrade(&running);
        let tick = move || {
            while let Some(running) =
                watched.upgrade().map(|running| running.load(Ordering::SeqCst))
            {
                if running == 0 {
                    thread::park();
                }
                thread::sleep(TICK);
                engine.increment_epoch();
            }
        };
        Ok(Self {
            running,
            thread: thread::Builder::new().name("epoch".to_owned()).spawn(tick)?.thread().clone(),
        })
    }

    pub fn keep_going(&self) -> Ticking<'_> {
        if self.running.fetch_add(1, Ordering::SeqCst) == 0 {
            self.thread.unpark();
        }
        Ticking(&self.running)
    }
}

impl Drop for Ticking<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.running = Arc::default();
        self.thread.unpark();
    }
}
