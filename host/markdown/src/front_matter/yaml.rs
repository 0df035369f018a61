//! YAML to JSON values, with duplicate keys kept and aliases on a budget.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};
use serde_json::{Number, Value};

const DEEPEST: usize = 32;

/// The top-level pairs, or `None` when `text` is no valid mapping or expands out of proportion.
pub(super) fn parse(text: &str) -> Option<Vec<(String, Value)>> {
    // The parser takes NUL for the end of its input, and would drop the keys after it.
    if text.contains('\0') {
        return None;
    }
    let limit = text.len() * 4 + 1000;
    let parser = Parser::new_from_str(text);
    let mut reader = Reader { parser, anchors: HashMap::new(), size: 0, limit };
    let opening = (reader.next()?, reader.next()?, reader.next()?);
    let (Event::StreamStart, Event::DocumentStart(_), Event::MappingStart(..)) = opening else {
        return None;
    };
    let pairs = reader.pairs(0)?;
    matches!((reader.next()?, reader.next()?), (Event::DocumentEnd, Event::StreamEnd))
        .then_some(pairs)
}

struct Reader<'t> {
    parser: Parser<'t, StrInput<'t>>,
    /// Each anchored value, with its size.
    anchors: HashMap<usize, (Value, usize)>,
    size: usize,
    limit: usize,
}

impl<'t> Reader<'t> {
    fn next(&mut self) -> Option<Event<'t>> {
        Some(self.parser.next()?.ok()?.0)
    }

    fn pairs(&mut self, depth: usize) -> Option<Vec<(String, Value)>> {
        let mut pairs = Vec::new();
        loop {
            let key = match self.next()? {
                Event::MappingEnd => return Some(pairs),
                Event::Scalar(key, ..) => key.into_owned(),
                _ => return None,
            };
            self.size += key.len();
            let event = self.next()?;
            match self.value(event, depth + 1)? {
                Value::Object(merged) if key == "<<" => pairs.extend(merged),
                value => pairs.push((key, value)),
            }
        }
    }

    fn value(&mut self, event: Event<'t>, depth: usize) -> Option<Value> {
        let size_before = self.size;
        self.size += 1;
        let (value, anchor) = match event {
            _ if depth > DEEPEST => return None,
            Event::Scalar(text, style, anchor, _) => {
                self.size += text.len();
                (if style == ScalarStyle::Plain { plain(&text) } else { text.into() }, anchor)
            }
            Event::SequenceStart(anchor, _) => {
                let mut items = Vec::new();
                loop {
                    match self.next()? {
                        Event::SequenceEnd => break (items.into(), anchor),
                        event => items.push(self.value(event, depth + 1)?),
                    }
                }
            }
            Event::MappingStart(anchor, _) => (self.pairs(depth)?.into_iter().collect(), anchor),
            Event::Alias(anchor) => {
                let (value, size) = self.anchors.get(&anchor)?;
                self.size += size;
                (self.size <= self.limit && depth + depth_of(value) <= DEEPEST).then_some(())?;
                (value.clone(), 0)
            }
            _ => return None,
        };
        if anchor != 0 {
            self.anchors.insert(anchor, (value.clone(), self.size - size_before));
        }
        Some(value)
    }
}

fn depth_of(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth_of).max().unwrap_or(0),
        Value::Object(pairs) => 1 + pairs.values().map(depth_of).max().unwrap_or(0),
        _ => 0,
    }
}

fn plain(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        // A version such as 1.10 stays as it was written.
        _ => match text.parse::<Number>() {
            Ok(number) if number.to_string() == text => number.into(),
            _ => text.into(),
        },
    }
}
