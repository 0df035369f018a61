//! JSON-RPC lines in and out. It knows no tool.

use std::io::{self, BufRead, BufReader, Write};

use anyhow::Result;
use parking_lot::Mutex;

use super::http::MOST_AT_ONCE;
use super::remote::Remote;

/// Ends with its input, once every call has been answered. The thread that reads a line also
/// relays it, which saves a hand-over.
pub fn run(remote: &Remote) -> Result<()> {
    // A terminal tells of its end only once, and every thread has to learn of it.
    let lines = Mutex::new(BufReader::new(io::stdin()).split(b'\n').fuse());
    let next_line = || lines.lock().next().transpose();
    std::thread::scope(|scope| {
        let workers = Vec::from_iter(
            (0..MOST_AT_ONCE).map(|_| scope.spawn(|| relay_lines(remote, next_line))),
        );
        Ok(workers.into_iter().try_for_each(|worker| {
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })?)
    })
}

fn relay_lines(
    remote: &Remote,
    next_line: impl Fn() -> io::Result<Option<Vec<u8>>>,
) -> io::Result<()> {
    while let Some(line) = next_line()? {
        if let Some(mut response) = Some(line.trim_ascii())
            .filter(|line| !line.is_empty())
            .and_then(|line| remote.relay(line))
        {
            response.push(b'\n');
            io::stdout().lock().write_all(&response)?;
        }
    }
    Ok(())
}
