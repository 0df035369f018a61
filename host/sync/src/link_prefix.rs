//! Finds the prefix, such as `/docs/`, that a site's root links have and its files do not.

use std::collections::{BTreeMap, HashSet};

use wikicell_wiki::{Source, path};

use crate::layout::Placed;

const MOST_SEGMENTS: usize = 3;

/// The prefix without which most of `links` reach a file that they do not reach with it.
pub(crate) fn find(links: &HashSet<String>, files: &[Placed], source: &Source) -> Option<String> {
    let paths: HashSet<&str> = files.iter().map(|file| &*file.placement.path).collect();
    let exists = |rest: &str| paths.contains(&*path::of_file(&path::join(&source.mount, rest)));
    let mut votes = BTreeMap::<String, usize>::new();
    for link in links {
        let whole = path::normalise(link.split(['#', '?']).next().unwrap_or_default());
        let is_locale = |first: &str| {
            first == source.locale || source.locale_folders.iter().any(|locale| locale == first)
        };
        let link = whole
            .split_once('/')
            .filter(|(first, _)| is_locale(first))
            .map_or(&*whole, |(_, rest)| rest);
        if !exists(link) {
            for (at, _) in link
                .match_indices('/')
                .take(MOST_SEGMENTS)
                .filter(|(at, _)| exists(&link[at + 1..]))
            {
                *votes.entry(link[..at].to_owned()).or_default() += 1;
            }
        }
    }
    let best = votes.into_iter().rev().max_by_key(|(_, votes)| *votes);
    best.filter(|(_, votes)| votes * 2 > links.len()).map(|(prefix, _)| prefix)
}
