//! What a caller is told of a guest's answer, or of its failure.

use wasmtime::Trap;
use wikicell_wiki::plugins::{Block, Outcome};
use wikicell_wiki::{Code, Refusal};

use crate::bindings;
use crate::budget::Spent;

/// Room for an image of 1 MB in Base64.
const MOST_JSON_BYTES: usize = 2 << 20;
const MOST_BLOCKS: usize = 100;
/// The kinds of MCP content block besides text, with the strings that each must have.
const BLOCK_KINDS: [(&str, &[&str]); 4] = [
    ("image", &["/data", "/mimeType"]),
    ("audio", &["/data", "/mimeType"]),
    ("resource", &["/resource/uri"]),
    ("resource_link", &["/uri", "/name"]),
];

/// `room` is in characters. An error is what the plugin did wrong.
pub(crate) fn checked(
    answer: Result<Vec<bindings::Block>, bindings::Error>,
    room: usize,
) -> Result<Outcome, String> {
    let exceeds = |texts: &[&str]| {
        texts.iter().map(|text| text.len()).sum::<usize>() > room
            && texts.iter().map(|text| text.chars().count()).sum::<usize>() > room
    };
    let too_large = || format!("answered more than the {room} characters that an answer may hold");
    let blocks = match answer {
        Ok(blocks) => blocks,
        Err(bindings::Error { code, message, details }) => {
            let is_too_large = exceeds(&[&code, &message, details.as_deref().unwrap_or_default()]);
            return if is_too_large {
                Err(too_large())
            } else {
                Ok(Outcome::Refused { code, message, details })
            };
        }
    };
    let json_bytes: usize = blocks
        .iter()
        .map(|block| if let bindings::Block::Json(json) = block { json.len() } else { 0 })
        .sum();
    if json_bytes > MOST_JSON_BYTES || blocks.len() > MOST_BLOCKS {
        return Err(too_large());
    }
    let blocks = blocks.into_iter().map(|block| match block {
        bindings::Block::Text(text) => Ok(Block::Text(text)),
        bindings::Block::Json(json) => {
            let block: serde_json::Value = serde_json::from_str(&json).unwrap_or_default();
            let has = |field: &&str| block.pointer(field).is_some_and(|value| value.is_string());
            let is_valid = BLOCK_KINDS
                .iter()
                .any(|(kind, fields)| block["type"] == *kind && fields.iter().all(has));
            if is_valid {
                Ok(Block::Json(block))
            } else {
                Err("answered a JSON block that is no image, audio, resource or resource link"
                    .to_owned())
            }
        }
    });
    let blocks: Vec<Block> = blocks.collect::<Result<_, _>>()?;
    let texts = blocks.iter().map(|block| match block {
        Block::Text(text) => text,
        Block::Json(block) => block["resource"]["text"].as_str().unwrap_or_default(),
    });
    if exceeds(&Vec::from_iter(texts)) { Err(too_large()) } else { Ok(Outcome::Answered(blocks)) }
}

pub(crate) fn cause(error: &wasmtime::Error) -> String {
    match (error.downcast_ref::<Spent>(), error.downcast_ref::<Trap>()) {
        (Some(spent), _) => spent.to_string(),
        (_, Some(Trap::StackOverflow)) => "overflowed its stack".to_owned(),
        _ => format!("crashed ({:.200})", error.root_cause().to_string()),
    }
}

/// `landed` are the writes that stand all the same.
pub(crate) fn failure(plugin: &str, cause: &str, landed: Vec<String>) -> Refusal {
    let next = if landed.is_empty() {
        "Nothing was written. Try another way"
    } else {
        "What is under `written` was done before that, and stands. Check it"
    };
    let refusal = Code::PluginFailed
        .because(format!("The plugin `{plugin}` {cause}. {next}, or tell an administrator."))
        .with("plugin", plugin);
    if landed.is_empty() { refusal } else { refusal.with("written", landed) }
}
