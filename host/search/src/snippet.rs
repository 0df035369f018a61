//! Cuts a few words, with the matches in bold, from each hit's best passage.

use std::ops::Range;

use crate::matches::Matches;
use crate::postings::Postings;
use crate::scope::Scope;
use crate::snapshot::Role;
use crate::words::{Kind, tokenize};
use crate::{Hit, Result};

const SNIPPET_BYTES: usize = 180;
/// Roughly how many words fit.
const SNIPPET_POSITIONS: u32 = 20;
/// How many words are shown before the first match.
const LEAD_IN: u32 = 4;

/// A matched position in a passage, and which word of the query matched there.
type Mark = (u32, usize);

/// `best` has pages, each with its best section if any matched.
pub(crate) fn describe(
    best: &[(u32, Option<u32>)],
    matches: &[Matches],
    scope: &Scope,
) -> Result<Vec<Hit>> {
    // A page that matched by its head alone shows its description, or how it begins.
    let opening = |page| {
        scope
            .passages_of(page)
            .find(|number| !scope.snapshot.owners[*number as usize].is(Role::Title))
    };
    let mut passages: Vec<(u32, usize, Vec<Mark>)> = (0..)
        .zip(best)
        .filter_map(|(rank, (page, section))| {
            Some((section.or_else(|| opening(*page))?, rank, Vec::new()))
        })
        .collect();
    passages.sort_unstable();

    let mut positions = Vec::new();
    for (word, found) in
        matches.iter().enumerate().filter(|(_, found)| found.word.kind != Kind::Character)
    {
        for language in &found.languages {
            let Some(mut cursor) = language.postings.first().map(Postings::cursor) else {
                continue;
            };
            for (number, _, marks) in &mut passages {
                if language
                    .occurrences
                    .binary_search_by_key(number, |occurrence| occurrence.passage)
                    .is_ok()
                {
                    cursor.positions(*number, &mut positions)?;
                    marks.extend(positions.iter().map(|position| (*position, word)));
                }
            }
        }
    }

    let mut hits: Vec<Hit> = best
        .iter()
        .map(|(page, _)| Hit { page: *page, anchor: String::new(), snippet: String::new() })
        .collect();
    for (number, rank, mut marks) in passages {
        marks.sort_unstable();
        let (anchor, text) = scope.snapshot.stored(number)?;
        hits[rank].anchor = anchor;
        hits[rank].snippet = cut(&text, &marks[richest(&marks, matches)..], matches);
    }
    Ok(hits)
}

/// The mark from which a snippet's worth of text has the most, and the rarest, different words.
fn richest(marks: &[Mark], matches: &[Matches]) -> usize {
    let (mut best, mut seen) = ((0, 0.0), Vec::new());
    for (at, (start, _)) in marks.iter().enumerate() {
        seen.clear();
        let within =
            marks[at..].iter().take_while(|(position, _)| position - start < SNIPPET_POSITIONS);
        seen.extend(within.map(|(_, word)| *word));
        seen.sort_unstable();
        seen.dedup();
        let worth: f32 = seen.iter().map(|word| matches[*word].passage_rarity).sum();
        if worth > best.1 {
            best = (at, worth);
        }
    }
    best.0
}

/// The snippet that opens just before the first of `marks`.
fn cut(text: &str, marks: &[Mark], matches: &[Matches]) -> String {
    let first = marks.first().map_or(0, |(position, _)| position.saturating_sub(LEAD_IN));
    let mut tokens = Vec::new();
    tokenize(text, first + SNIPPET_BYTES as u32 / 2, &mut tokens);
    let tokens = &tokens[tokens.partition_point(|token| token.position < first)..];
    let start = if first == 0 { 0 } else { tokens.first().map_or(0, |token| token.range.start) };
    let limit = text.floor_char_boundary(start + SNIPPET_BYTES);
    let ends = tokens.iter().map(|token| token.range.end).filter(|end| *end <= limit);
    let end = if limit == text.len() { limit } else { ends.max().unwrap_or(limit) };

    let mut bold: Vec<Range<usize>> = Vec::new();
    for token in tokens.iter().filter(|token| token.range.end <= end) {
        let here = &marks[marks.partition_point(|(position, _)| *position < token.position)..];
        let mut words = here.iter().take_while(|(position, _)| *position == token.position);
        // Several tokens can start at one position; the query's word says which one matched.
        let is_match = words.any(|(_, word)| match (matches[*word].word, token.kind) {
            (_, Kind::End) => false,
            (word, Kind::Whole | Kind::Character) => {
                // A plain word also matches by its stem.
                let length =
                    if word.kind == Kind::Word { token.range.len() } else { word.folded.len() };
                word.folded
                    .get(..length)
                    .is_some_and(|start| start.eq_ignore_ascii_case(&text[token.range.clone()]))
            }
            (word, Kind::Gram) => {
                word.folded.chars().count() > 1 || token.range.len() <= word.folded.len()
            }
            _ => true,
        });
        match bold.last_mut() {
            _ if !is_match => {}
            Some(last) if token.range.start <= last.end + 1 => {
                last.end = last.end.max(token.range.end)
            }
            _ => bold.push(token.range.clone()),
        }
    }

    let (mut marked, mut at) = (String::with_capacity(SNIPPET_BYTES + 40), start);
    marked.push_str(if start > 0 { "…" } else { "" });
    for range in bold {
        marked.extend([&text[at..range.start], "**", &text[range.clone()], "**"]);
        at = range.end;
    }
    marked.extend([&text[at..end], if end < text.len() { "…" } else { "" }]);
    on_one_line(&marked)
}

/// A dot keeps a heading or a cell from running into what follows it.
fn on_one_line(text: &str) -> String {
    let mut words = Vec::<&str>::new();
    for paragraph in text.split("\n\n").filter(|paragraph| !paragraph.trim().is_empty()) {
        words.extend(
            words
                .last()
                .is_some_and(|last| last.ends_with(|end: char| end.is_alphanumeric() || end == '*'))
                .then_some("·"),
        );
        words.extend(paragraph.split_whitespace());
    }
    words.join(" ")
}
