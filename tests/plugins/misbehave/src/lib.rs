//! Tools that each break one rule of the sandbox.

mod wasi;

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};

use wikicell_sdk::context::{self, Level};
use wikicell_sdk::{
    Answer, Change, Filter, PagePath, Result, Window, edit, json, plugin, search, state, tool,
};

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

/// Declares only reads, and then creates a page.
#[tool(capabilities(pages))]
fn write_undeclared() -> Result<Answer> {
    create("escaped")
}

/// Creates a page, and then crashes.
#[tool(capabilities(edit))]
fn trap_after_write() -> Result<Answer> {
    create("landed")?;
    panic!("after the write")
}

/// Creates pages without end.
#[tool(capabilities(edit))]
fn flood_writes() -> Result<Answer> {
    (0..u32::MAX).for_each(|number| drop(create(&format!("flood/{number}"))));
    Answer::json(&json!({}))
}

/// Has the host keep ever more for it.
#[tool]
fn hoard_host_memory() -> Result<Answer> {
    let (change, text) = (Change::new(), "x".repeat(1 << 20));
    loop {
        change.edit(&text, &text);
    }
}

/// Keeps ever more private state.
#[tool(capabilities(state))]
fn flood_state() -> Result<Answer> {
    (0..).try_for_each(|number| state::set(&format!("{number}"), &"x".repeat(100 << 10)))?;
    Answer::json(&json!({}))
}

/// Counts its calls in its private state, which is allowed.
#[tool(capabilities(state))]
fn count_calls() -> Result<Answer> {
    let calls = state::get("calls")?.map_or(1, |calls| calls.len() + 1);
    state::set("calls", &"|".repeat(calls))?;
    Answer::json(&json!({ "calls": calls }))
}

/// Answers a block that would break a client.
#[tool]
fn broken_block() -> Result<Answer> {
    Ok(Answer::default().block(&json!({"type": "image"})))
}

fn create(path: &str) -> Result<Answer> {
    let change = Change::new();
    change.title("Made by a plugin");
    let written =
        edit::create_page(&PagePath { path: path.to_owned(), locale: None }, &change, "Testing")?;
    Answer::json(&written.page)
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
        write_undeclared,
        trap_after_write,
        flood_writes,
        hoard_host_memory,
        flood_state,
        count_calls,
        broken_block,
        remember,
        wasi::sleep,
        wasi::list_files,
        wasi::open_socket,
        wasi::read_environment,
        wasi::flood_output,
        wasi::flood_random
    ]
);
