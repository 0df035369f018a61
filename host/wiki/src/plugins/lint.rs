//! What a manifest must be like. One bad schema breaks a client's whole conversation.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::{Checker, Manifest, Operation};
use crate::{Code, Result, Settings, quoted};

const LARGEST_MANIFEST: usize = 256 << 10;
const MOST_OPERATIONS: usize = 50;
const LONGEST_NAME: usize = 40;
const LONGEST_DESCRIPTION: usize = 2048;
const LONGEST_LINE: usize = 200;
const LARGEST_SCHEMA: usize = 16 << 10;
const DEEPEST_SCHEMA: usize = 6;
const TYPES: [&str; 6] = ["string", "integer", "number", "boolean", "array", "object"];
/// Those that every client takes, and that cannot make checking slow.
const KEYWORDS: [&str; 22] = [
    "type",
    "title",
    "description",
    "default",
    "enum",
    "const",
    "examples",
    "format",
    "pattern",
    "minLength",
    "maxLength",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "items",
    "minItems",
    "maxItems",
    "properties",
    "required",
    "additionalProperties",
];

/// What a model reads and the approving person does not see.
static INVISIBLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[[\p{C}\p{Default_Ignorable_Code_Point}\p{Zl}\p{Zp}]--[\n]]")
        .expect("a valid pattern")
});
static URI_TEMPLATE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^[a-z][a-z0-9+.-]*://(?:[\w./~-]|\{\w+\})*$").expect("a valid pattern")
});

type Lint = Result<(), String>;

/// The manifest, with `prefix` on its tools' names.
pub fn lint(json: &str, prefix: &str) -> Result<Manifest> {
    let read = || {
        require(json.len() <= LARGEST_MANIFEST, || {
            format!("it has more than {} KB; shorten it", LARGEST_MANIFEST >> 10)
        })?;
        let fault = |error: serde_json::Error| {
            format!(
                "{}; see `describe` in the WIT for its fields",
                error.to_string().escape_debug()
            )
        };
        visible(&serde_json::from_str(json).map_err(fault)?)?;
        let manifest = serde_json::from_str::<Manifest>(json).map_err(fault)?.prefixed(prefix);
        check(&manifest).map(|()| manifest)
    };
    read().or_else(|fault: String| {
        Code::Invalid.refuse(format!("The plugin's manifest is refused: {fault}."))
    })
}

pub(crate) fn check_prefix(prefix: &str) -> Result<()> {
    match prefix.is_empty() || is_name(prefix, "_") {
        true => Ok(()),
        false => {
            Code::Invalid.refuse("A prefix has only the letters a-z, digits and _, such as acme_.")
        }
    }
}

fn check(manifest: &Manifest) -> Lint {
    let is_plugin_name =
        is_name(&manifest.name, "-_") && manifest.name.starts_with(char::is_alphabetic);
    require(is_plugin_name, || {
        format!(
            "name the plugin with a letter and up to {LONGEST_NAME} of a-z, 0-9, - and _, not {}",
            quoted(&manifest.name)
        )
    })?;
    require(is_name(&manifest.version.to_lowercase(), ".-+_"), || {
        "give it a short version, such as 1.0.0".to_owned()
    })?;
    require(manifest.description.chars().count() <= LONGEST_DESCRIPTION, || {
        format!("shorten its description to {LONGEST_DESCRIPTION} characters")
    })?;
    require((1..=MOST_OPERATIONS).contains(&manifest.operations().count()), || {
        format!("give it 1 to {MOST_OPERATIONS} tools and resource templates")
    })?;
    let mut names = HashSet::new();
    for operation in manifest.operations() {
        let named = |fault| format!("{}: {fault}", quoted(&operation.name));
        require(names.insert(&operation.name), || "two have this name; rename one".to_owned())
            .and_then(|()| check_operation(operation))
            .map_err(named)?;
    }
    for tool in &manifest.tools {
        let guidance = tool.guidance.as_ref().map_or(Ok(()), |guidance| line("guidance", guidance));
        guidance
            .and_then(|()| check_schema(&tool.input_schema, "inputSchema"))
            .map_err(|fault| format!("{}: {fault}", tool.operation.name))?;
    }
    for template in &manifest.resource_templates {
        let name = &template.operation.name;
        line("uriTemplate", &template.uri_template)
            .and_then(|()| line("mimeType", &template.mime_type))?;
        require(URI_TEMPLATE.is_match(&template.uri_template), || {
            format!("{name}: write its uriTemplate like notes://{{name}}")
        })?;
        // Clients read resources without asking anyone.
        require(!template.operation.declared().iter().any(|each| each.writes()), || {
            format!("{name}: a resource cannot write; make it a tool")
        })?;
    }
    manifest.config_schema.as_ref().map_or(Ok(()), |schema| check_schema(schema, "configSchema"))
}

