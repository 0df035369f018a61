//! A change of a page's fields and properties, each of which rewrites one key of its front matter.

use serde_json::Value;
use wikicell_markdown::{FrontMatter, is_property_name, with_field};

use super::page_file::{LONGEST_DESCRIPTION, LONGEST_TITLE};
use super::{Change, hidden};
use crate::page::Page;
use crate::secrets::HIDDEN;
use crate::{Code, Result, Secrets, icons, path};

const MOST_ITEMS: usize = 100;
const LONGEST_NAME: usize = 100;
const LONGEST_VALUE: usize = 10_000;

impl Change {
    pub(super) fn apply_to_fields(
        &self,
        front_matter: &str,
        page: Option<&Page>,
        ending: &str,
        secrets: &Secrets,
    ) -> Result<String> {
        if self.properties.len().max(self.tags.as_ref().map_or(0, Vec::len)) > MOST_ITEMS {
            return Code::TooLarge.refuse(format!(
                "A change has at most {MOST_ITEMS} tags, and as many properties."
            ));
        }
        let old = FrontMatter::read(front_matter);
        let line = |text: &Option<String>| {
            text.as_ref()
                .map(|text| Value::from(Vec::from_iter(text.split_ascii_whitespace()).join(" ")))
        };
        let old_title = old.title.or(page.map(|page| page.title.clone()));
        let old_tags = page.map(|page| page.real_tags.clone()).unwrap_or_default();
        let spelled = |tag: String| {
            old.tags.iter().find(|written| path::fold_tag(written) == tag).cloned().unwrap_or(tag)
        };
        let fields = [
            ("title", line(&self.title), old_title.into()),
            ("description", line(&self.description), old.description.into()),
            (
                "tags",
                self.folded_tags(page).map(|tags| tags.into_iter().map(spelled).collect()),
                old_tags.into(),
            ),
            ("icon", line(&self.icon), old.icon.into()),
            ("iconColor", line(&self.icon_color), old.icon_color.into()),
            ("draft", self.is_draft.map(Value::from), old.draft.into()),
            ("redirect", line(&self.redirect), old.properties.get("redirect").cloned().into()),
        ];
        let fields = fields.into_iter().filter_map(|(key, new, old)| Some((key, new?, old, true)));
        let properties = self.properties.iter().map(|(name, value)| {
            let (name, old) = old
                .properties
                .iter()
                .find(|(key, _)| secrets.scrub(key) == name.trim())
                .map_or((name.trim(), Value::Null), |(key, old)| (key, old.clone()));
            (name, like(value, &old), old, false)
        });

        let mut text = front_matter.to_owned();
        for (key, new, old, is_field) in fields.chain(properties) {
            let shown = secrets.scrub_json(old.clone());
            if new == shown || is_empty(&new) && is_empty(&old) && key != "title" {
                continue;
            }
            if shown != old && new.to_string().contains(HIDDEN) {
                return Err(hidden::refusal());
            }
            if is_field {
                check_field(key, &new)?
            } else {
                check_property(key, &new)?
            }
            let new = if is_empty(&new) { Value::Null } else { new };
            text = with_field(&text, key, &new, ending).ok_or_else(|| {
                Code::Invalid.because(format!("The page's front matter cannot take that value of {:?} safely. Leave it out, and ask a person to set it.", secrets.scrub(key)))
            })?;
        }
        Ok(text)
    }

    /// `None` when they are not given, or are the page's own in any order.
    fn folded_tags(&self, page: Option<&Page>) -> Option<Vec<String>> {
        let mut tags = Vec::new();
        for tag in self.tags.as_ref()?.iter().map(|tag| path::fold_tag(tag)) {
            if !tag.is_empty() && !tags.contains(&tag) {
                tags.push(tag);
            }
        }
        let is_same = |page: &Page| {
            page.tags.len() == tags.len() && page.tags.iter().all(|tag| tags.contains(tag))
        };
        (!page.is_some_and(is_same)).then_some(tags)
    }
}

/// Tools take a property's value as text, so a number, flag or list stays one.
fn like(new: &Value, old: &Value) -> Value {
    let Some(text) = new.as_str().filter(|_| !old.is_string()) else { return new.clone() };
    match serde_json::from_str::<Value>(text) {
        Ok(parsed)
            if std::mem::discriminant(&parsed) == std::mem::discriminant(old)
                || old.is_null() && parsed.is_array() =>
        {
            parsed
        }
        _ if old.is_array() => {
            text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect()
        }
        _ => new.clone(),
    }
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value == "" || value.as_array().is_some_and(Vec::is_empty)
}

fn check_field(key: &str, value: &Value) -> Result<()> {
    let text = value.as_str().unwrap_or_default();
    let is_unfit =
        |text: &str, longest| text.chars().count() > longest || text.contains(char::is_control);
    let is_unfit_tag = |tag: &Value| {
        tag.as_str().is_none_or(|tag| is_unfit(tag, LONGEST_NAME) || tag.contains(','))
    };
    let fault = match key {
        "title" if text.is_empty() || is_unfit(text, LONGEST_TITLE) => {
            format!("A title is 1 to {LONGEST_TITLE} characters of plain text.")
        }
        "description" if is_unfit(text, LONGEST_DESCRIPTION) => {
            format!("A description is at most {LONGEST_DESCRIPTION} characters of plain text.")
        }
        "tags" if value.as_array().is_some_and(|tags| tags.iter().any(is_unfit_tag)) => format!(
            "A tag has no comma and at most {LONGEST_NAME} characters. Pass each as an item of its own."
        ),
        "icon" if !text.is_empty() && icons::svg(text).is_none() => format!(
            "There is no such icon. Use a Lucide name, such as {}.",
            icons::suggestions(text).join(", ")
        ),
        "iconColor" if !text.is_empty() && !icons::is_color(text) => {
            format!("iconColor is #rrggbb or one of: {}.", icons::COLORS.join(", "))
        }
        _ => return Ok(()),
    };
    Code::Invalid.refuse(fault)
}

fn check_property(name: &str, value: &Value) -> Result<()> {
    if name.len() > LONGEST_NAME || !is_property_name(name) {
        return Code::Invalid.refuse(
            "A property's name is up to three plain words, and none of title, description, tags, icon, iconColor, draft, published, taxonomies, search and redirect.",
        );
    }
    if value.to_string().len() > LONGEST_VALUE {
        return Code::TooLarge.refuse(format!(
            "A property's value has at most {LONGEST_VALUE} bytes. Put longer text in the page."
        ));
    }
    Ok(())
}
