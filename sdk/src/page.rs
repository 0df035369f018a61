//! How every tool names a page, and shows one.

use schemars::JsonSchema;
use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::value::RawValue;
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

    /// Where a new page is to be.
    pub fn new_place(&self) -> Result<PagePath> {
        let path =
            self.path.clone().ok_or_else(|| Error::new("invalid", "A new page needs a path."))?;
        Ok(PagePath { path, locale: self.locale.clone() })
    }

    /// Opens the page, which takes the capability `pages`.
    pub fn open(&self) -> Result<Page> {
        pages::open(&self.reference()?)
    }
}

/// All that an answer says of a page whose text follows.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PageFields {
    #[serde(flatten)]
    row: PageRow,
    version_id: String,
    created_at: String,
    /// The row has it already for a draft.
    #[serde(skip_serializing_if = "Option::is_none")]
    publish_state: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    last_edited_by: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    edited_via: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    icon: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    icon_color: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    properties: Option<Box<RawValue>>,
}

impl PageFields {
    /// Properties can be long, so they are optional.
    pub fn of(page: &Page, with_properties: bool) -> Result<Self> {
        let properties = with_properties.then(|| page.properties()).filter(|json| json != "{}");
        Ok(Self {
            row: page.row(),
            version_id: page.version_id(),
            created_at: page.created_at(),
            publish_state: (!page.is_draft()).then_some("published"),
            last_edited_by: page.last_edited_by(),
            edited_via: page.edited_via(),
            icon: page.icon(),
            icon_color: page.icon_color(),
            properties: properties.map(RawValue::from_string).transpose()?,
        })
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
