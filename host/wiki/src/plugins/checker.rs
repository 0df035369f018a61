//! Checks a call's arguments against its tool's schema, after mending what clients get wrong.

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use serde_json::{Map, Value};

use crate::{Code, Refusal, quoted};

#[derive(Debug)]
pub(crate) struct Checker {
    schema: Value,
    validator: Validator,
    /// What a refusal calls one of the values.
    noun: &'static str,
}

impl Checker {
    /// Patterns run on an engine that does not backtrack.
    pub fn new(schema: &Value, noun: &'static str) -> Result<Self, String> {
        let mut schema = schema.clone();
        close(&mut schema);
        let options =
            jsonschema::options().with_pattern_options(jsonschema::PatternOptions::regex());
        let validator = options.build(&schema).map_err(|error| error.to_string())?;
        Ok(Self { schema, validator, noun })
    }

    /// The arguments, with their defaults.
    pub fn check(&self, arguments: Option<Value>) -> Result<Value, Refusal> {
        let mut arguments =
            arguments.filter(|arguments| !arguments.is_null()).unwrap_or(Map::new().into());
        mend(&mut arguments, &self.schema);
        match self.validator.validate(&arguments) {
            Ok(()) => Ok(arguments),
            Err(error) => Err(Code::Invalid.because(self.explain(&error))),
        }
    }

    fn explain(&self, error: &ValidationError) -> String {
        let noun = self.noun;
        let place = error.instance_path().to_string().replace('/', ".");
        let place = place.trim_start_matches('.');
        let within = |name: &str| quoted(format!("{place}.{name}").trim_start_matches('.'));
        match error.kind() {
            ValidationErrorKind::AdditionalProperties { unexpected } => {
                let parent =
                    error.schema_path().to_string().replace("/additionalProperties", "/properties");
                let known = self
                    .schema
                    .pointer(&parent)
                    .and_then(Value::as_object)
                    .into_iter()
                    .flat_map(Map::keys);
                let known: Vec<&str> = known.map(String::as_str).collect();
                format!(
                    "There is no {noun} {}. The {noun}s are: {}.",
                    within(&unexpected[0]),
                    known.join(", ")
                )
            }
            ValidationErrorKind::Required { property } => {
                format!("The {noun} {} is required.", within(property.as_str().unwrap_or_default()))
            }
            _ if place.is_empty() => {
                format!("The {noun}s are wrong: {}.", error.masked_with("the value"))
            }
            _ => format!(
                "The {noun} {} is wrong: {}.",
                quoted(place),
                error.masked_with("its value")
            ),
        }
    }
}

/// Makes undeclared arguments an error, which schemas would otherwise spend bytes on saying.
fn close(schema: &mut Value) {
    let Some(schema) = schema.as_object_mut() else { return };
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().for_each(close);
        schema.entry("additionalProperties").or_insert(false.into());
    }
    schema.get_mut("items").into_iter().for_each(close);
}

/// Clients send numbers, flags, lists and objects as strings, and `null` for what they leave out.
/// A string argument is never reinterpreted.
fn mend(value: &mut Value, schema: &Value) {
    let kind = schema["type"].as_str().unwrap_or_default();
    if let (Value::String(text), "integer" | "number" | "boolean" | "array" | "object") =
        (&*value, kind)
        && let Ok(parsed) = serde_json::from_str::<Value>(text)
        && !parsed.is_string()
    {
        *value = parsed;
    }
    match value {
        Value::Number(number) if kind == "integer" && number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|number| number.fract() == 0.0) {
                *value = (whole as i64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(|item| mend(item, &schema["items"])),
        Value::Object(members) => {
            let is_required = |name: &str| {
                schema["required"]
                    .as_array()
                    .is_some_and(|names| names.iter().any(|each| each == name))
            };
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                members.get_mut(name).into_iter().for_each(|member| mend(member, property));
                if members.get(name).is_none_or(|member| member.is_null() && !is_required(name)) {
                    match property.get("default") {
                        Some(default) => members.insert(name.clone(), default.clone()),
                        None => members.swap_remove(name),
                    };
                }
            }
        }
        _ => {}
    }
}
