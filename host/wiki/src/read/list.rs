//! Lists of pages, and of the tags and properties on them.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::seen::is_locked;
use super::{Filter, Listing, Reader, Seen, View, Window};
use crate::page::Page;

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
        let (view, mut pages) = (self.door.view(), Vec::new());
        view.each_admitted(filter, |page, held| {
            let time = match order {
                Order::Path => 0,
                Order::NewestFirst => -page.updated_at,
                Order::OldestFirst => page.updated_at,
            };
            pages.push(((time, &*page.path, &*page.locale), page, held));
        });
        let (total, end) = (pages.len(), window.range().end);
        if end < total {
            pages.select_nth_unstable_by_key(end, |(key, ..)| *key);
            pages.truncate(end);
        }
        pages.sort_unstable_by_key(|(key, ..)| *key);
        Listing {
            total,
            ..window
                .of(pages)
                .map(|(_, page, held)| Seen::new(&self.door.actor, page.clone(), held))
        }
    }

    /// Each tag with its number of pages, the commonest first.
    pub fn tags(&self, filter: &Filter, window: Window) -> Listing<(String, usize)> {
        let (view, mut counts) = (self.door.view(), HashMap::default());
        each_unlocked(&view, filter, |page| {
            page.tags.iter().for_each(|tag| *counts.entry(tag).or_default() += 1)
        });
        window.of(commonest(counts, usize::MAX)).map(|(tag, count)| (tag.clone(), count))
    }

    /// The commonest first.
    pub fn properties(&self, filter: &Filter, window: Window) -> Listing<PropertyUse> {
        let (view, mut names) =
            (self.door.view(), HashMap::<&str, (usize, HashMap<&str, usize>)>::default());
        each_unlocked(&view, filter, |page| {
            for facets in page.facets.chunk_by(|one, next| one.0 == next.0) {
                let (count, values) = names.entry(&facets[0].0).or_default();
                *count += 1;
                facets.iter().for_each(|(_, value)| *values.entry(value).or_default() += 1);
            }
        });
        let counts = names.iter().map(|(name, (count, _))| (*name, *count)).collect();
        window.of(commonest(counts, usize::MAX)).map(|(name, count)| {
            let values =
                commonest(names.remove(name).unwrap_or_default().1, COMMONEST_VALUES).into_iter();
            PropertyUse {
                name: name.to_owned(),
                count,
                values: values.map(|(value, count)| (value.to_owned(), count)).collect(),
            }
        })
    }

    pub fn sees_pages(&self) -> bool {
        self.door.view().all().next().is_some()
    }
}

fn each_unlocked<'v>(view: &'v View, filter: &Filter, mut visit: impl FnMut(&'v Page)) {
    view.each_admitted(filter, |page, held| {
        if !is_locked(&view.door.actor, page, held) {
            visit(page)
        }
    });
}

fn commonest<T: Ord + Copy>(counts: HashMap<T, usize>, most: usize) -> Vec<(T, usize)> {
    let (mut counts, key) =
        (Vec::from_iter(counts), |(item, count): &(T, usize)| (Reverse(*count), *item));
    if most < counts.len() {
        counts.select_nth_unstable_by_key(most, key);
        counts.truncate(most);
    }
    counts.sort_unstable_by_key(key);
    counts
}
