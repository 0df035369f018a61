//! Scores pages, and picks each one's best passage.

use std::cmp::Ordering;
use std::ops::Range;

use crate::bm25::Texts;
use crate::matches::{Matches, Occurrence, by_page};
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
        for (earlier, words) in (0..).zip(&query.phrases) {
            let has_earlier = |page| board.pages[page as usize].phrases == earlier;
            board.add_phrase(earlier, &phrase::passages_with(words, &scope, has_earlier)?);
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
            board.add_pair(&pair);
        }
        leaders.sort_unstable_by(|one, other| board.order(*one, *other));

        let shown = ranked.iter().skip(window.start).take(window.len());
        let best: Vec<_> =
            shown.map(|page| (*page, board.pages[*page as usize].best_section)).collect();
        Ok(Found { total, hits: snippet::describe(&best, &matches, &scope)? })
    }
}

#[derive(Clone, Copy, Default)]
struct Score {
    /// Everything but the best section's part.
    sum: f32,
    best_section_score: f32,
    best_section: Option<u32>,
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
        for on_page in found.languages.iter().flat_map(|language| by_page(&language.occurrences)) {
            self.add(on_page, PAGE_WEIGHT * found.page_rarity, found.passage_rarity);
            let Occurrence { passage, count, .. } = on_page[0];
            let score = &mut self.pages[passage.page as usize];
            if passage.role == Role::Title {
                score.sum += TITLE_WEIGHT
                    * found.page_rarity
                    * self.titles.strength(count, passage.length.into());
            }
            // A single character of a longer word adds to a match, and does not make one.
            score.is_match |= kind != Kind::Character;
            score.wholes =
                score.wholes.saturating_add((is_lone_identifier && kind == Kind::Whole).into());
        }
    }

    fn add_pair(&mut self, pair: &pairs::Pair) {
        for on_page in by_page(&pair.occurrences) {
            self.add(on_page, PAIR_WEIGHT * pair.rarity, PAIR_WEIGHT * pair.rarity);
        }
    }

    /// Counts a phrase for the pages that hold it and the `earlier` ones.
    fn add_phrase(&mut self, earlier: u16, passages: &[u32]) {
        for number in passages {
            let passage = self.scope.snapshot.passages[*number as usize];
            let score = &mut self.pages[passage.page as usize];
            score.phrases = earlier + 1;
            // The section to read is one that has the phrase, however well another scores.
            let is_first = earlier == 0
                && score.best_section.is_none_or(|best| passages.binary_search(&best).is_err());
            if is_first && passage.role == Role::Section {
                score.best_section = Some(*number);
            }
        }
    }

    #[inline]
    fn add(&mut self, on_page: &[Occurrence], page_factor: f32, section_factor: f32) {
        let page = on_page[0].passage.page;
        let (score, mut total) = (&mut self.pages[page as usize], 0);
        for Occurrence { number, passage, count } in on_page {
            total += count;
            if passage.role == Role::Section {
                let section = &mut self.sections[*number as usize];
                *section +=
                    section_factor * self.section_texts.strength(*count, passage.length.into());
                if *section > score.best_section_score {
                    score.best_section_score = *section;
                    score.best_section =
                        if score.phrases == 0 { Some(*number) } else { score.best_section };
                }
            }
        }
        score.sum += page_factor * self.page_texts.strength(total, self.scope.size(page).length);
    }

    fn keep_best(&self, pages: &mut Vec<u32>, count: usize) {
        if pages.len() > count {
            pages.select_nth_unstable_by(count, |one, other| self.order(*one, *other));
            pages.truncate(count);
        }
        pages.sort_unstable_by(|one, other| self.order(*one, *other));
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
