//! Narrows a list or a search. A filter sees no more of a page than its actor does.

use std::ops::Bound;
use std::sync::Arc;

use super::seen::is_locked;
use super::view::View;
use crate::access::Permissions;
use crate::page::Page;
use crate::{Code, Result, path, time};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Filter {
    under: String,
    all_tags: Vec<String>,
    any_tags: Vec<String>,
    properties: Vec<(String, String)>,
    locales: Vec<String>,
    since: Option<i64>,
    before: Option<i64>,
    searchable_only: bool,
}

impl Filter {
    pub fn under(&mut self, prefix: &str) {
        self.under = path::normalise(prefix);
    }

    pub fn all_tags(&mut self, tags: &[String]) {
        self.all_tags = fold_tags(tags);
    }

    pub fn any_tags(&mut self, tags: &[String]) {
        self.any_tags = fold_tags(tags);
    }

    /// The value matches in any case, and with or without a wikilink's brackets.
    pub fn property(&mut self, name: &str, value: &str) {
        self.properties.push((name.to_owned(), value.to_owned()));
    }

    pub fn locales(&mut self, locales: &[String]) {
        self.locales = locales.iter().map(|locale| path::fold_locale(locale)).collect();
    }

    pub fn updated_since(&mut self, moment: &str) -> Result<()> {
        time::parse(moment).map(|moment| self.since = Some(moment))
    }

    pub fn updated_before(&mut self, moment: &str) -> Result<()> {
        time::parse(moment).map(|moment| self.before = Some(moment))
    }

    /// Leaves out the pages that have the property `search: false`.
    pub fn searchable_only(&mut self) {
        self.searchable_only = true;
    }

    fn admits(&self, page: &Page, is_locked: bool) -> bool {
        let (tags, facets) =
            if is_locked { (&[][..], &[][..]) } else { (&page.tags[..], &page.facets[..]) };
        let has_property = |(name, value): &(String, String)| {
            facets.iter().any(|facet| same(&facet.0, name) && same(&facet.1, value))
        };
        (self.locales.is_empty() || self.locales.contains(&page.locale))
            && path::is_under(&page.path, &self.under)
            && (page.is_searchable || !self.searchable_only)
            && self.since.is_none_or(|since| page.updated_at >= since)
            && self.before.is_none_or(|before| page.updated_at < before)
            && self.all_tags.iter().all(|tag| tags.contains(tag))
            && (self.any_tags.is_empty() || self.any_tags.iter().any(|tag| tags.contains(tag)))
            && self.properties.iter().all(has_property)
    }
}

impl View<'_> {
    /// Calls `visit` with each page that the actor may see and the filter admits, in no order.
    pub fn each_admitted<'v>(
        &'v self,
        filter: &Filter,
        mut visit: impl FnMut(&'v Arc<Page>, Permissions),
    ) {
        let (rights, catalog, filter) = (self.rights(), &*self.catalog, &self.as_meant(filter));
        let offer = |page: &'v Arc<Page>| match rights[page.number as usize] {
            Some(held) if filter.admits(page, is_locked(&self.door.actor, page, held)) => {
                visit(page, held)
            }
            _ => {}
        };
        if filter.under.is_empty() {
            return catalog.pages.iter().flatten().for_each(offer);
        }
        self.under(&filter.under).for_each(offer);
    }

    /// With some that only start the same way.
    fn under<'v>(&'v self, folder: &str) -> impl Iterator<Item = &'v Arc<Page>> + use<'v> {
        // `0` follows `/`, so this ends with the folder.
        let end = format!("{folder}0");
        let paths =
            self.catalog.by_path.range::<str, _>((Bound::Included(folder), Bound::Excluded(&*end)));
        paths.flat_map(|(_, numbers)| self.catalog.numbered(Some(numbers)))
    }

    /// Agents write `zh` for `zh-cn`, and paths as they saw them in URLs and links.
    fn as_meant(&self, filter: &Filter) -> Filter {
        let (known, mut meant) = (&self.door.settings().locales, filter.clone());
        for asked in filter.locales.iter().filter(|asked| !known.contains(asked)) {
            meant
                .locales
                .extend(known.iter().filter(|locale| language(locale) == language(asked)).cloned());
        }
        let is_empty = |folder: &str| {
            !folder.is_empty()
                && !self
                    .under(folder)
                    .any(|page| path::is_under(&page.path, folder) && self.see(page).is_some())
        };
        let (first, rest) = filter.under.split_once('/').unwrap_or((&filter.under, ""));
        if known.iter().any(|locale| locale == first) && is_empty(&filter.under) {
            meant.under = rest.to_owned();
            meant.locales.extend(filter.locales.is_empty().then(|| first.to_owned()));
        }
        let linked =
            self.catalog.sources.iter().filter(|source| !source.link_prefix.is_empty()).find_map(
                |source| {
                    Some(path::join(&source.mount, path::below(&meant.under, &source.link_prefix)?))
                },
            );
        if let Some(linked) = linked.filter(|_| is_empty(&meant.under)) {
            meant.under = linked;
        }
        meant
    }

    /// For when a filter has matched nothing.
    pub fn require_known_locales(&self, filter: &Filter) -> Result<()> {
        let (known, asked) = (&self.door.settings().locales, self.as_meant(filter).locales);
        if asked.is_empty() || asked.iter().any(|locale| known.contains(locale)) {
            return Ok(());
        }
        Code::Invalid.refuse(format!("This wiki's locales are: {}.", known.join(", ")))
    }
}

fn language(locale: &str) -> Option<&str> {
    locale.split('-').next()
}

fn fold_tags(tags: &[String]) -> Vec<String> {
    let mut tags: Vec<_> = tags.iter().map(|tag| path::fold_tag(tag)).collect();
    tags.sort();
    tags.dedup();
    tags
}

fn same(one: &str, other: &str) -> bool {
    fn letters(text: &str) -> impl Iterator<Item = char> {
        text.trim()
            .trim_start_matches("[[")
            .trim_end_matches("]]")
            .chars()
            .flat_map(char::to_lowercase)
    }
    letters(one).eq(letters(other))
}
