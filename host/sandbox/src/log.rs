//! A plugin's words in the server's log: few, short, and unable to pass for other lines.

use crate::bindings::wikicell::plugin::context::Level;

const MOST_LINES: u32 = 50;
const LONGEST_LINE: usize = 1000;

#[derive(Default)]
pub(crate) struct Log {
    lines: u32,
}

impl Log {
    pub fn write(&mut self, plugin: &str, level: Level, message: &str) {
        self.lines += 1;
        if self.lines > MOST_LINES {
            return;
        }
        let text = message[..message.floor_char_boundary(LONGEST_LINE)].escape_debug();
        match level {
            Level::Debug => tracing::debug!(plugin, %text, "plugin log"),
            Level::Info => tracing::info!(plugin, %text, "plugin log"),
            Level::Warn | Level::Error => tracing::warn!(plugin, %text, "plugin log"),
        }
    }
}
