//! Answers that fit the caller's budget, and say how to get the rest.

use serde::Serialize;
use serde_json::{Map, Value};

use crate::bindings::Block;
use crate::{Result, context};

/// What a tool answers: compact JSON, and then any text.
#[derive(Default)]
pub struct Answer {
    pub(crate) blocks: Vec<Block>,
}

impl Answer {
    /// An answer that opens with `value` as JSON, cut by [`shrink`] if that is over the budget.
    pub fn json(value: &impl Serialize) -> Result<Self> {
        let (mut json, budget) = (serde_json::to_string(value)?, context::result_budget() as usize);
        if json.len() > budget {
            json = shrink(serde_json::to_value(value)?, budget).to_string();
        }
        Ok(Self::default().text(json))
    }

    /// Adds a block of text, which reaches the model as it is.
    pub fn text(mut self, text: String) -> Self {
        self.blocks.push(Block::Text(text));
        self
    }

    /// Adds an image that a model can look at.
    pub fn image(self, media_type: &str, base64: &str) -> Self {
        self.block(&serde_json::json!({"type": "image", "mimeType": media_type, "data": base64}))
    }

    /// Adds any other kind of MCP content block, such as an image.
    pub fn block(mut self, block: &Value) -> Self {
        self.blocks.push(Block::Json(block.to_string()));
        self
    }
}

/// A window onto a list, answered as `{NAME: [...], nextOffset}`.
pub struct List<'a> {
    name: &'a str,
    offset: u32,
    total: u32,
    fields: Map<String, Value>,
}

impl<'a> List<'a> {
    /// The items that start at `offset` of `total`.
    pub fn new(name: &'a str, offset: u32, total: u32) -> Self {
        Self { name, offset, total, fields: Map::new() }
    }

    /// Also gives the total, under `name`.
    pub fn with_total(mut self, name: &str) -> Self {
        self.fields.insert(name.to_owned(), self.total.into());
        self
    }

    /// Also gives the members of the object `fields`, before the list.
    pub fn with_fields(mut self, fields: Value) -> Self {
        self.fields.extend(fields.as_object().cloned().unwrap_or_default());
        self
    }

    /// Answers as many of `items` as fit.
    pub fn answer(self, items: impl IntoIterator<Item = impl Serialize>) -> Result<Answer> {
        const CLOSING: usize = r#"],"nextOffset":4294967295}"#.len();
        let fields: String = self
            .fields
            .iter()
            .map(|(name, value)| format!("{}:{value},", Value::from(&**name)))
            .collect();
        let mut json = format!("{{{fields}{}:[", Value::from(self.name));
        let mut room = (context::result_budget() as usize).saturating_sub(json.len() + CLOSING);
        let mut next = self.offset;
        for item in items {
            let text = serde_json::to_string(&item)?;
            match room.checked_sub(text.chars().count() + 1) {
                Some(left) => {
                    json.extend([if next == self.offset { "" } else { "," }, &text]);
                    room = left;
                }
                // Paging must get past an item that is too large by itself.
                None if next == self.offset => {
                    json += &shrink(serde_json::to_value(item)?, room).to_string();
                    room = 0;
                }
                None => break,
            }
            next += 1;
        }
        json += &if next < self.total {
            format!(r#"],"nextOffset":{next}}}"#)
        } else {
            "]}".to_owned()
        };
        Ok(Answer::default().text(json))
    }
}

/// Halves the largest strings and lists in `value` until its JSON has at most `room` characters,
/// or nothing is left to halve. An object that was cut gets `truncated: true`.
pub fn shrink(mut value: Value, room: usize) -> Value {
    let mut size = size_of(&value);
    if size > room && value.is_object() {
        value["truncated"] = true.into();
    }
    while size > room && halve(&mut value, true) {
        size = size_of(&value);
    }
    value
}

fn size_of(value: &Value) -> usize {
    value.to_string().chars().count()
}

fn halve(value: &mut Value, is_top: bool) -> bool {
    /// A string this short is likely an id or a time, which is useless when cut.
    const SHORT: usize = 24;
    match value {
        Value::String(text) if text.chars().count() > SHORT => {
            *text = text.chars().take(text.chars().count() / 2).chain(['…']).collect();
        }
        Value::Array(items) if !items.is_empty() => items.truncate(items.len() / 2),
        Value::Object(pairs) if !is_top && pairs.len() > SHORT => {
            *pairs = std::mem::take(pairs).into_iter().take(SHORT).collect();
        }
        Value::Object(pairs) => {
            let mut values: Vec<&mut Value> = pairs.values_mut().collect();
            values.sort_by_cached_key(|value| std::cmp::Reverse(size_of(value)));
            return values.into_iter().any(|value| halve(value, false));
        }
        _ => return false,
    }
    true
}
