//! Tasks for working on Wikicell: `cargo xtask --help`.

mod bench;
mod components;
mod specification;
mod toolchain;

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use clap::Parser;

#[derive(Parser)]
enum Task {
    /// Rebuild the committed WebAssembly components
    Plugins {
        /// Change nothing, and fail if a component differs from its source
        #[arg(long)]
        check: bool,
    },
    /// Measure the release binary on a folder of Markdown
    Bench(bench::Bench),
    /// Render the examples of the CommonMark specification, from its JSON, and print those that differ
    Commonmark { file: std::path::PathBuf },
    /// The benchmark's bare handler
    #[command(hide = true)]
    Bare,
    #[command(hide = true)]
    Compile { layout: String },
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Plugins { check } => components::build(check),
        Task::Bench(bench) => bench.run(),
        Task::Commonmark { file } => specification::check(&file),
        Task::Bare => bench::bare::serve(),
        Task::Compile { layout } => Ok(wikicell_sandbox::compile_in_this_process(&layout)?),
    }
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the repository")
}

fn target_folder() -> std::path::PathBuf {
    std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| repository().join("target"), Into::into)
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} failed: {status}");
    Ok(())
}
