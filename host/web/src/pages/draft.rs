//! A page as the editor's form holds it.

use serde_json::{Map, Value};
use wikicell_wiki::{Change, Clash, Seen, merge, unify_endings};

use crate::fields::{Fields, list};

#[derive(Clone, Default)]
pub(crate) struct Draft {
    pub title: String,
    pub description: String,
    pub tags: String,
    pub icon: String,
    pub icon_color: String,
    /// `published` or `draft`.
    pub state: String,
    pub redirect: String,
    /// Lines of `name: value`, the value being JSON unless it is one line of text.
    pub properties: String,
    /// With LF alone, whatever the page or the browser has.
    pub content: String,
}

impl Draft {
    pub fn of_page(page: &Seen, content: &str) -> Self {
        let mut properties: Map<String, Value> =
            serde_json::from_str(page.properties()).unwrap_or_default();
        properties.shift_remove("redirect");
        let line = |(name, value): (&String, &Value)| match value
            .as_str()
            .filter(|text| !text.contains(['\n', '\r']))
        {
            Some(text) => format!("{name}: {text}\n"),
            None => format!("{name}: {value}\n"),
        };
        Self {
            title: page.title().to_owned(),
            description: page.description().to_owned(),
            tags: page.tags().join(", "),
            icon: page.icon().0.to_owned(),
            icon_color: page.icon().1.to_owned(),
            state: if page.is_draft() { "draft" } else { "published" }.to_owned(),
            redirect: page.redirect().unwrap_or_default().to_owned(),
            properties: properties.iter().map(line).collect(),
            // As a browser would send it back.
            content: unify_endings(content).replace('\0', "\u{fffd}"),
        }
    }

    pub fn of_form(fields: &Fields) -> Self {
        let get = |name| unify_endings(fields.get(name)).into_owned();
        Self {
            title: get("title"),
            description: get("description"),
            tags: get("tags"),
            icon: get("icon"),
            icon_color: get("iconColor"),
            state: get("state"),
            redirect: get("redirect"),
            properties: get("properties"),
            content: get("content"),
        }
    }

    pub fn fields(&self) -> [(&'static str, &str); 8] {
        [
            ("Title", &self.title),
            ("Description", &self.description),
            ("Tags", &self.tags),
            ("Icon", &self.icon),
            ("Icon colour", &self.icon_color),
            ("State", &self.state),
            ("Redirect", &self.redirect),
            ("Properties", &self.properties),
        ]
    }

    /// Only what the person has touched. `source` is the text that `base` was made of.
    pub fn change_from(&self, base: &Self, source: &str) -> Change {
        let changed =
            |field: fn(&Self) -> &String| (field(self) != field(base)).then(|| field(self).clone());
        let (old, new) = (base.property_pairs(), self.property_pairs());
        let removed = old
            .iter()
            .filter(|(name, _)| new.iter().all(|(other, _)| other != name))
            .map(|(name, _)| (*name, ""));
        let set = new.iter().filter(|pair| !old.contains(pair)).copied();
        let has_nul = source.contains('\0') && !source.contains('\u{fffd}');
        Change {
            content: changed(|draft| &draft.content)
                .map(|content| if has_nul { content.replace('\u{fffd}', "\0") } else { content }),
            title: changed(|draft| &draft.title),
            description: changed(|draft| &draft.description),
            tags: changed(|draft| &draft.tags).map(|tags| list(&tags)),
            icon: changed(|draft| &draft.icon),
            icon_color: changed(|draft| &draft.icon_color),
            is_draft: changed(|draft| &draft.state)
                .filter(|state| !state.is_empty())
                .map(|state| state == "draft"),
            redirect: changed(|draft| &draft.redirect),
            properties: removed
                .chain(set)
                .map(|(name, value)| (name.to_owned(), value.into()))
                .collect(),
            ..Change::default()
        }
    }

    /// The person's changes on top of someone else's. Where they clash, the person's stay.
    pub fn rebased(&self, base: &Self, current: &Self) -> Self {
        let merged = |field: fn(&Self) -> &String| {
            merge(field(base), field(self), field(current), Clash::Ours).text
        };
        Self {
            title: merged(|draft| &draft.title),
            description: merged(|draft| &draft.description),
            tags: merged(|draft| &draft.tags),
            icon: merged(|draft| &draft.icon),
            icon_color: merged(|draft| &draft.icon_color),
            state: merged(|draft| &draft.state),
            redirect: merged(|draft| &draft.redirect),
            properties: merged(|draft| &draft.properties),
            content: merged(|draft| &draft.content),
        }
    }

    fn property_pairs(&self) -> Vec<(&str, &str)> {
        let lines = self.properties.lines().filter(|line| !line.trim().is_empty());
        lines
            .map(|line| line.split_once(':').unwrap_or((line, "")))
            .map(|(name, value)| (name.trim(), value.trim()))
            .collect()
    }
}
