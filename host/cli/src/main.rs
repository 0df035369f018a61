//! The `wikicell` binary: wiring and commands. It holds no rules.

mod built_in;
mod commands;
mod logging;
mod output;
mod server;
mod setup;

use std::process::ExitCode;

use clap::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// A wiki that agents read over MCP, through sandboxed plugins.
#[derive(Parser)]
#[command(name = "wikicell", version)]
struct Arguments {
    #[command(flatten)]
    setup: setup::Setup,
    #[command(subcommand)]
    command: commands::Command,
}

#[tokio::main]
async fn main() -> ExitCode {
    let Arguments { setup, command } = Arguments::parse();
    logging::start(setup.json);
    match command.run(&setup).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", output::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}
