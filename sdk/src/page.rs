//! How every tool names a page, and shows one.

use schemars::JsonSchema;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::pages::{self, Page};
use crate::{Error, PagePath, PageRef, PageRow, Result};

/// The arguments that name a page: `id`, or `url`, or `path` with an optional `locale`.
#[derive(Deserialize, JsonSchema)]
pub struct PageArguments {
    /// Name the page by id, url or path.
    id: Option<String>,
    url: Option<String>,
    path: Option<String>,
    locale: Option<String>,
}

impl PageArguments {
    /// Refused when the arguments name no page. Models send empty strings for what they leave out.
    pub fn reference(&self) -> Result<PageRef> {
        let given = |argument: &Option<String>| argument.clone().filter(|text| !text.is_empty());
        let path = || {
            given(&self.path)
                .map(|path| PageRef::Path(PagePath { path, locale: given(&self.locale) }))
        };
        let reference = given(&self.id)
            .map(PageRef::Id)
            .or_else(|| given(&self.url).map(PageRef::Url))
            .or_else(path);
        reference.ok_or_else(|| Error::new("invalid", "Name the page: pass id, url or path."))
    }

    /// Opens the page, which takes the capability `pages`.
    pub fn open(&self) -> Result<Page> {
        pages::open(&self.reference()?)
    }
}

/// A page in an answer: the fields that it always has, and the others unless they are empty.
impl Serialize for PageRow {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        let fields = [
            ("id", &self.id),
            ("title", &self.title),
            ("url", &self.url),
            ("locale", &self.locale),
            ("path", &self.path),
            ("updatedAt", &self.updated_at),
            ("description", &self.description),
        ];
        for (name, value) in fields.into_iter().filter(|(_, value)| !value.is_empty()) {
            map.serialize_entry(name, value)?;
        }
        if !self.tags.is_empty() {
            map.serialize_entry("tags", &self.tags)?;
        }
        if !self.extra.is_empty() {
            for (name, value) in
                serde_json::from_str::<Map<String, Value>>(&self.extra).unwrap_or_default()
            {
                map.serialize_entry(&name, &value)?;
            }
        }
        map.end()
    }
}
