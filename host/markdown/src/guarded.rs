//! Locked and synced blocks, which only people may add, change or remove.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use crate::unseen::{self, Kind, Unseen};

static MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"<!--\s*(?:(?i:(/?)\s*lock)\s*-->|include:)").expect("a valid pattern")
});

/// Each block as it is written, markers and all. A lock that is never closed runs to the end.
pub fn guarded_blocks(source: &str) -> Vec<&str> {
    if !MARKER.is_match(source) {
        return Vec::new();
    }
    let unseen = unseen::scan(source).unseen;
    let includes = unseen.iter().filter(|each| matches!(each.kind, Kind::Include(_)));
    let ranges = locked(source, &unseen).into_iter().chain(includes.map(|each| each.range.clone()));
    ranges.map(|range| &source[range]).collect()
}

pub(crate) fn locked(source: &str, unseen: &[Unseen]) -> Vec<Range<usize>> {
    let (mut blocks, mut open) = (Vec::new(), None);
    for Unseen { range, .. } in unseen {
        let marker =
            MARKER.captures(&source[range.clone()]).filter(|found| found.get_match().start() == 0);
        match marker.and_then(|found| found.get(1)).map(|slash| slash.is_empty()) {
            Some(true) => _ = open.get_or_insert(range.start),
            Some(false) => blocks.push(open.take().unwrap_or(range.start)..range.end),
            None => {}
        }
    }
    blocks.extend(open.map(|start| start..source.len()));
    blocks
}
