//! Lists of pages, and of the tags and properties on them.

use std::cmp::Reverse;
use std::hash::Hash;

use foldhash::HashMap;

use super::{Filter, Listing, Reader, Seen, Window};

const COMMONEST_VALUES: usize = 20;

#[derive(Clone, Copy)]
pub enum Order {
    Path,
    NewestFirst,
    OldestFirst,
}

pub struct PropertyUse {
    pub name: String,
    /// How many pages have it.
    pub count: usize,
    /// The commonest values, each with its number of pages.
    pub values: Vec<(String, usize)>,
}

impl Reader<'_> {
    pub fn list(&self, filter: &Filter, order: Order, window: Window) -> Listing<Seen> {
        let mut pages = self.filtered(filter);
        let total = pages.len();
        let time = |seen: &Seen| match order {
            Order::Path => 0,
            Order::NewestFirst => -seen.updated_at(),
            Order::OldestFirst => seen.updated_at(),
        };
        let compare = |one: &Seen, other: &Seen| {
            (time(one), one.path(), one.locale()).cmp(&(time(other), other.path(), other.locale()))
        };
        let end = window.range().end;
        if end < total {
            pages.select_nth_unstable_by(end, compare);
            pages.truncate(end);
        }
        pages.sort_unstable_by(compare);
        Listing { total, ..window.of(pages) }
    }

    /// Each tag with its number of pages, the commonest first.
    pub fn tags(&self, filter: &Filter, window: Window) -> Listing<(String, usize)> {
        let pages = self.filtered(filter);
        window
            .of(commonest(pages.iter().flat_map(Seen::tags)))
            .map(|(tag, count)| (tag.clone(), count))
    }

    /// The commonest first.
    pub fn properties(&self, filter: &Filter, window: Window) -> Listing<PropertyUse> {
        let pages = self.filtered(filter);
        let (mut names, mut values) = (Vec::new(), HashMap::<&str, Vec<&str>>::default());
        for page in pages.iter().filter_map(Seen::unlocked) {
            for facets in page.facets.chunk_by(|one, next| one.0 == next.0) {
                names.push(&*facets[0].0);
                values
                    .entry(&facets[0].0)
                    .or_default()
                    .extend(facets.iter().map(|facet| &*facet.1));
            }
        }
        window.of(commonest(names)).map(|(name, count)| {
            let values = commonest(&values[name]).into_iter().take(COMMONEST_VALUES);
            let values = values.map(|(value, count)| ((*value).to_owned(), count)).collect();
            PropertyUse { name: name.to_owned(), count, values }
        })
    }

    fn filtered(&self, filter: &Filter) -> Vec<Seen> {
        self.door.view().all().filter(|seen| filter.admits(&seen.page, seen.is_locked())).collect()
    }

    pub fn sees_pages(&self) -> bool {
        self.door.view().all().next().is_some()
    }
}

fn commonest<T: Hash + Ord + Copy>(items: impl IntoIterator<Item = T>) -> Vec<(T, usize)> {
    let mut counts = HashMap::default();
    items.into_iter().for_each(|item| *counts.entry(item).or_default() += 1);
    let mut counts: Vec<(T, usize)> = counts.into_iter().collect();
    counts.sort_unstable_by_key(|(item, count)| (Reverse(*count), *item));
    counts
}
