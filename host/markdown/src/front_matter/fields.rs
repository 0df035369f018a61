//! What the keys of front matter mean for a page.

use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use serde_json::{Map, Value};

use super::Block;
use super::entries::{self, Entry};
use crate::lines::lines;

/// Keys that give a page's times, the most specific first, without case or separators.
const CREATED_KEYS: [&str; 5] = ["datecreated", "created", "createdat", "creationdate", "date"];
const UPDATED_KEYS: [&str; 10] = [
    "lastmod",
    "updated",
    "updatedat",
    "modified",
    "datemodified",
    "lastmodified",
    "lastmodifiedat",
    "lastupdated",
    "lastupdate",
    "date",
];

#[derive(Debug, Default, PartialEq)]
pub struct FrontMatter {
    pub title: Option<String>,
    pub description: Option<String>,
    pub icon: Option<String>,
    pub icon_color: Option<String>,
    pub tags: Vec<String>,
    pub draft: bool,
    /// The other keys, without those that are empty.
    pub properties: Map<String, Value>,
    /// Why the tags or the state could not be read. The page is then a draft.
    pub problem: Option<String>,
}

impl FrontMatter {
    /// Reads the front matter that `file` opens with, if any.
    pub fn read(file: &str) -> Self {
        let mut front = Self::default();
        let Some(block) = Block::find(file) else { return front };
        let deciding = |text| lines(text).any(|line| entries::decides_access(line, block.format));
        if block.end.is_none() {
            if deciding(block.inside) {
                front.doubt("its front matter has no closing line".to_owned());
            }
            return front;
        }
        let entries = entries::read(block.inside, block.format);
        let swallowed = entries.iter().any(|entry| {
            let continuation = entry.written.split_once('\n').map_or("", |(_, rest)| rest);
            entry.value.is_none() && deciding(continuation)
        });
        if swallowed || (entries.is_empty() && deciding(block.inside)) {
            front.doubt("its front matter is too broken to give the tags and state".to_owned());
        }
        entries.into_iter().for_each(|entry| front.take(entry));
        front
    }

    /// When the page was created, in milliseconds since 1970.
    pub fn created(&self) -> Option<i64> {
        self.time(&CREATED_KEYS)
    }

    /// When the page was last changed, in milliseconds since 1970.
    pub fn updated(&self) -> Option<i64> {
        self.time(&UPDATED_KEYS)
    }

    fn time(&self, keys: &[&str]) -> Option<i64> {
        keys.iter().find_map(|key| {
            let (_, value) = self.properties.iter().find(|(name, _)| bare(name) == *key)?;
            parse_time(value.get("date").unwrap_or(value).as_str()?)
        })
    }

    /// Takes `value` in place of what `key` had.
    pub(super) fn set(&mut self, key: &str, value: &Value) {
        match key {
            "title" => self.title = None,
            "description" => self.description = None,
            "tags" => self.tags.clear(),
            "draft" => self.draft = false,
            _ => drop(self.properties.shift_remove(key)),
        }
        self.take(Entry { key: key.to_owned(), value: Some(value.clone()), written: "" });
    }

    /// Of repeated keys the last wins, except that no repetition drops a tag or ends a draft.
    fn take(&mut self, entry: Entry) {
        match (bare(&entry.key).as_str(), &entry.value) {
            ("title", _) => self.title = text(&entry).or(self.title.take()),
            ("description", _) => self.description = text(&entry).or(self.description.take()),
            ("icon", _) => self.icon = text(&entry),
            ("iconcolor", _) => self.icon_color = text(&entry),
            // To YAML, Obsidian's `tags: #one #two` is a comment.
            ("tags", Some(Value::Null)) if !entry.written.starts_with("# ") => {
                let tags = entry.written.split([' ', ',']).filter_map(|tag| tag.strip_prefix('#'));
                self.tags.extend(tags.map(|tag| tag.trim().to_owned()));
            }
            ("tags", value) => self.take_tags(value.as_ref(), entry.written),
            ("draft" | "published", Some(Value::Null)) => {}
            // Some tools keep the day of publication under this name.
            ("published", Some(Value::String(day))) if parse_time(day).is_some() => {}
            (key @ ("draft" | "published"), value) => match value.as_ref().and_then(flag) {
                Some(set) => self.draft |= set == (key == "draft"),
                None => self.doubt(format!("`{key}` is neither true nor false")),
            },
            (key, _) => {
                let mut value = entry.value.unwrap_or_else(|| unquoted(entry.written).into());
                if let ("taxonomies", Some(taxonomies)) = (key, value.as_object_mut())
                    && let Some(tags) = taxonomies.shift_remove("tags")
                {
                    self.take_tags(Some(&tags), "");
                }
                if !is_empty(&value) {
                    self.properties.insert(entry.key, value);
                }
            }
        }
    }

    fn take_tags(&mut self, value: Option<&Value>, written: &str) {
        let tags: Option<Vec<String>> = match value {
            Some(Value::Null) => Some(Vec::new()),
            Some(Value::Array(items)) if !items.iter().any(Value::is_null) => {
                items.iter().map(scalar).collect()
            }
            // An item such as `- #secret` is a comment to YAML, and a tag to its author.
            Some(Value::Array(_)) => lines(written)
                .map(|line| Some(unquoted(line.trim().strip_prefix('-')?).to_owned()))
                .collect(),
            Some(value) => scalar(value).map(|list| list.split(',').map(str::to_owned).collect()),
            None => None,
        };
        let Some(tags) = tags else {
            return self.doubt("`tags` is neither a list nor comma-separated words".to_owned());
        };
        let tags = tags.iter().map(|tag| tag.trim().trim_start_matches('#'));
        self.tags.extend(tags.filter(|tag| !tag.is_empty()).map(str::to_owned));
    }

    fn doubt(&mut self, problem: String) {
        self.draft = true;
        self.problem = Some(problem);
    }
}

/// Reads an ISO 8601 day or time as milliseconds since 1970. Without an offset it is UTC.
pub fn parse_time(text: &str) -> Option<i64> {
    // Jekyll writes a space before the offset.
    let text = text.trim().replace(" +", "+").replace(" -", "-");
    let pieces = Pieces::parse(&text).ok()?;
    let time = pieces.date().to_datetime(pieces.time().unwrap_or_default());
    let offset = pieces.to_numeric_offset().unwrap_or(Offset::UTC);
    Some(offset.to_timestamp(time).ok()?.as_millisecond())
}

pub(super) fn bare(key: &str) -> String {
    key.replace(['_', '-', ' '], "").to_lowercase()
}

fn text(entry: &Entry) -> Option<String> {
    let text = match &entry.value {
        Some(Value::Null) => return None,
        value => value.as_ref().and_then(scalar).unwrap_or_else(|| unquoted(entry.written).into()),
    };
    let words: Vec<&str> =
        text.split([' ', '\t', '\r', '\n', '\0']).filter(|w| !w.is_empty()).collect();
    (!words.is_empty()).then(|| words.join(" "))
}

fn unquoted(written: &str) -> &str {
    let written = written.trim();
    let within = |quote| written.strip_prefix(quote)?.strip_suffix(quote);
    within('"').or_else(|| within('\'')).unwrap_or(written)
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn flag(value: &Value) -> Option<bool> {
    match scalar(value)?.trim().to_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(Value::is_null),
        Value::Object(pairs) => pairs.is_empty(),
        _ => false,
    }
}
