//! The tools that the MCP conformance suite expects a server to have.

use wikicell_sdk::{Answer, Error, Result, Value, json, plugin, tool};

/// One pixel, and no sound.
const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGNgAAAAAgABSK+kcQAAAABJRU5ErkJggg==";
const WAV: &str = "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAEAfAAABAAgAZGF0YQIAAACAgA==";

/// Answers text.
#[tool]
fn test_simple_text() -> Result<Answer> {
    Ok(Answer::default().text("This is a simple text response for testing.".to_owned()))
}

/// Answers an image.
#[tool]
fn test_image_content() -> Result<Answer> {
    Ok(Answer::default().image("image/png", PNG))
}

/// Answers a sound.
#[tool]
fn test_audio_content() -> Result<Answer> {
    Ok(Answer::default().block(&json!({"type": "audio", "mimeType": "audio/wav", "data": WAV})))
}

/// Answers a resource.
#[tool]
fn test_embedded_resource() -> Result<Answer> {
    Ok(Answer::default().block(&resource()))
}

/// Answers text, an image and a resource.
#[tool]
fn test_multiple_content_types() -> Result<Answer> {
    Ok(test_simple_text()?.image("image/png", PNG).block(&resource()))
}

/// Always refuses.
#[tool]
fn test_error_handling() -> Result<Answer> {
    Err(Error::new("invalid", "This tool always fails."))
}

fn resource() -> Value {
    json!({"type": "resource", "resource": {"uri": "test://embedded-resource", "mimeType": "text/plain", "text": "Embedded."}})
}

plugin!(
    "test",
    [
        test_simple_text,
        test_image_content,
        test_audio_content,
        test_embedded_resource,
        test_multiple_content_types,
        test_error_handling
    ]
);
