//! The `wikicell` binary: wiring and commands. It holds no rules.

mod built_in;
mod client;
mod client_address;
mod commands;
mod connections;
mod logging;
mod metrics;
mod output;
mod request_id;
mod server;
mod setup;
mod upkeep;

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

fn main() -> ExitCode {
    let mut words = std::env::args_os().skip(1);
    if words.next().is_some_and(|word| word == setup::COMPILE) {
        let compiled = wikicell_sandbox::compile_in_this_process(
            &words.next().unwrap_or_default().to_string_lossy(),
        );
        return compiled
            .map_err(|error| eprintln!("{error:#}"))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", output::printable(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

#[tokio::main]
async fn run(Arguments { setup, command }: Arguments) -> anyhow::Result<()> {
    logging::start(setup.json);
    command.run(&setup).await
}
