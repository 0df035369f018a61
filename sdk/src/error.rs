use serde_json::{Map, Value};

use crate::Error;

impl Error {
    /// A refusal. The message should tell a model what to do next.
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), details: None }
    }

    /// Adds something that helps the next step.
    pub fn with(mut self, name: &str, value: impl Into<Value>) -> Self {
        let details =
            self.details.as_deref().and_then(|details| serde_json::from_str(details).ok());
        let mut details: Map<String, Value> = details.unwrap_or_default();
        details.insert(name.to_owned(), value.into());
        self.details = Some(Value::Object(details).to_string());
        self
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::new("plugin-failed", error.to_string())
    }
}
