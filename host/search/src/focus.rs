//! A close look at a few pages: their sections, and the word pairs in them.

use std::ops::Range;

use crate::bm25::Texts;
use crate::matches::{Matches, Occurrence};
use crate::rank::{PAGE_WEIGHT, Ranked};
use crate::scope::Scope;
use crate::snapshot::Role;
use crate::words::Kind;
use crate::{Result, literal, pairs};

/// An answer usually lies within one section, so the best counts as much as the whole page.
const SECTION_WEIGHT: f32 = 0.5;
const PAIR_WEIGHT: f32 = 0.25;
/// How many passages are read in looking for a name letter for letter.
const MOST_READ: usize = 60;

pub(crate) struct Focus<'a> {
    scope: &'a Scope<'a>,
    /// Each page's passages, in rising order.
    pages: Vec<Range<u32>>,
    /// By place in `pages`: what it gains as a whole, and the scores of its passages, each
    /// with whether it has a match of its own.
    gains: Vec<f32>,
    passages: Vec<Vec<(f32, bool)>>,
}

impl<'a> Focus<'a> {
    pub fn new(ranked: &[Ranked], matches: &mut [Matches], scope: &'a Scope<'a>) -> Result<Self> {
        let mut pages = Vec::from_iter(ranked.iter().map(|each| scope.passages_of(each.page)));
        pages.sort_unstable_by_key(|passages| passages.start);
        let passages = pages.iter().map(|passages| vec![(0.0, false); passages.len()]).collect();
        let mut focus = Self { scope, gains: vec![0.0; pages.len()], pages, passages };
        for found in matches.iter_mut() {
            found.focus(&focus.pages)?;
            // The first step has counted all but single characters for the page.
            let page_factor = if found.word.kind == Kind::Character {
                PAGE_WEIGHT * found.page_rarity
            } else {
                0.0
            };
            for language in found.languages.iter().filter(|_| !found.word.is_repeated) {
                focus.add(&language.occurrences, page_factor, found.passage_rarity);
            }
        }
        for pair in pairs::find(matches)? {
            focus.add(&pair.occurrences, PAIR_WEIGHT * pair.rarity, PAIR_WEIGHT * pair.rarity);
        }
        Ok(focus)
    }

    pub fn reorder(&self, leaders: &mut [Ranked]) {
        for leader in leaders.iter_mut() {
            let best = self
                .scored(leader.page)
                .filter(|(passage, _)| self.is_section(*passage))
                .map(|(_, score)| score);
            leader.score +=
                self.gains[self.place_of(leader.page)] + SECTION_WEIGHT * best.fold(0.0, f32::max);
        }
        leaders.sort_unstable_by(Ranked::order);
    }

    /// The section to read is one of `preferred`, the first list before the second, however well
    /// another scores.
    pub fn best_section(&self, page: u32, preferred: [&[u32]; 2]) -> Option<u32> {
        let sections = self.scored(page).filter(|(passage, _)| self.is_section(*passage));
        let worths = sections.map(|(passage, score)| {
            (preferred.map(|list| list.binary_search(&passage).is_ok()), score, passage)
        });
        let worths =
            worths.filter(|(is_preferred, score, _)| is_preferred.contains(&true) || *score > 0.0);
        worths
            .max_by(|one, other| {
                one.0.cmp(&other.0).then(one.1.total_cmp(&other.1)).then(other.2.cmp(&one.2))
            })
            .map(|(.., passage)| passage)
    }

    /// The place of the first leader that has `name` letter for letter, and the passage that does.
    pub fn first_with(&self, name: &str, leaders: &[Ranked]) -> Result<Option<(usize, u32)>> {
        let candidates = leaders.iter().enumerate().flat_map(|(at, leader)| {
            let mut passages =
                Vec::from_iter(self.scored(leader.page).filter(|(_, score)| *score > 0.0));
            passages.sort_by(|one, other| other.1.total_cmp(&one.1));
            passages.into_iter().take(MOST_READ / 10).map(move |(passage, _)| (at, passage))
        });
        for (at, passage) in candidates.take(MOST_READ) {
            if literal::is_in(passage, name, self.scope)? {
                return Ok(Some((at, passage)));
            }
        }
        Ok(None)
    }

    fn add(&mut self, occurrences: &[Occurrence], page_factor: f32, passage_factor: f32) {
        let (scope, snapshot) = (self.scope, self.scope.snapshot);
        let (pages, passages) = (
            Texts::new(scope.total_length, scope.page_count),
            Texts::new(scope.total_length, scope.passage_count),
        );
        for on_page in occurrences.chunk_by(|one, next| one.focus == next.focus) {
            let Occurrence { passage, focus, .. } = on_page[0];
            let length = scope.lengths[snapshot.owners[passage as usize].page() as usize];
            self.gains[focus] +=
                page_factor * pages.strength(on_page.iter().map(|each| each.count).sum(), length);
            // A word of the title is said once in every section, which seldom repeats its subject.
            let inherited = u32::from(snapshot.owners[passage as usize].is(Role::Title));
            let mut own = on_page.iter().peekable();
            let span = if inherited > 0 {
                self.pages[focus].clone()
            } else {
                passage..on_page[on_page.len() - 1].passage + 1
            };
            for passage in span {
                let count =
                    own.next_if(|next| next.passage == passage).map_or(0, |next| next.count);
                if count + inherited > 0 {
                    let (score, is_match) =
                        &mut self.passages[focus][(passage - self.pages[focus].start) as usize];
                    *score += passage_factor
                        * passages
                            .strength(count + inherited, snapshot.lengths[passage as usize].into());
                    *is_match |= count > 0;
                }
            }
        }
    }

    /// Only a passage with a match of its own has a score.
    fn scored(&self, page: u32) -> impl Iterator<Item = (u32, f32)> {
        let at = self.place_of(page);
        self.pages[at].clone().zip(
            self.passages[at].iter().map(|(score, is_match)| if *is_match { *score } else { 0.0 }),
        )
    }

    fn place_of(&self, page: u32) -> usize {
        let first = self.scope.passages_of(page).start;
        self.pages.partition_point(|passages| passages.start < first)
    }

    fn is_section(&self, passage: u32) -> bool {
        self.scope.snapshot.owners[passage as usize].is(Role::Section)
    }
}
