//! How every tool takes a change of a page.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{Change, Result};

/// The arguments that change a page's text and its fields.
#[derive(Deserialize, JsonSchema)]
pub struct ChangeArguments {
    /// Applied in order; each oldText must occur exactly once.
    edits: Option<Vec<Edit>>,
    /// Instead of edits: the whole new page or, with section, that section with its heading.
    content: Option<String>,
    section: Option<String>,
    /// Confirms that content is meant to replace a long page or drop most of it.
    rewrite: Option<bool>,
    title: Option<String>,
    #[serde(flatten)]
    fields: FieldArguments,
}

/// The arguments that set a page's fields, other than its title.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FieldArguments {
    description: Option<String>,
    tags: Option<Vec<String>>,
    properties: Option<Vec<Property>>,
    /// A Lucide name.
    icon: Option<String>,
    icon_color: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Edit {
    old_text: String,
    new_text: String,
}

#[derive(Deserialize, JsonSchema)]
struct Property {
    name: String,
    /// A list as JSON; empty removes it.
    value: String,
}

impl ChangeArguments {
    /// The change that they ask for.
    pub fn change(&self) -> Result<Change> {
        let (change, edits) = (self.fields.change()?, self.edits.as_deref().unwrap_or_default());
        edits.iter().for_each(|edit| change.edit(&edit.old_text, &edit.new_text));
        // Models send empty strings for what they leave out.
        self.content
            .iter()
            .filter(|text| edits.is_empty() || !text.is_empty())
            .for_each(|text| change.content(text));
        self.section.iter().filter(|name| !name.is_empty()).for_each(|name| change.section(name));
        self.title.iter().filter(|text| !text.is_empty()).for_each(|text| change.title(text));
        if self.rewrite == Some(true) {
            change.rewrite();
        }
        Ok(change)
    }
}

impl FieldArguments {
    /// The change that they ask for, which more can be added to.
    pub fn change(&self) -> Result<Change> {
        let change = Change::new();
        self.description.iter().for_each(|text| change.description(text));
        self.tags.iter().for_each(|tags| change.tags(tags));
        self.icon.iter().for_each(|name| change.icon(name));
        self.icon_color.iter().for_each(|color| change.icon_color(color));
        for Property { name, value } in self.properties.iter().flatten() {
            change.property(name, &Value::from(&**value).to_string())?;
        }
        Ok(change)
    }
}
