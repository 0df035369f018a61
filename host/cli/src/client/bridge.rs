//! JSON-RPC lines in and out. It knows no tool.

use std::io::{BufRead, Write};

use anyhow::Result;

use super::http::MOST_AT_ONCE;
use super::remote::Remote;

/// Ends with its input, once every call has been answered. The thread that reads a line also
/// relays it, which saves a hand-over.
pub fn run(remote: &Remote) -> Result<()> {
    std::thread::scope(|scope| {
        let workers =
            Vec::from_iter((0..MOST_AT_ONCE).map(|_| scope.spawn(|| relay_lines(remote))));
        Ok(workers.into_iter().try_for_each(|worker| {
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?)
    })
}

fn relay_lines(remote: &Remote) -> std::io::Result<()> {
    loop {
        let mut line = Vec::new();
        if std::io::stdin().lock().read_until(b'\n', &mut line)? == 0 {
            return Ok(());
        }
        if let Some(mut response) = Some(line.trim_ascii())
            .filter(|line| !line.is_empty())
            .and_then(|line| remote.relay(line))
        {
            response.push(b'\n');
            std::io::stdout().lock().write_all(&response)?;
        }
    }
}
