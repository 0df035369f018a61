//! Structured logs on stderr. `WIKICELL_LOG` picks the level, such as `debug` for every call.

use std::io::IsTerminal;

use tracing_subscriber::EnvFilter;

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
        .with_writer(std::io::stderr)
        .with_target(false);
    if json {
        logs.json().flatten_event(true).init();
    } else {
        logs.with_ansi(std::io::stderr().is_terminal()).init();
    }
}
