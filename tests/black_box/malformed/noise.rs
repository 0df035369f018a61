//! Damaged text and JSON, from a seed.

use fastrand::Rng;
use serde_json::{Value, json};

/// What some parser here treats specially, and letters whose case or form changes their length.
const PIECES: &[&str] = &[
    "\0",
    "\n",
    "\r\n",
    "\r",
    "\t",
    " ",
    "\"",
    "'",
    "\\",
    "/",
    "//",
    "..",
    "../",
    ".",
    "%",
    "%00",
    "%2f",
    "%c0%af",
    "%e2%82",
    "#",
    "?",
    "&",
    "=",
    "+",
    "-",
    "*",
    "~",
    "^",
    ":",
    ": ",
    ",",
    ";",
    "@",
    "_",
    "|",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "<",
    ">",
    "[[",
    "]]",
    "![[",
    "](",
    "[^",
    "{#",
    "{{<",
    "{%",
    "`",
    "```",
    "$",
    "# ",
    "> ",
    "- ",
    "---\n",
    "+++\n",
    ":::",
    "!!! ",
    "&a ",
    "*a",
    "<<: ",
    "!!binary ",
    "? ",
    ">-\n",
    "<!--",
    "-->",
    "<!-- lock -->",
    "<!-- /lock -->",
    "<!-- include: a -->",
    "<div",
    "&#x110000;",
    "[hidden]",
    "://u:p@",
    " OR ",
    "tag:",
    "a",
    "en",
    "home",
    ".md",
    "-1",
    "1e999",
    "4294967296",
    "99999999999999999999",
    "9999-99-99",
    "0000-01-01",
    "é",
    "e\u{301}",
    "İ",
    "ß",
    "ǅ",
    "ﬃ",
    "ﷺ",
    "日本語",
    "ก",
    "👩‍👩‍👧",
    "\u{feff}",
    "\u{202e}",
    "\u{2028}",
    "\u{a0}",
    "\u{10ffff}",
];

pub struct Noise {
    pub random: Rng,
    /// Multiplies the number of cases.
    effort: usize,
}

fn variable(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().expect(name))
}

impl Noise {
    pub fn new() -> Self {
        Self {
            random: Rng::with_seed(variable("WIKICELL_NOISE_SEED").unwrap_or(1)),
            effort: variable("WIKICELL_NOISE_EFFORT").unwrap_or(1) as usize,
        }
    }

    pub fn cases(&self, usual: usize) -> std::ops::Range<usize> {
        0..usual * self.effort
    }

    pub fn pick<'a, T>(&mut self, choices: &'a [T]) -> &'a T {
        &choices[self.random.usize(..choices.len())]
    }

    pub fn text(&mut self) -> String {
        (0..self.random.usize(..6)).map(|_| *self.pick(PIECES)).collect()
    }

    /// Inserts, cuts or repeats a little, so that most of the text still gets past the first check.
    pub fn damage(&mut self, text: &str) -> String {
        let mut text = text.to_owned();
        for _ in 0..self.random.usize(1..4) {
            let start = text.floor_char_boundary(self.random.usize(..=text.len()));
            let end = text.floor_char_boundary(start + self.random.usize(..12));
            match self.random.u8(..12) {
                0 => text.truncate(start),
                1 => text.insert_str(start, &self.pick(PIECES).repeat(self.random.usize(..700))),
                2..5 => text.replace_range(start..end, self.pick::<&str>(PIECES)),
                5 => text.replace_range(start..end, ""),
                _ => text.insert_str(start, &self.text()),
            }
        }
        text
    }

    pub fn value(&mut self) -> Value {
        match self.random.u8(..8) {
            0 => json!([self.value(), self.value()]),
            1 => json!({ self.text(): self.value() }),
            2 => (0..100).fold(Value::Null, |inner, _| json!([inner])),
            3 | 4 => self.text().into(),
            _ => self
                .pick(&[
                    json!(null),
                    json!(true),
                    json!(0),
                    json!(-1),
                    json!(0.5),
                    json!(1e300),
                    json!(u64::MAX),
                    json!(i64::MIN),
                    json!([]),
                    json!({}),
                ])
                .clone(),
        }
    }

    /// Changes one place, however deep.
    pub fn damage_json(&mut self, value: &mut Value) {
        let stops = self.random.u8(..8) == 0;
        match value {
            Value::Object(fields) if !stops && !fields.is_empty() => {
                let name = fields.keys().nth(self.random.usize(..fields.len())).unwrap().clone();
                match self.random.u8(..10) {
                    0 => _ = fields.shift_remove(&name),
                    _ => self.damage_json(&mut fields[&name]),
                }
            }
            Value::Array(items) if !stops && !items.is_empty() => {
                let place = self.random.usize(..items.len());
                self.damage_json(&mut items[place]);
            }
            Value::String(text) if !stops => *text = self.damage(text),
            _ => *value = self.value(),
        }
    }

    /// Something that fits the schema's types, so that it reaches the tool. `sample` gives a
    /// well-formed string for a field's name.
    pub fn fitting(
        &mut self,
        schema: &Value,
        name: &str,
        sample: &impl Fn(&str) -> String,
    ) -> Value {
        if let Some(choices) = schema["enum"].as_array() {
            return self.pick(choices).clone();
        }
        match schema["type"].as_str().unwrap_or_default() {
            "object" => {
                let mut object = json!({});
                for (name, field) in schema["properties"].as_object().into_iter().flatten() {
                    let is_required = schema["required"]
                        .as_array()
                        .is_some_and(|names| names.contains(&json!(name)));
                    if is_required || self.random.u8(..if name == "path" { 1 } else { 4 }) == 0 {
                        object[name] = self.fitting(field, name, sample);
                    }
                }
                object
            }
            "array" => (0..self.random.usize(1..3))
                .map(|_| self.fitting(&schema["items"], name, sample))
                .collect(),
            "string" if self.random.u8(..3) == 0 => self.damage(&sample(name)).into(),
            "string" => sample(name).into(),
            "integer" => self
                .pick(&[
                    json!(0),
                    json!(1),
                    json!(2),
                    json!(7),
                    json!(u32::MAX),
                    schema["maximum"].as_u64().unwrap_or(u64::MAX).into(),
                ])
                .clone(),
            "boolean" => self.random.bool().into(),
            _ => self.value(),
        }
    }
}
