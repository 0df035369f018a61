//! Results on stdout, for people or as JSON. Everything else goes to stderr.

use std::io::Write;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `value`, or for people the lines that `text` gives.
    pub fn result(self, value: &impl Serialize, text: impl FnOnce() -> Vec<String>) -> Result<()> {
        let lines = if self.json {
            vec![serde_json::to_string(value)?]
        } else {
            text().iter().map(|line| printable(line)).collect()
        };
        let mut stdout = std::io::stdout().lock();
        match lines.iter().try_for_each(|line| writeln!(stdout, "{line}")) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    /// For a command whose only result is that it worked.
    pub fn done(self, message: &str) -> Result<()> {
        if !self.json {
            eprintln!("{}", printable(message));
        }
        self.result(&serde_json::json!({"ok": true}), Vec::new)
    }

    /// Prints rows that are JSON objects, or for people a table of the fields in `columns`.
    pub fn table(self, rows: &[impl Serialize], columns: &[&str]) -> Result<()> {
        let rows = rows.iter().map(serde_json::to_value).collect::<Result<Vec<_>, _>>()?;
        self.result(&rows, || {
            let mut cells = vec![columns.iter().map(|name| heading(name)).collect::<Vec<_>>()];
            cells.extend(
                rows.iter()
                    .map(|row| columns.iter().map(|name| printable(&plain(&row[name]))).collect()),
            );
            let widths: Vec<usize> = (0..columns.len())
                .map(|at| cells.iter().map(|row| row[at].chars().count()).max().unwrap_or(0))
                .collect();
            let line = |row: &Vec<String>| {
                row.iter()
                    .zip(&widths)
                    .map(|(cell, width)| format!("{cell:width$}  "))
                    .collect::<String>()
            };
            cells.iter().map(|row| line(row).trim_end().to_owned()).collect()
        })
    }
}

/// A value as a person would type it.
pub fn plain(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(plain).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

/// Names from files and users must not move a terminal's cursor, or pass for another line.
pub fn printable(text: &str) -> String {
    text.chars()
        .map(
            |letter| {
                if letter.is_control() {
                    letter.escape_default().to_string()
                } else {
                    letter.into()
                }
            },
        )
        .collect()
}

fn heading(field: &str) -> String {
    field
        .chars()
        .flat_map(|letter| {
            letter.is_uppercase().then_some(' ').into_iter().chain(letter.to_uppercase())
        })
        .collect()
}
