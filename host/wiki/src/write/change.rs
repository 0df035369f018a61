//! What a writer asks for. Every way of writing applies it through [`Change::apply`].

use serde::{Deserialize, Serialize};
use serde_json::Value;
use wikicell_markdown::{ending_of, join_front_matter, split_front_matter};

use super::{MAX_PAGE_BYTES, PageFile};
use crate::page::Page;
use crate::{Code, Door, Result};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Change {
    /// Pairs of old and new text, applied in order. Each old text must occur exactly once.
    pub edits: Vec<(String, String)>,
    pub content: Option<String>,
    /// Goes at the end, after any edits.
    pub append: Option<String>,
    /// Confines the change of text to this heading and all under it.
    pub section: Option<String>,
    /// Says that replacing much of the page is meant.
    pub rewrite: bool,
    pub title: Option<String>,
    pub description: Option<String>,
    pub tags: Option<Vec<String>>,
    /// An empty value removes its property.
    pub properties: Vec<(String, Value)>,
    pub icon: Option<String>,
    pub icon_color: Option<String>,
    /// No plugin can set these three. An empty redirect or password ends one.
    pub is_draft: Option<bool>,
    pub redirect: Option<String>,
    #[serde(skip)]
    pub password: Option<String>,
}

impl Change {
    /// The file that `old` becomes; `None` when nothing changes. A new page is `None` and empty.
    pub(crate) fn apply(
        &self,
        old: &str,
        page: Option<&Page>,
        door: &Door,
    ) -> Result<Option<PageFile>> {
        let (front_matter, content) = split_front_matter(old);
        let (ending, secrets) = (ending_of(old), &door.site.shared.secrets);
        let new_content = self.apply_to_body(content, ending, page, door)?;
        let new_front_matter = self.apply_to_fields(front_matter, page, ending, secrets)?;
        if new_content.is_none() && new_front_matter == front_matter {
            return Ok(None);
        }
        let text =
            join_front_matter(&new_front_matter, new_content.as_deref().unwrap_or(content), ending);
        if text.len() > MAX_PAGE_BYTES {
            return Err(too_large());
        }
        let file = PageFile::parse(&text, page.map(Page::markup).unwrap_or_default(), secrets);
        Ok(Some(if self.is_draft.unwrap_or(page.is_some_and(|page| page.is_draft)) {
            file.into_draft(secrets)
        } else {
            file
        }))
    }
}

pub(crate) fn too_large() -> crate::Error {
    Code::TooLarge
        .because(format!(
            "A page holds at most {} MB. Split it into several.",
            MAX_PAGE_BYTES >> 20
        ))
        .into()
}
