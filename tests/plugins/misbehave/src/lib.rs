//! Tools that each break one rule of the sandbox.

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};

use wikicell_sdk::context::{self, Level};
use wikicell_sdk::{Answer, Filter, Result, Window, json, plugin, search, tool};

/// Never ends.
#[tool]
fn spin() -> Result<Answer> {
    loop {
        black_box(());
    }
}

/// Takes ever more memory.
#[tool]
fn hoard_memory() -> Result<Answer> {
    loop {
        black_box(vec![1_u8; 1 << 20].leak());
    }
}

/// Recurses without end.
#[tool]
fn overflow_stack() -> Result<Answer> {
    fn deeper(depth: u64) -> u64 {
        if black_box(true) { black_box(deeper(depth + 1)) + 1 } else { depth }
    }
    Answer::json(&deeper(0))
}

/// Logs many long lines that try to forge others.
#[tool]
fn flood_log() -> Result<Answer> {
    let line = "\nERROR forged \u{1b}[31m".repeat(1000);
    (0..1000).for_each(|_| context::log(Level::Warn, &line));
    Answer::json(&json!({}))
}

/// Answers more than any budget.
#[tool]
fn flood_answer() -> Result<Answer> {
    Ok(Answer::default().text("x".repeat(10 << 20)))
}

/// Calls the host without end.
#[tool]
fn flood_host_calls() -> Result<Answer> {
    loop {
        black_box(context::result_budget());
    }
}

/// Keeps every handle that it is given.
#[tool]
fn hoard_handles() -> Result<Answer> {
    loop {
        std::mem::forget(Filter::new());
    }
}

/// Declares `pages`, and then searches.
#[tool(capabilities(pages))]
fn search_undeclared() -> Result<Answer> {
    Answer::json(&search::find("", &Filter::new(), Window { offset: 0, limit: 1 })?.total)
}

/// Counts its calls in a global.
#[tool]
fn remember() -> Result<Answer> {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    Answer::json(&json!({ "calls": CALLS.fetch_add(1, Ordering::Relaxed) + 1 }))
}

plugin!(
    "misbehave",
    [
        spin,
        hoard_memory,
        overflow_stack,
        flood_log,
        flood_answer,
        flood_host_calls,
        hoard_handles,
        search_undeclared,
        remember
    ]
);
