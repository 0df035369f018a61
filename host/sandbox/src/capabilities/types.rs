//! The filter, and the records that several interfaces share.

use serde_json::{Map, Value};
use wasmtime::Result;
use wasmtime::component::Resource;
use wikicell_wiki::{Door, Filter, Listing, Locator, Markup, Seen, time};

use super::{Answer, answer};
use crate::bindings::wikicell::plugin::types::{
    Host, HostFilter, PageList, PageRef, PageRow, Window,
};
use crate::state::State;

impl Host for State {}

impl State {
    /// What a builder's handle stands for, once the words that are to go into it are paid for.
    pub(super) fn paid<'w, T: 'static>(
        &mut self,
        builder: &Resource<T>,
        words: impl IntoIterator<Item = &'w String>,
    ) -> Result<&mut T> {
        self.hold(words.into_iter().map(|word| size_of::<String>() + word.len()).sum())?;
        self.handle(builder)
    }
}

impl HostFilter for State {
    fn new(&mut self) -> Result<Resource<Filter>> {
        self.enter()?;
        self.new_handle(Filter::default())
    }

    fn under(&mut self, filter: Resource<Filter>, path: String) -> Result<()> {
        self.paid(&filter, [&path]).map(|filter| filter.under(&path))
    }

    fn all_tags(&mut self, filter: Resource<Filter>, tags: Vec<String>) -> Result<()> {
        self.paid(&filter, &tags).map(|filter| filter.all_tags(&tags))
    }

    fn any_tags(&mut self, filter: Resource<Filter>, tags: Vec<String>) -> Result<()> {
        self.paid(&filter, &tags).map(|filter| filter.any_tags(&tags))
    }

    fn property(&mut self, filter: Resource<Filter>, name: String, value: String) -> Result<()> {
        self.paid(&filter, [&name, &value]).map(|filter| filter.property(&name, &value))
    }

    fn locales(&mut self, filter: Resource<Filter>, locales: Vec<String>) -> Result<()> {
        self.paid(&filter, &locales).map(|filter| filter.locales(&locales))
    }

    fn updated_since(&mut self, filter: Resource<Filter>, time: String) -> Answer<()> {
        answer(self.handle(&filter)?.updated_since(&time))
    }

    fn updated_before(&mut self, filter: Resource<Filter>, time: String) -> Answer<()> {
        answer(self.handle(&filter)?.updated_before(&time))
    }

    fn searchable_only(&mut self, filter: Resource<Filter>) -> Result<()> {
        self.handle(&filter).map(Filter::searchable_only)
    }

    fn drop(&mut self, filter: Resource<Filter>) -> Result<()> {
        Ok(self.table.delete(filter).map(drop)?)
    }
}

impl From<Window> for wikicell_wiki::Window {
    fn from(window: Window) -> Self {
        Self { offset: window.offset as usize, limit: window.limit as usize }
    }
}

pub(super) fn locator(page: &PageRef) -> Locator<'_> {
    match page {
        PageRef::Id(id) => Locator::Id(id),
        PageRef::Url(url) => Locator::Url(url),
        PageRef::Path(page) => Locator::Path { path: &page.path, locale: page.locale.as_deref() },
    }
}

pub(super) fn row(door: &Door, page: &Seen) -> PageRow {
    let mut extra = Map::new();
    extra.extend(page.is_locked().then(|| ("isLocked".to_owned(), true.into())));
    extra.extend(page.is_draft().then(|| ("publishState".to_owned(), "draft".into())));
    extra.extend(page.redirect().map(|target| ("redirect".to_owned(), target.into())));
    extra.extend(
        (page.markup() == Markup::AsciiDoc && !page.is_locked())
            .then(|| ("markup".to_owned(), "asciidoc".into())),
    );
    PageRow {
        id: page.id().to_owned(),
        title: page.title().to_owned(),
        url: door.url(page.locale(), page.path()),
        locale: page.locale().to_owned(),
        path: page.path().to_owned(),
        updated_at: time::format(page.updated_at()),
        description: page.description().to_owned(),
        tags: page.tags().to_vec(),
        extra: if extra.is_empty() { String::new() } else { Value::Object(extra).to_string() },
    }
}

pub(super) fn page_list(door: &Door, pages: Listing<Seen>) -> PageList {
    PageList { total: pages.total as u32, pages: pages.map(|page| row(door, &page)).items }
}

/// A row's `extra`: the fields that are not empty.
pub(super) fn extra<const N: usize>(fields: [(&str, String); N]) -> String {
    let extra = Map::from_iter(
        fields
            .into_iter()
            .filter(|(_, value)| !value.is_empty())
            .map(|(name, value)| (name.to_owned(), value.into())),
    );
    if extra.is_empty() { String::new() } else { Value::Object(extra).to_string() }
}
