//! Scores pages, and picks each one's best passage.

use std::cmp::Ordering;
use std::ops::Range;

use crate::bm25::Texts;
use crate::matches::{Matches, Occurrence, per_page};
use crate::query::Query;
use crate::scope::{Scope, Visibility};
use crate::snapshot::Role;
use crate::words::Kind;
use crate::{Result, Snapshot, pairs, phrase, snippet};

/// A page's score adds up four BM25 scores, with these weights.
const PAGE_WEIGHT: f32 = 0.5;
const SECTION_WEIGHT: f32 = 0.5;
const TITLE_WEIGHT: f32 = 0.15;
const PAIR_WEIGHT: f32 = 0.25;

/// Positions are slow to read, so only this many of the best pages are searched for word pairs.
/// Pairs only add to a score, so the order stays the same from one window of results to the next.
const LEADERS: usize = 25;

#[derive(Debug, Default)]
pub struct Found {
    pub total: usize,
    pub hits: Vec<Hit>,
}

#[derive(Debug)]
pub struct Hit {
    pub page: u32,
    /// Of the best passage; empty when that has no heading.
    pub anchor: String,
    /// From the best passage, with matches between `**`.
    pub snippet: String,
}

impl Snapshot {
    /// Ranks the wanted pages and describes those in `window`. `pages` is indexed by page number.
    pub fn search(
        &self,
        query: &str,
        pages: Vec<Visibility>,
        window: Range<usize>,
    ) -> Result<Found> {
        let scope = Scope::new(self, pages);
        let query = Query::parse(query, &scope);
        let matches = Matches::of_query(&query, &scope)?;
        let mut board = Board::new(&scope);
        let is_lone_identifier = query.is_lone_identifier(&scope);
        for (at, found) in matches.iter().enumerate() {
            // Saying a word twice does not make it count twice.
            let repeats = |earlier: &Matches| {
                (&earlier.word.folded, earlier.word.kind) == (&found.word.folded, found.word.kind)
            };
            if !matches[..at].iter().any(repeats) {
                board.add_word(found, is_lone_identifier);
            }
        }
        let mut with_phrase = Vec::new();
        for (earlier, words) in (0..).zip(&query.phrases) {
            let has_earlier = |page| board.pages[page as usize].phrases == earlier;
            let passages = phrase::passages_with(words, &scope, has_earlier)?;
            passages.iter().for_each(|number| {
                board.pages[self.passages[*number as usize].page as usize].phrases = earlier + 1
            });
            if earlier == 0 {
                with_phrase = passages;
            }
        }
        let is_hit = |page: &u32| {
            let score = &board.pages[*page as usize];
            score.is_match
                && usize::from(score.phrases) == query.phrases.len()
                && scope.pages[*page as usize].wanted
        };
        let mut ranked: Vec<u32> = (0..board.pages.len() as u32).filter(is_hit).collect();
        let total = ranked.len();
        board.keep_best(&mut ranked, window.end.max(LEADERS));
        let leaders = &mut ranked[..total.min(LEADERS)];
        leaders.iter().for_each(|page| board.pages[*page as usize].is_leader = true);
        for pair in pairs::find(&matches, &scope, |page| board.pages[page as usize].is_leader)? {
            let factor = PAIR_WEIGHT * pair.rarity;
            board.add_sections(&pair.occurrences, factor, 0.0);
            board.add_pages(&per_page(&pair.occurrences), factor, |_| {});
        }
        leaders.sort_unstable_by(|one, other| board.order(*one, *other));

        let shown = ranked.iter().skip(window.start).take(window.len());
        let best: Vec<_> =
            shown.map(|page| (*page, board.best_section(*page, &with_phrase))).collect();
        Ok(Found { total, hits: snippet::describe(&best, &matches, &scope)? })
    }
}

#[derive(Clone, Copy, Default)]
struct Score {
    /// Everything but the best section's part.
    sum: f32,
    best_section_score: f32,

    /// How many of a lone identifier's wholes the page holds; this outranks any score.
    wholes: u8,
    phrases: u16,
    is_match: bool,
    is_leader: bool,
}

