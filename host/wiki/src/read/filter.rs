//! Narrows a list or a search. A filter sees no more of a page than its actor does.

use std::ops::Bound;
use std::sync::Arc;

use super::seen::is_locked;
use super::view::View;
use crate::access::Permissions;
use crate::page::Page;
use crate::{Result, path, time};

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
        let (rights, catalog) = (self.rights(), &*self.catalog);
        let offer = |page: &'v Arc<Page>| match rights[page.number as usize] {
            Some(held) if filter.admits(page, is_locked(&self.door.actor, page, held)) => {
                visit(page, held)
            }
            _ => {}
        };
        if filter.under.is_empty() {
            return catalog.pages.iter().flatten().for_each(offer);
        }
        // `0` follows `/`, so this ends with the folder.
        let end = format!("{}0", filter.under);
        let paths = catalog
            .by_path
            .range::<str, _>((Bound::Included(&*filter.under), Bound::Excluded(&*end)));
        paths.flat_map(|(_, numbers)| catalog.numbered(Some(numbers))).for_each(offer);
    }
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
