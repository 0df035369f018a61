//! Compiles in a child process: compilation cannot be interrupted, and takes memory that a server
//! would keep.

use std::io::{Read, Write};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use tokio::process::Command;
use wasmtime::{Engine, bail};

use crate::{Error, engine};

const MOST_TIME: Duration = Duration::from_secs(180);
const MOST_MEMORY: u64 = 3 << 30;
const POOLED: &str = "pooled";

/// A command that calls [`compile_in_this_process`] with one more argument.
pub struct Compiler {
    pub program: PathBuf,
    pub argument: &'static str,
}

impl Compiler {
    pub(crate) async fn compile(
        &self,
        component: &[u8],
        is_pooled: bool,
    ) -> wasmtime::Result<Vec<u8>> {
        let mut command = Command::new(&self.program);
        command
            .args([self.argument, if is_pooled { POOLED } else { "unpooled" }])
            .env_clear()
            .kill_on_drop(true);
        // Each thread takes address space, and a server has other work.
        command.env(
            "RAYON_NUM_THREADS",
            std::thread::available_parallelism().map_or(1, usize::from).min(4).to_string(),
        );
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let mut input = child.stdin.take().expect("piped");
        let run = async {
            // If it ends early, its output says why.
            let _ = input.write_all(component).await;
            drop(input);
            child.wait_with_output().await
        };
        let Ok(output) = tokio::time::timeout(MOST_TIME, run).await else {
            bail!("compiling it took more than {MOST_TIME:?}; make it smaller")
        };
        let output = output?;
        match output.status.code() {
            Some(0) => Ok(output.stdout),
            Some(1) => bail!(
                "{}",
                String::from_utf8_lossy(&output.stderr)
                    .split_whitespace()
                    .take(80)
                    .collect::<Vec<_>>()
                    .join(" ")
            ),
            _ => bail!(
                "compiling it crashed, or took more than {} GiB of memory; make it smaller",
                MOST_MEMORY >> 30
            ),
        }
    }
}

/// Limits this process, and compiles its standard input to its standard output.
pub fn compile_in_this_process(layout: &str) -> Result<(), Error> {
    compile_within_limits(layout).map_err(Error)
}

fn compile_within_limits(layout: &str) -> wasmtime::Result<()> {
    #[cfg(unix)]
    for (resource, limit) in [
        (rlimit::Resource::AS, MOST_MEMORY),
        (rlimit::Resource::CPU, 4 * MOST_TIME.as_secs()),
        (rlimit::Resource::CORE, 0),
    ] {
        let limit = limit.min(resource.get_soft()?);
        resource.set(limit, limit)?;
    }
    let mut component = Vec::new();
    std::io::stdin().read_to_end(&mut component)?;
    let compiled =
        Engine::new(&engine::config(layout == POOLED))?.precompile_component(&component)?;
    Ok(std::io::stdout().write_all(&compiled).and_then(|()| std::io::stdout().flush())?)
}
