//! Replacing text that occurs exactly once.

use std::collections::HashMap;

const GRAM: usize = 4;
/// Votes this close together count as one place, which tolerates a few missing or extra letters.
const BUCKET: usize = 32;
const LONGEST_HINT: usize = 400;

#[derive(Debug, PartialEq)]
pub enum Mismatch {
    /// With the text that comes nearest, if any does.
    None(Option<String>),
    Many(usize),
}

pub fn replace_once(text: &mut String, old: &str, new: &str) -> Result<(), Mismatch> {
    let Some(at) = text.find(old) else { return Err(Mismatch::None(nearest(text, old))) };
    // From the next letter on, because matches may overlap.
    if at < text.len() && text[text.ceil_char_boundary(at + 1)..].contains(old) {
        return Err(Mismatch::Many(text.matches(old).count().max(2)));
    }
    text.replace_range(at..at + old.len(), new);
    Ok(())
}

/// Each run of bytes that `text` shares with `wanted` votes for where `wanted` would start.
fn nearest(text: &str, wanted: &str) -> Option<String> {
    let gram =
        |bytes: &[u8]| -> [u8; GRAM] { std::array::from_fn(|at| bytes[at].to_ascii_lowercase()) };
    let offsets: HashMap<_, _> = wanted.as_bytes().windows(GRAM).map(gram).zip(0..).collect();
    let mut votes = vec![(0, 0); text.len() / BUCKET + 2];
    for (at, window) in text.as_bytes().windows(GRAM).enumerate() {
        if let Some(offset) = offsets.get(&gram(window)) {
            let start = at.saturating_sub(*offset);
            let (count, first) = &mut votes[start / BUCKET];
            (*count, *first) = (*count + 1, if *count == 0 { start } else { *first });
        }
    }
    let best = votes.windows(2).rev().max_by_key(|pair| pair[0].0 + pair[1].0)?;
    if (best[0].0 + best[1].0) * 4 <= offsets.len() {
        return None;
    }
    let start =
        text.floor_char_boundary(if best[0].0 >= best[1].0 { best[0].1 } else { best[1].1 });

    // Of a long passage, what helps is where it first differs.
    let same =
        text[start..].bytes().zip(wanted.bytes()).take_while(|(one, other)| one == other).count();
    let from =
        start + if wanted.len() > LONGEST_HINT { same.saturating_sub(LONGEST_HINT / 2) } else { 0 };
    let to = (start + wanted.len()).min(from + LONGEST_HINT);
    Some(
        text[text.floor_char_boundary(from.saturating_sub(BUCKET))
            ..text.ceil_char_boundary(to + BUCKET)]
            .to_owned(),
    )
}
