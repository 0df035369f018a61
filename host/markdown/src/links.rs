//! Links as they are written. What they lead to is for the wiki to say.

use serde_json::{Map, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum LinkKind {
    /// A Markdown or HTML link or image.
    Url,
    /// `[[Page]]` or `![[Page]]`.
    Wiki,
    /// `<!-- include: PATH -->`.
    Include,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    pub kind: LinkKind,
    pub target: String,
    /// What follows the bar in a wikilink, which some wikis take for the target.
    pub label: Option<String>,
}

impl Link {
    pub fn new(kind: LinkKind, target: &str) -> Self {
        Self { kind, target: target.to_owned(), label: None }
    }

    pub(crate) fn wiki(target: &str, label: &str) -> Self {
        let label = (!label.is_empty() && label != target).then(|| label.to_owned());
        Self { label, ..Self::new(LinkKind::Wiki, target) }
    }
}

/// The properties that are wikilinks, as Obsidian writes them.
pub fn property_links(properties: &Map<String, Value>) -> impl Iterator<Item = Link> {
    properties
        .values()
        .flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice))
        .filter_map(|value| value.as_str()?.strip_prefix("[[")?.strip_suffix("]]"))
        .filter(|inside| !inside.contains("]]"))
        .map(|inside| {
            let (target, label) = inside.split_once('|').unwrap_or((inside, ""));
            Link::wiki(target.trim(), label.trim())
        })
}
