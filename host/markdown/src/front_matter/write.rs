//! Rewrites one key of front matter, in the style that it has, and leaves the rest as written.

use serde_json::Value;

use super::entries::{self, Span};
use super::fields::bare;
use super::{Block, Format, FrontMatter, parse_time, split_front_matter};
use crate::lines::lines;

const FIELDS: [&str; 6] = ["title", "description", "icon", "iconcolor", "tags", "draft"];
const OTHER_RESERVED: [&str; 4] = ["published", "taxonomies", "search", "redirect"];

/// Whether `name` can be a key, and means nothing to the wiki itself.
pub fn is_property_name(name: &str) -> bool {
    entries::key_of(&format!("{name}: "), Format::Yaml).is_some_and(|(key, _)| key == name)
        && !FIELDS.iter().chain(&OTHER_RESERVED).any(|reserved| bare(name) == *reserved)
}

/// A file that parts into this content again, even when that opens like front matter.
pub fn join_front_matter(front_matter: &str, content: &str, ending: &str) -> String {
    let joined = [front_matter, content].concat();
    if split_front_matter(&joined).1.len() == content.len()
        && FrontMatter::read(&joined) == FrontMatter::read(front_matter)
    {
        return joined;
    }
    match Block::find(front_matter) {
        Some(_) => [front_matter, ending, content].concat(),
        None => format!("{front_matter}---{ending}---{ending}{content}"),
    }
}

/// Sets `title`, `description`, `icon`, `iconColor`, `tags`, `draft` or a property; `null` removes
/// it. `None` when the front matter is so irregular that another key would change too.
pub fn with_field(front_matter: &str, key: &str, value: &Value, ending: &str) -> Option<String> {
    let mut expected = FrontMatter::read(front_matter);
    expected.set(key, value);
    let mut text = front_matter.to_owned();
    if Block::find(&text).is_none() {
        text = format!("{text}---{ending}---{ending}");
    }
    let has = |key: &str, test: fn(&str) -> bool| {
        let block = Block::find(&text).expect("there is one by now");
        let spans = entries::spans(block.inside, block.format);
        spans
            .iter()
            .any(|span| bare(span.key) == key && test(block.inside[span.value.clone()].trim()))
    };
    let says_published = key == "draft" && has("published", |value| parse_time(value).is_none());
    if !says_published || has("draft", |_| true) {
        text = rewrite(&text, key, value, ending)?;
    }
    if says_published {
        text = rewrite(&text, "published", &(*value != true).into(), ending)?;
    }
    let found = FrontMatter::read(&text);
    // Mending a broken key ends the doubt that made the page a draft.
    expected.draft = if key == "draft" { expected.draft } else { found.draft };
    expected.problem.clone_from(&found.problem);
    (found == expected && split_front_matter(&text).1.is_empty()).then_some(text)
}

fn rewrite(front_matter: &str, key: &str, value: &Value, ending: &str) -> Option<String> {
    let Block { format, inside, start, .. } = Block::find(front_matter)?;
    let is_top = |line: &&str| format == Format::Yaml || !line.starts_with('[');
    let top_end = lines(inside).take_while(is_top).map(str::len).sum();
    let is_field = FIELDS.contains(&&*bare(key)) || key == "published";
    let mut spans = entries::spans(inside, format);
    // Zola keeps tags in a table.
    spans.retain(|span| {
        (span.key == key || is_field && bare(span.key) == bare(key))
            && (span.start < top_end || key == "tags")
    });

    let written = |name: &str, before: &str| match (value, format) {
        (Value::Null, _) => String::new(),
        (_, Format::Yaml) => format!("{name}:{}{ending}", yaml(value, before, ending)),
        (_, Format::Toml) => format!("{} = {value}{ending}", toml_key(name)),
    };
    let mut text = front_matter.to_owned();
    for (at, span) in spans.iter().enumerate().rev() {
        let end = end_of(span, inside, format);
        let line =
            if at == 0 { written(span.key, &inside[span.value.start..end]) } else { String::new() };
        text.replace_range(start + span.start..start + end, &line);
    }
    if spans.is_empty() {
        text.insert_str(start + top_end, &written(key, ""));
    }
    Some(text)
}

/// Blank lines, comments and tables after a value belong to what follows.
fn end_of(span: &Span, inside: &str, format: Format) -> usize {
    let (mut at, mut end) = (span.value.start, span.value.start);
    for line in lines(&inside[span.value.clone()]) {
        if format == Format::Toml && line.starts_with('[') && at > span.value.start {
            break;
        }
        if at == span.value.start || !(line.trim().is_empty() || line.starts_with('#')) {
            end = at + line.len();
        }
        at += line.len();
    }
    end
}

/// What follows the colon. A list keeps the form that it had `before`.
fn yaml(value: &Value, before: &str, ending: &str) -> String {
    let Some(values) = value.as_array().filter(|items| !items.is_empty()) else {
        return format!(" {}{}", scalar(value), comment(before));
    };
    let items: Vec<String> = values.iter().map(scalar).collect();
    let dash = lines(before)
        .nth(1)
        .and_then(|line| line.split_once("- "))
        .filter(|(indent, _)| indent.trim().is_empty());
    match dash {
        Some((indent, _)) => {
            let kept = |value| {
                lines(before)
                    .filter_map(|line| line.trim().strip_prefix("- "))
                    .find(|written| read(written).as_ref() == Some(value))
            };
            values
                .iter()
                .zip(&items)
                .map(|(value, item)| format!("{ending}{indent}- {}", kept(value).unwrap_or(item)))
                .collect()
        }
        None if before.trim().starts_with(char::is_alphabetic)
            && !items.concat().contains('"')
            && before.contains(',') =>
        {
            format!(" {}", items.join(", "))
        }
        None => format!(" [{}]", items.join(", ")),
    }
}

fn read(written: &str) -> Option<Value> {
    Some(super::yaml::parse(&format!("key: {written}"))?.pop()?.1)
}

/// The one after a value that takes one line.
fn comment(written: &str) -> &str {
    let written = written.trim_end();
    let mut starts = written
        .match_indices(" #")
        .map(|(at, _)| at)
        .take(10)
        .filter(|_| !written.contains(['\n', '\r']));
    starts
        .find(|at| {
            read(&written[..*at])
                .is_some_and(|value| !value.is_null() && Some(value) == read(written))
        })
        .map_or("", |at| &written[at..])
}

/// JSON is YAML too, so whatever could be misread is written as that.
fn scalar(value: &Value) -> String {
    let is_plain = |text: &&str| {
        text.starts_with(char::is_alphabetic)
            && !text.ends_with(' ')
            && text.chars().all(|letter| letter.is_alphanumeric() || " ._/()-'?!".contains(letter))
            && !matches!(
                &*text.to_lowercase(),
                "true" | "false" | "null" | "yes" | "no" | "on" | "off" | "y" | "n"
            )
    };
    value.as_str().filter(is_plain).map_or_else(|| value.to_string(), str::to_owned)
}

fn toml_key(name: &str) -> String {
    let is_bare =
        name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    if is_bare { name.to_owned() } else { Value::from(name).to_string() }
}
