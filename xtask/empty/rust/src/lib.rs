use wikicell_sdk::{Answer, Result, json, plugin, tool};

/// Does nothing.
#[tool]
fn empty() -> Result<Answer> {
    Answer::json(&json!({}))
}

plugin!("empty-rust", [empty]);
