//! The keys of a front matter block, read one at a time when the whole cannot be.

use std::ops::Range;

use serde_json::Value;

use super::{Format, yaml};
use crate::lines::lines;

/// A top-level key with its value.
pub(super) struct Entry<'t> {
    pub key: String,
    /// `None` when it could not be parsed.
    pub value: Option<Value>,
    /// The value as written, or nothing when it could not be told apart.
    pub written: &'t str,
}

pub(super) fn read(inside: &str, format: Format) -> Vec<Entry<'_>> {
    let spans = spans(inside, format);
    let written = |span: &Span| inside[span.value.clone()].trim();
    if let Some(pairs) = parse(inside, format) {
        let aligned = pairs.len() == spans.len();
        let entries = pairs.into_iter().enumerate().map(|(at, (key, value))| {
            let written = if aligned { written(&spans[at]) } else { "" };
            Entry { key, value: Some(value), written }
        });
        return entries.collect();
    }
    let separator = if format == Format::Yaml { ": " } else { " = " };
    let entries = spans.iter().map(|span| {
        // YAML refuses tabs as indentation, which people use all the same.
        let value = inside[span.value.clone()].replace("\n\t", "\n  ");
        let pairs = parse(&format!("key{separator}{value}"), format);
        let value = pairs.filter(|pairs| pairs.len() == 1).and_then(|mut pairs| pairs.pop());
        Entry { key: span.key.to_owned(), value: value.map(|pair| pair.1), written: written(span) }
    });
    entries.collect()
}

fn parse(text: &str, format: Format) -> Option<Vec<(String, Value)>> {
    match format {
        Format::Yaml => yaml::parse(text),
        Format::Toml => {
            let table = text.parse::<toml::Table>().ok()?;
            Some(table.into_iter().map(|(key, value)| (key, toml_to_json(value))).collect())
        }
    }
}

fn toml_to_json(value: toml::Value) -> Value {
    match value {
        toml::Value::String(text) => text.into(),
        toml::Value::Integer(number) => number.into(),
        toml::Value::Float(number) => number.into(),
        toml::Value::Boolean(flag) => flag.into(),
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(toml_to_json).collect(),
        toml::Value::Table(table) => {
            table.into_iter().map(|(key, value)| (key, toml_to_json(value))).collect()
        }
    }
}

/// Where a top-level key's value is written, with the lines that continue it.
pub(super) struct Span<'t> {
    pub key: &'t str,
    /// Of the key's line.
    pub start: usize,
    pub value: Range<usize>,
}

pub(super) fn spans(inside: &str, format: Format) -> Vec<Span<'_>> {
    let (mut spans, mut at) = (Vec::<Span>::new(), 0);
    for line in lines(inside) {
        let end = at + line.len();
        match key_of(line, format) {
            Some((key, value_start)) => {
                spans.push(Span { key, start: at, value: at + value_start..end })
            }
            None if format == Format::Toml && line.starts_with('[') => {}
            None => spans.last_mut().into_iter().for_each(|span| span.value.end = end),
        }
        at = end;
    }
    spans
}

/// The key that `line` starts with, and where its value starts.
pub(super) fn key_of(line: &str, format: Format) -> Option<(&str, usize)> {
    let (written, _) = line.split_once(if format == Format::Yaml { ':' } else { '=' })?;
    let key = written.trim_end().trim_matches(['"', '\'']);
    let is_name = key.starts_with(|first: char| first.is_alphanumeric() || "_$@".contains(first))
        && key.chars().all(|letter| letter.is_alphanumeric() || "_-.$@/ ".contains(letter))
        && key.split(' ').count() <= 3
        && !line[written.len()..].starts_with("://");
    is_name.then_some((key, written.len() + 1))
}

/// Whether `line` seems to set tags or state, on which a page's readers depend.
pub(super) fn decides_access(line: &str, format: Format) -> bool {
    key_of(line.trim_start(), format).is_some_and(|(key, _)| {
        ["tags", "draft", "published"].iter().any(|name| key.eq_ignore_ascii_case(name))
    })
}