fn check_operation(operation: &Operation) -> Lint {
    require(is_name(&operation.name, "_"), || {
        format!("a name, with any prefix, is 1 to {LONGEST_NAME} of a-z, 0-9 and _; rename it")
    })?;
    line("title", &operation.title)?;
    let length = operation.description.trim().chars().count();
    require((1..=LONGEST_DESCRIPTION).contains(&length), || {
        format!("give it a description of 1 to {LONGEST_DESCRIPTION} characters")
    })?;
    let is_known =
        operation.feature.as_ref().is_none_or(|feature| Settings::default().has_feature(feature));
    require(is_known, || {
        "its feature is none of backlinks, browse, comments and glossary; leave it out".to_owned()
    })
}

fn check_schema(schema: &Value, place: &str) -> Lint {
    require(schema["type"] == "object", || {
        format!("{place} must be a plain object: {{\"type\": \"object\", \"properties\": {{...}}}}")
    })?;
    require(schema.to_string().len() <= LARGEST_SCHEMA, || {
        format!("{place} has more than {} KB; simplify it", LARGEST_SCHEMA >> 10)
    })?;
    check_subschema(schema, place, 1)?;
    Checker::new(schema, "").map(drop).map_err(|fault| format!("{place} is no valid JSON Schema, or has a pattern with lookaround or backreferences: {fault}"))
}

fn check_subschema(schema: &Value, place: &str, depth: usize) -> Lint {
    require(depth <= DEEPEST_SCHEMA, || {
        format!("{place} is nested more than {DEEPEST_SCHEMA} deep; flatten it")
    })?;
    if let Some(keyword) = schema
        .as_object()
        .into_iter()
        .flat_map(|schema| schema.keys())
        .find(|keyword| !KEYWORDS.contains(&keyword.as_str()))
    {
        return Err(format!(
            "{place} has {}, which some clients fail on; write the schema out with only: {}",
            quoted(keyword),
            KEYWORDS.join(", ")
        ));
    }
    require(TYPES.iter().any(|kind| schema["type"] == *kind), || {
        format!("give {place} one type, of: {}", TYPES.join(", "))
    })?;
    require(schema["type"] != "array" || schema["items"].is_object(), || {
        format!("{place} is an array; give it `items`")
    })?;
    let description = schema["description"].as_str().unwrap_or_default();
    require(description.chars().count() <= LONGEST_DESCRIPTION, || {
        format!("shorten the description of {place} to {LONGEST_DESCRIPTION} characters")
    })?;
    let properties = schema["properties"]
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, inner)| (&**name, inner));
    let others = ["items", "additionalProperties"]
        .map(|name| (name, &schema[name]))
        .into_iter()
        .filter(|(_, inner)| inner.is_object());
    for (name, inner) in properties.chain(others) {
        require(is_name(&name.to_ascii_lowercase(), "_.-"), || {
            format!(
                "name the property {} of {place} with up to {LONGEST_NAME} of A-Z, a-z, 0-9, _, . and -",
                quoted(name)
            )
        })?;
        check_subschema(inner, &format!("{place}.{name}"), depth + 1)?;
    }
    Ok(())
}

fn visible(value: &Value) -> Lint {
    let text = |text: &str| match INVISIBLE.find(text) {
        Some(found) => Err(format!(
            "{} has the invisible character {}; remove it",
            quoted(text),
            found.as_str().escape_unicode()
        )),
        None => Ok(()),
    };
    match value {
        Value::String(string) => text(string),
        Value::Array(items) => items.iter().try_for_each(visible),
        Value::Object(pairs) => {
            pairs.iter().try_for_each(|(name, value)| text(name).and_then(|()| visible(value)))
        }
        _ => Ok(()),
    }
}

fn line(field: &str, text: &str) -> Lint {
    require(text.chars().count() <= LONGEST_LINE && !text.contains('\n'), || {
        format!("make its {field} one line of at most {LONGEST_LINE} characters")
    })
}

fn is_name(name: &str, punctuation: &str) -> bool {
    (1..=LONGEST_NAME).contains(&name.len())
        && name.chars().all(|letter| {
            letter.is_ascii_lowercase() || letter.is_ascii_digit() || punctuation.contains(letter)
        })
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Lint {
    if holds { Ok(()) } else { Err(fault()) }
}
