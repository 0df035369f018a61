//! Tasks for working on Wikicell: `cargo xtask --help`.

mod bench;
mod components;
mod dist;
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
    /// Pack a release archive for this machine's platform, with its checksum
    Dist(dist::Dist),
    /// Kill a server during writes many times over, and check that nothing is lost
    Crashes {
        #[arg(long, default_value_t = 100)]
        rounds: u32,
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
        Task::Dist(dist) => dist.run(),
        Task::Crashes { rounds } => run(cargo()
            .args(["test", "--locked", "--test", "black_box", "crashes::"])
            .env("WIKICELL_CRASH_ROUNDS", rounds.to_string())),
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

fn cargo() -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    // Some build scripts watch the variables that `cargo run` has set, and would run again.
    for (name, _) in std::env::vars_os() {
        if ["CARGO_PKG_", "CARGO_MANIFEST_"]
            .iter()
            .any(|start| name.to_string_lossy().starts_with(start))
        {
            cargo.env_remove(name);
        }
    }
    cargo.current_dir(repository());
    cargo
}

fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} failed: {status}");
    Ok(())
}
