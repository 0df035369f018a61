//! Headings, their anchors, and finding a section by name.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use comrak::Anchorizer;
use regex::Regex;
use serde::{Deserialize, Serialize};

static EXPLICIT_ANCHOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{:?\s*#([^\s{}]+)[^{}]*\}\s*$").expect("a valid pattern"));

/// A heading and its section, which runs to the next heading of the same or a higher level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Heading {
    pub level: u8,
    pub text: String,
    pub anchor: String,
    pub start: usize,
    pub end: usize,
}

impl Heading {
    /// A heading whose end, and whose anchor unless it names one, [`complete`] fills in.
    pub(crate) fn new(level: u8, written: &str, start: usize) -> Self {
        let (text, anchor) = match EXPLICIT_ANCHOR.captures(written) {
            Some(found) => (&written[..found.get_match().start()], found[1].to_owned()),
            None => (written, String::new()),
        };
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Self { level, text, anchor, start, end: start }
    }
}

pub(crate) fn without_anchor(written: &str) -> &str {
    EXPLICIT_ANCHOR.find(written).map_or(written, |found| &written[..found.start()])
}

pub(crate) fn complete(outline: &mut [Heading], text_length: usize) {
    // Anchors that the author wrote come first, because links were written for them.
    let mut taken = HashSet::new();
    let keeps_anchor: Vec<bool> = outline
        .iter()
        .map(|heading| !heading.anchor.is_empty() && taken.insert(heading.anchor.clone()))
        .collect();
    let mut repeats = HashMap::<String, usize>::new();
    for (heading, _) in outline.iter_mut().zip(keeps_anchor).filter(|(_, keeps)| !keeps) {
        if heading.anchor.is_empty() {
            heading.anchor = slug(&heading.text);
        }
        let base = heading.anchor.clone();
        let repeat = repeats.entry(base.clone()).or_default();
        while !taken.insert(heading.anchor.clone()) {
            *repeat += 1;
            heading.anchor = format!("{base}-{repeat}");
        }
    }

    let mut next_start = [text_length; 7];
    for heading in outline.iter_mut().rev() {
        let level = usize::from(heading.level);
        heading.end = next_start[level];
        next_start[level..].fill(heading.start);
    }
}

/// GitHub's anchor for a heading with this text.
pub fn slug(text: &str) -> String {
    // A letter in front keeps the library from numbering a heading that has none.
    match &Anchorizer::new().anchorize(&format!("x{text}"))[1..] {
        "" => "section".to_owned(),
        slug => slug.to_owned(),
    }
}

#[derive(Debug, PartialEq)]
pub enum SectionError {
    Unknown,
    /// The places in the outline of the headings that have this text.
    Ambiguous(Vec<usize>),
}

/// The place in `outline` of the heading that `name` means: an anchor or a heading's text, with
/// or without its hashes, in any case.
pub fn find_section(outline: &[Heading], name: &str) -> Result<usize, SectionError> {
    let bare = name.trim().trim_start_matches('#');
    // An anchor as the outline gives it always works, even when it reads like repeated text.
    if let Some(found) = outline.iter().position(|heading| heading.anchor == bare) {
        return Ok(found);
    }
    let matching = |test: &dyn Fn(&Heading) -> bool| -> Vec<usize> {
        (0..outline.len()).filter(|&at| test(&outline[at])).collect()
    };
    let wanted = Heading::new(1, bare, 0).text.to_lowercase();
    let mut found = matching(&|heading| heading.text.to_lowercase() == wanted);
    if found.is_empty() {
        found = matching(&|heading| heading.anchor.to_lowercase() == wanted);
    }
    if found.is_empty() && wanted.contains(char::is_alphanumeric) {
        // Copied from the source, the heading still has its emphasis and backticks.
        let wanted = slug(&wanted);
        found = matching(&|heading| slug(&heading.text) == wanted);
    }
    match found[..] {
        [] => Err(SectionError::Unknown),
        [only] => Ok(only),
        _ => Err(SectionError::Ambiguous(found)),
    }
}
