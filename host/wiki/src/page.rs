//! A page's fields as the catalog keeps them: parsed, and with secrets scrubbed.

use serde_json::Value;
use wikicell_store::CurrentPage;

use crate::access::Target;
use crate::{Markup, Result, Secrets, path};

#[derive(Clone)]
pub(crate) struct Page {
    pub number: u32,
    pub id: String,
    pub locale: String,
    pub path: String,
    pub version_id: String,
    pub ordinal: i64,
    pub title: String,
    pub description: String,
    pub icon: String,
    pub icon_color: String,
    pub tags: Vec<String>,
    /// The tags before scrubbing, which rules are matched against.
    pub real_tags: Vec<String>,
    /// A JSON object.
    pub properties: String,
    /// The properties that can be filtered by: a name with each of its plain values.
    pub facets: Vec<(String, String)>,
    pub redirect: Option<String>,
    pub is_searchable: bool,
    pub is_draft: bool,
    pub is_binned: bool,
    pub password_hash: Option<String>,
    pub source_id: Option<String>,
    /// Where its file lay in the tree; empty without one.
    pub place: String,
    pub author: String,
    pub via: String,
    pub created_at: i64,
    pub updated_at: i64,
}

impl Page {
    pub fn new(current: CurrentPage, secrets: &Secrets) -> Result<Self> {
        let CurrentPage { page, version } = current;
        let real_tags: Vec<String> = serde_json::from_str(&version.tags)?;
        let properties = secrets.scrub_json(serde_json::from_str(&version.properties)?);
        let redirect = properties["redirect"].as_str().map(str::to_owned);
        Ok(Self {
            number: page.number as u32,
            id: page.id,
            locale: page.locale,
            path: page.path,
            version_id: version.id,
            ordinal: version.ordinal,
            title: secrets.scrub_string(version.title),
            description: secrets.scrub_string(version.description),
            icon: secrets.scrub_string(version.icon),
            icon_color: secrets.scrub_string(version.icon_color),
            tags: real_tags.iter().map(|tag| secrets.scrub(tag).into_owned()).collect(),
            real_tags,
            facets: facets(&properties),
            is_searchable: properties["search"] != false && properties["search"] != "false",
            properties: properties.to_string(),
            redirect,
            is_draft: version.draft != 0,
            is_binned: page.deleted_at.is_some(),
            password_hash: page.password_hash,
            source_id: page.source_id,
            place: page.place,
            author: version.author,
            via: version.via,
            created_at: page.created_at,
            updated_at: version.created_at,
        })
    }

    /// As the audit log and commands name it.
    pub fn address(&self) -> String {
        path::join(&self.locale, &self.path)
    }

    pub fn markup(&self) -> Markup {
        Markup::of_file(&self.place)
    }

    pub fn target(&self) -> Target<'_> {
        Target { locale: &self.locale, path: &self.path, tags: &self.real_tags }
    }

    /// Whether the same people may see `other`, and as much of it.
    pub fn has_readers_of(&self, other: &Self) -> bool {
        (&self.locale, &self.path, &self.real_tags, self.is_draft, self.password_hash.is_some())
            == (
                &other.locale,
                &other.path,
                &other.real_tags,
                other.is_draft,
                other.password_hash.is_some(),
            )
    }

    /// What a wikilink may call it: its last segment, its file's name, and its title.
    pub fn names(&self) -> Vec<String> {
        let mut names = vec![path::split(&self.path).1.to_owned(), path::fold(&self.title)];
        if !self.place.is_empty() {
            names.push(path::split(&path::of_file(&self.place)).1.to_owned());
        }
        names.sort();
        names.dedup();
        names
    }
}

fn facets(properties: &Value) -> Vec<(String, String)> {
    let mut facets = Vec::new();
    for (name, value) in properties.as_object().into_iter().flatten() {
        for value in value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice) {
            match value {
                Value::String(text) => facets.push((name.clone(), text.clone())),
                Value::Number(_) | Value::Bool(_) => facets.push((name.clone(), value.to_string())),
                _ => {}
            }
        }
    }
    facets.sort();
    facets.dedup();
    facets
}
