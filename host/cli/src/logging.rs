//! Structured logs on stderr. `WIKICELL_LOG` picks the level, such as `debug` for every call.

use std::io::{self, IsTerminal, Write};

use tracing_subscriber::EnvFilter;

use crate::request_id::RequestId;

pub fn start(json: bool) {
    let wanted = std::env::var("WIKICELL_LOG").unwrap_or_else(|_| "info".to_owned());
    // A bare level is meant for Wikicell. The libraries' own logs drown it, and can hold page text.
    let filter = EnvFilter::new(if wanted.contains('=') {
        wanted
    } else {
        format!("error,wikicell={wanted}")
    });
    let logs = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_writer(move || Lines { json })
        .with_target(false);
    if json {
        logs.json().flatten_event(true).init();
    } else {
        logs.with_ansi(io::stderr().is_terminal()).init();
    }
}

/// Ends each line with the id of the request that caused it. The logger writes whole lines.
struct Lines {
    json: bool,
}

impl Write for Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let end: &[u8] = if self.json { b"}\n" } else { b"\n" };
        match RequestId::current().zip(line.strip_suffix(end)) {
            Some((id, start)) => {
                let field = if self.json {
                    format!(r#","request":"{id}""#)
                } else {
                    format!(" request={id}")
                };
                io::stderr().write_all(&[start, field.as_bytes(), end].concat())?;
            }
            None => io::stderr().write_all(line)?,
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}