struct Board<'a> {
    scope: &'a Scope<'a>,
    pages: Vec<Score>,
    sections: Vec<f32>,
    page_texts: Texts,
    section_texts: Texts,
    titles: Texts,
}

impl<'a> Board<'a> {
    fn new(scope: &'a Scope<'a>) -> Self {
        Self {
            scope,
            pages: vec![Score::default(); scope.pages.len()],
            sections: vec![0.0; scope.snapshot.passages.len()],
            page_texts: Texts::new(scope.total_length, scope.page_count),
            section_texts: Texts::new(scope.total_length, scope.passage_count),
            titles: Texts::new(scope.total_title_length, scope.page_count),
        }
    }

    fn add_word(&mut self, found: &Matches, is_lone_identifier: bool) {
        let kind = found.word.kind;
        // A single character of a longer word adds to a match, and does not make one.
        let (makes_match, wholes) =
            (kind != Kind::Character, u8::from(is_lone_identifier && kind == Kind::Whole));
        for language in &found.languages {
            self.add_sections(
                &language.occurrences,
                found.passage_rarity,
                TITLE_WEIGHT * found.page_rarity,
            );
            self.add_pages(&language.pages, PAGE_WEIGHT * found.page_rarity, |score| {
                score.is_match |= makes_match;
                score.wholes = score.wholes.saturating_add(wholes);
            });
        }
    }

    fn add_sections(&mut self, occurrences: &[Occurrence], section_factor: f32, title_factor: f32) {
        let (pages, sections, section_texts) =
            (&mut self.pages[..], &mut self.sections[..], self.section_texts);
        for Occurrence { number, passage, count } in occurrences {
            let score = &mut pages[passage.page as usize];
            if passage.role == Role::Section {
                let section = &mut sections[*number as usize];
                *section += section_factor * section_texts.strength(*count, passage.length.into());
                score.best_section_score = score.best_section_score.max(*section);
            } else if passage.role == Role::Title {
                score.sum += title_factor * self.titles.strength(*count, passage.length.into());
            }
        }
    }

    fn add_pages(&mut self, pages: &[(u32, u32)], factor: f32, note: impl Fn(&mut Score)) {
        for (page, count) in pages {
            let score = &mut self.pages[*page as usize];
            score.sum += factor * self.page_texts.strength(*count, self.scope.size(*page).length);
            note(score);
        }
    }

    /// The section to read is one that has the first phrase, however well another scores.
    fn best_section(&self, page: u32, with_phrase: &[u32]) -> Option<u32> {
        let worth = |number: &u32| {
            (with_phrase.binary_search(number).is_ok(), self.sections[*number as usize])
        };
        let is_candidate = |number: &u32| {
            self.scope.snapshot.passages[*number as usize].role == Role::Section
                && worth(number) > (false, 0.0)
        };
        self.scope
            .passages_of(page)
            .rev()
            .filter(is_candidate)
            .max_by(|one, other| worth(one).partial_cmp(&worth(other)).unwrap_or(Ordering::Equal))
    }

    fn keep_best(&self, pages: &mut Vec<u32>, count: usize) {
        // Most pages are far behind, and one comparison with the last of the best says so.
        let (mut best, mut bar) = (Vec::new(), None);
        for page in pages.drain(..) {
            if bar.is_none_or(|bar| self.order(page, bar).is_lt()) {
                best.push(page);
            }
            if best.len() / 2 > count {
                bar = Some(
                    *best.select_nth_unstable_by(count, |one, other| self.order(*one, *other)).1,
                );
                best.truncate(count);
            }
        }
        best.sort_unstable_by(|one, other| self.order(*one, *other));
        best.truncate(count);
        *pages = best;
    }

    fn order(&self, one: u32, other: u32) -> Ordering {
        let (first, second) = (&self.pages[one as usize], &self.pages[other as usize]);
        let total = |score: &Score| score.sum + SECTION_WEIGHT * score.best_section_score;
        second
            .wholes
            .cmp(&first.wholes)
            .then(total(second).total_cmp(&total(first)))
            .then(one.cmp(&other))
    }
}
