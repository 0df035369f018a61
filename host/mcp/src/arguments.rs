//! Checks a call's arguments against its tool's schema, after mending what clients get wrong.

use std::collections::HashMap;
use std::sync::Arc;

use jsonschema::error::ValidationErrorKind;
use jsonschema::{ValidationError, Validator};
use parking_lot::RwLock;
use serde_json::{Map, Value};
use wikicell_wiki::plugins::Tool;
use wikicell_wiki::{Code, Refusal};

use crate::error::{INTERNAL_ERROR, RpcError, quoted};

/// Compiled schemas, by their tool's name.
#[derive(Default)]
pub(crate) struct Checkers(RwLock<HashMap<String, Arc<Checker>>>);

pub(crate) struct Checker {
    schema: Value,
    validator: Validator,
}

impl Checkers {
    pub fn of(&self, tool: &Tool) -> Result<Arc<Checker>, RpcError> {
        if let Some(checker) = self.0.read().get(&tool.operation.name) {
            return Ok(checker.clone());
        }
        let mut schema = tool.input_schema.clone();
        close(&mut schema);
        let validator = jsonschema::options()
            .with_pattern_options(jsonschema::PatternOptions::regex())
            .build(&schema)
            .map_err(|error| {
                RpcError::new(INTERNAL_ERROR, format!("The tool's schema is invalid: {error}."))
            })?;
        let checker = Arc::new(Checker { schema, validator });
        self.0.write().insert(tool.operation.name.clone(), checker.clone());
        Ok(checker)
    }
}

impl Checker {
    /// The arguments as JSON, with their defaults.
    pub fn check(&self, arguments: Option<Value>) -> Result<String, Refusal> {
        let mut arguments =
            arguments.filter(|arguments| !arguments.is_null()).unwrap_or(Map::new().into());
        mend(&mut arguments, &self.schema);
        match self.validator.validate(&arguments) {
            Ok(()) => Ok(arguments.to_string()),
            Err(error) => Err(Code::Invalid.because(self.explain(&error))),
        }
    }

    fn explain(&self, error: &ValidationError) -> String {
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
                    "There is no argument {}. The arguments are: {}.",
                    within(&unexpected[0]),
                    known.join(", ")
                )
            }
            ValidationErrorKind::Required { property } => {
                format!(
                    "The argument {} is required.",
                    within(property.as_str().unwrap_or_default())
                )
            }
            _ if place.is_empty() => {
                format!("The arguments are wrong: {}.", error.masked_with("the value"))
            }
            _ => format!(
                "The argument {} is wrong: {}.",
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
