//! Puts a page's real secrets back into the scrubbed text that an agent has changed.
//!
//! A `[hidden]` is known again by its line or, failing that, by its word, which for a password is
//! the whole URL. Where that leaves a doubt, the write is refused.

use std::collections::HashMap;
use std::ops::Range;

use crate::secrets::HIDDEN;
use crate::{Code, Result, Secrets};

/// Where a `[hidden]` is, and what it stands for. A page's own stands for itself.
#[derive(Clone, Copy)]
struct Hole<'t> {
    at: usize,
    value: &'t str,
}

pub(super) fn restore(real: &str, new: &str, secrets: &Secrets) -> Result<String> {
    let found = secrets.find(real);
    if found.is_empty() {
        return Ok(new.to_owned());
    }
    let old = secrets.scrub(real);
    let mut lost = holes(&old);
    let mut shift = 0;
    for secret in found {
        let at = secret.start.wrapping_sub(shift);
        let place = lost.partition_point(|hole| hole.at < at);
        lost[place].value = &real[secret.clone()];
        shift = shift.wrapping_add(secret.len()).wrapping_sub(HIDDEN.len());
    }
    let (mut open, mut filled) = (holes(new), Vec::new());
    for ends_unit in [|letter| matches!(letter, '\n' | '\r'), char::is_whitespace] {
        let mut before = units(&old, &lost, ends_unit);
        let mut still_open = Vec::new();
        for (unit, after) in units(new, &open, ends_unit) {
            match before.get(unit).and_then(|before| values(before, &after)) {
                Some(values) => {
                    filled.extend(
                        after
                            .concat()
                            .iter()
                            .zip(values)
                            .map(|(hole, value)| Hole { value, ..*hole }),
                    );
                    before.remove(unit);
                }
                None => still_open.extend(after.concat()),
            }
        }
        lost = before.into_values().flatten().flatten().collect();
        open = still_open;
        [&mut lost, &mut open].into_iter().for_each(|holes| holes.sort_by_key(|hole| hole.at));
    }
    // `[HIDDEN]` and the like are no new value either.
    let mentions = |text: &str| text.to_ascii_lowercase().matches("hidden").count();
    if (!open.is_empty() || mentions(new) >= mentions(&old))
        && lost.iter().any(|hole| hole.value != HIDDEN)
    {
        return Err(refusal());
    }

    filled.retain(|hole| hole.value != HIDDEN);
    filled.sort_by_key(|hole| hole.at);
    let (mut text, mut from, mut placed) = (String::with_capacity(new.len()), 0, Vec::new());
    for Hole { at, value } in filled {
        text.push_str(&new[from..at]);
        placed.push(text.len()..text.len() + value.len());
        text.push_str(value);
        from = at + HIDDEN.len();
    }
    text.push_str(&new[from..]);
    let found = secrets.find(&text);
    let is_still_hidden = |range: &Range<usize>| {
        found
            .binary_search_by_key(&(range.start, range.end), |found| (found.start, found.end))
            .is_ok()
    };
    if placed.iter().all(is_still_hidden) { Ok(text) } else { Err(refusal()) }
}

pub(super) fn refusal() -> crate::Error {
    let message = "[hidden] stands for a secret, which this change would overwrite, show or move into another URL. \
                   Leave each [hidden], and the URL or word around it, exactly as it is.";
    Code::Hidden.because(message).into()
}

fn holes(text: &str) -> Vec<Hole<'static>> {
    text.match_indices(HIDDEN).map(|(at, _)| Hole { at, value: HIDDEN }).collect()
}

/// The lines or words that have holes, each with the holes of every place where it stands.
fn units<'t, 'v>(
    text: &'t str,
    mut holes: &[Hole<'v>],
    ends_unit: fn(char) -> bool,
) -> HashMap<&'t str, Vec<Vec<Hole<'v>>>> {
    let mut units = HashMap::<_, Vec<_>>::new();
    while let Some(first) = holes.first() {
        let start = text[..first.at].trim_end_matches(|letter| !ends_unit(letter)).len();
        let end = text[first.at..].find(ends_unit).map_or(text.len(), |length| first.at + length);
        let within;
        (within, holes) = holes.split_at(holes.partition_point(|hole| hole.at < end));
        units.entry(&text[start..end]).or_default().push(within.to_vec());
    }
    units
}

/// What the holes of `after` stand for, if that is certain.
fn values<'v>(before: &[Vec<Hole<'v>>], after: &[Vec<Hole>]) -> Option<Vec<&'v str>> {
    let of = |holes: &Vec<Hole<'v>>| Vec::from_iter(holes.iter().map(|hole| hole.value));
    let first = of(&before[0]);
    let is_literal = first.iter().all(|value| *value == HIDDEN);
    if before.len() == after.len() {
        return Some(before.iter().flat_map(of).collect());
    }
    ((after.len() < before.len() || is_literal) && before.iter().all(|holes| of(holes) == first))
        .then(|| first.repeat(after.len()))
}
