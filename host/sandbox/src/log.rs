//! What a plugin logs or prints in one call: few lines, short, and unable to pass for others.

use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};
use wikicell_wiki::plugins::Level;

const MOST_LINES: usize = 50;
const LONGEST_LINE: usize = 1000;
const MOST_OUTPUT: usize = 64 << 10;

#[derive(Default)]
pub(crate) struct Log {
    lines: Vec<(Level, String)>,
    left_out: usize,
    output: Option<Output>,
}

/// Stdout and stderr. It takes any amount and keeps the start, so that printing never fails.
#[derive(Clone, Default)]
pub(crate) struct Output(Arc<Mutex<Vec<u8>>>);

impl Log {
    pub fn write(&mut self, level: Level, message: &str) {
        if self.lines.len() >= MOST_LINES {
            self.left_out += 1;
            return;
        }
        let mut line = String::new();
        for letter in message[..message.floor_char_boundary(LONGEST_LINE)].chars() {
            if matches!(letter, '"' | '\'' | '\\') {
                line.push(letter)
            } else {
                line.extend(letter.escape_debug())
            }
        }
        self.lines.push((level, line));
    }

    pub fn output(&mut self) -> Output {
        self.output.get_or_insert_default().clone()
    }

    pub fn finish(&mut self) -> Vec<(Level, String)> {
        if let Some(Output(printed)) = self.output.take() {
            String::from_utf8_lossy(&printed.lock())
                .lines()
                .for_each(|line| self.write(Level::Info, line));
        }
        self.lines.extend(
            (self.left_out > 0)
                .then(|| (Level::Warn, format!("{} more lines were left out.", self.left_out))),
        );
        std::mem::take(&mut self.lines)
    }
}

impl IsTerminal for Output {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Output {
    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }

    /// Only WASI 0.3 asks for this, and it is not linked.
    fn async_stream(&self) -> Box<dyn tokio::io::AsyncWrite + Send + Sync> {
        Box::new(tokio::io::sink())
    }
}

#[async_trait::async_trait]
impl Pollable for Output {
    async fn ready(&mut self) {}
}

impl OutputStream for Output {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        let mut printed = self.0.lock();
        let room = MOST_OUTPUT - printed.len();
        printed.extend_from_slice(&bytes[..bytes.len().min(room)]);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(MOST_OUTPUT)
    }
}
