//! Forms of settings, each field made from the setting's own kind of value.

use askama::Template;
use serde_json::Value;
use wikicell_wiki::{Admin, Right};

use crate::failure::Result;
use crate::fields::Fields;
use crate::frame::saved;
use crate::visit::Visit;

/// Each has its key, its label and its explanation.
pub(super) type Keys = &'static [(&'static str, &'static str, &'static str)];

const SITE: Keys = &[
    (
        "site.title",
        "Title",
        "Everyone sees it, also before signing in. Left empty, it is the home page's.",
    ),
    (
        "site.description",
        "Description",
        "Assistants are told it. Left empty, it is the home page's.",
    ),
    ("site.locales", "Languages", "Language tags, the primary one first."),
    ("features.browse", "Show the page tree", ""),
    ("features.backlinks", "Show what links to a page", ""),
    ("features.lastEditor", "Show who last edited a page", ""),
    ("features.comments", "Allow comments", ""),
    ("features.glossary", "Keep a glossary", ""),
    ("releases.requireApproval", "Releases need a person's approval", ""),
    ("releases.frozen", "Freeze releases", "None goes out, scheduled or not."),
];

#[derive(Template)]
#[template(path = "admin/settings.html")]
pub(super) struct SettingsForm {
    title: &'static str,
    rows: Vec<(&'static str, &'static str, &'static str, Value)>,
    may_change: bool,
}

impl SettingsForm {
    pub async fn new(admin: &Admin, title: &'static str, keys: Keys) -> Result<Self> {
        let values = admin.settings().await?;
        let rows = keys
            .iter()
            .map(|(key, label, help)| (*key, *label, *help, values[*key].clone()))
            .collect();
        Ok(Self { title, rows, may_change: admin.has(Right::Site) })
    }
}

#[derive(Template)]
#[template(source = "<h1>Site</h1>{{ self.0|safe }}", ext = "html")]
struct Site(SettingsForm);

pub(super) async fn show(visit: Visit) -> Result {
    visit.admin_screen(
        "Site",
        &Site(SettingsForm::new(&visit.viewer()?, "Names and features", SITE).await?),
    )
}

pub(super) async fn save(visit: Visit, fields: Fields) -> Result {
    let values = Vec::from_iter(fields.0.iter().map(|(key, _)| (&**key, fields.get(key))));
    visit.admin()?.set_all(&values).await?;
    saved(visit.uri.path())
}

/// As a person types it.
pub(super) fn typed(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items)
            if items.iter().all(|item| item.as_str().is_some_and(|item| !item.contains(','))) =>
        {
            Vec::from_iter(items.iter().map(typed)).join(", ")
        }
        other => other.to_string(),
    }
}
