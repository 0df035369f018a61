//! Ranks in two steps. One pass over the postings scores every page as a whole. The best are then
//! looked at closely, and only gain by that, so the order holds from one window of results to the next.

use std::cmp::Ordering;
use std::ops::Range;

use crate::bm25::Texts;
use crate::focus::Focus;
use crate::matches::{Matches, Tally};
use crate::query::{Query, Word};
use crate::scope::{Audience, Scope};
use crate::snapshot::Role;
use crate::words::{Kind, is_one_token};
use crate::{Result, Snapshot, literal, phrase, snippet};

/// A page's score adds up four BM25 scores: these two, its best section's and its word pairs'.
pub(crate) const PAGE_WEIGHT: f32 = 0.5;
const TITLE_WEIGHT: f32 = 0.15;
/// How many pages are looked at closely.
const LEADERS: usize = 25;
/// The highest kinds of exactness.
const AS_TITLE: u8 = u8::MAX;
const AS_CODE: u8 = AS_TITLE - 1;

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

#[derive(Clone, Copy)]
pub(crate) struct Ranked {
    pub page: u32,
    /// How exactly it holds a query that is a name. This outranks any score.
    pub exactness: u8,
    pub score: f32,
}

impl Ranked {
    pub fn order(&self, other: &Self) -> Ordering {
        other
            .exactness
            .cmp(&self.exactness)
            .then(other.score.total_cmp(&self.score))
            .then(self.page.cmp(&other.page))
    }
}

impl Snapshot {
    /// Ranks pages and describes those in `window`. `wanted` says by page number which pass the
    /// search's filters; the others still count as readable.
    pub fn search(
        &self,
        text: &str,
        audience: &Audience,
        wanted: Option<&[bool]>,
        window: Range<usize>,
    ) -> Result<Found> {
        let scope = Scope::new(self, audience, wanted);
        let query = Query::parse(text, &scope);
        let mut board = Board {
            scope: &scope,
            scores: vec![0.0; scope.reach.len()],
            exactness: vec![0; scope.reach.len()],
        };
        let mut matches = board.add_words(&query)?;
        let mut preferred = board.add_literal(text)?;
        let headed = board.add_labels(text)?;
        for (at, words) in query.phrases.iter().enumerate() {
            let passages = board.require(words)?;
            if at == 0 && preferred.is_empty() {
                preferred = passages;
            }
        }

        let (total, mut ranked) = board.best(window.end.max(LEADERS));
        let leaders = total.min(LEADERS);
        // Of those beyond the leaders, only the ones that are shown need their best section.
        let skipped = window.start.clamp(leaders, ranked.len()) - leaders;
        ranked.drain(leaders..leaders + skipped);
        let focus = Focus::new(&ranked, &mut matches, &scope)?;
        focus.reorder(&mut ranked[..leaders]);
        let name = Some(text.trim())
            .filter(|text| preferred.is_empty() && !text.contains(char::is_whitespace));
        if let Some(name) = name
            && ranked.first().is_some_and(|first| first.exactness < AS_TITLE)
            && let Some((at, passage)) = focus.first_with(name, &ranked[..leaders])?
        {
            ranked[..=at].rotate_right(1);
            preferred.push(passage);
        }
        let shown = ranked.iter().skip(window.start - skipped).take(window.len());
        // A page that is asked for by name is read from its top.
        let section = |each: &Ranked| {
            (each.exactness < AS_TITLE)
                .then(|| focus.best_section(each.page, [&headed, &preferred]))?
        };
        let best = Vec::from_iter(shown.map(|each| (each.page, section(each))));
        Ok(Found { total, hits: snippet::describe(&best, &matches, &scope)? })
    }
}

/// Both by page number. A page without a score is no hit.
struct Board<'a> {
    scope: &'a Scope<'a>,
    scores: Vec<f32>,
    exactness: Vec<u8>,
}

impl<'a> Board<'a> {
    /// Gives the matches of each word that counts, in the query's order.
    fn add_words(&mut self, query: &'a Query) -> Result<Vec<Matches<'a>>> {
        let (scope, mut tally, mut matches) = (self.scope, Tally::default(), Vec::new());
        let (pages, titles) = (
            Texts::new(scope.total_length, scope.page_count),
            Texts::new(scope.total_title_length, scope.page_count),
        );
        let (is_lone_identifier, mut is_whole_unknown) = (query.is_lone_identifier(scope), false);
        for word in query
            .words
            .iter()
            .filter(|word| scope.languages().any(|(language, _)| !word.is_dropped_in(language)))
        {
            let mut found = Matches::of(word, scope, &mut tally)?;
            is_whole_unknown =
                if word.is_outermost { tally.pages().is_empty() } else { is_whole_unknown };
            // "GroundTruth" on no page is only two words.
            if is_whole_unknown && word.kind == Kind::Part {
                (found.page_rarity, found.passage_rarity) =
                    (found.page_rarity / word.weight, found.passage_rarity / word.weight);
            }
            // A single character of a longer word adds to a match, and does not make one.
            if !word.is_repeated && word.kind != Kind::Character {
                let factor = PAGE_WEIGHT * found.page_rarity;
                for (page, count) in tally.pages() {
                    self.scores[*page as usize] +=
                        factor * pages.strength(*count, scope.lengths[*page as usize]);
                }
                for (page, count) in &tally.titles {
                    let length = scope.snapshot.pages[*page as usize].title_length;
                    self.scores[*page as usize] +=
                        TITLE_WEIGHT * found.page_rarity * titles.strength(*count, length);
                }
                for (page, _) in tally
                    .pages()
                    .iter()
                    .take_while(|_| is_lone_identifier && word.kind == Kind::Whole)
                {
                    self.exactness[*page as usize] =
                        self.exactness[*page as usize].saturating_add(1);
                }
            }
            matches.push(found);
        }
        Ok(matches)
    }

    /// Gives the passages that have the query as code.
    fn add_literal(&mut self, text: &str) -> Result<Vec<u32>> {
        // A page that has the whole name in its words has it as exactly as one that marks it as code.
        if is_one_token(text.trim()) {
            return Ok(Vec::new());
        }
        let passages =
            literal::passages_with(literal::term(text.trim().trim_matches('`')), self.scope)?;
        for page in passages.iter().filter_map(|passage| self.scope.page_of(*passage)) {
            self.scores[page as usize] += f32::EPSILON;
            self.exactness[page as usize] = AS_CODE;
        }
        Ok(passages)
    }

    /// Gives the sections that have the query as their heading.
    fn add_labels(&mut self, text: &str) -> Result<Vec<u32>> {
        let (mut headed, mut last) = (Vec::new(), None);
        // A heading of one word, such as "Pods", says little about its page.
        let is_telling = text.trim().contains(' ');
        for passage in literal::passages_with(literal::label_term(text), self.scope)? {
            let owner = self.scope.snapshot.owners[passage as usize];
            let exactness = &mut self.exactness[owner.page() as usize];
            if owner.is(Role::Title) {
                *exactness = AS_TITLE;
            } else {
                headed.push(passage);
                let is_first = last.replace(owner.page()) != Some(owner.page());
                *exactness = exactness.saturating_add(u8::from(is_telling && is_first));
            }
            self.scores[owner.page() as usize] += f32::EPSILON;
        }
        Ok(headed)
    }

    /// Drops the pages without the phrase, and gives the passages with it.
    fn require(&mut self, phrase: &[Word]) -> Result<Vec<u32>> {
        let passages =
            phrase::passages_with(phrase, self.scope, |page| self.scores[page as usize] > 0.0)?;
        let mut kept = vec![0.0; self.scores.len()];
        passages
            .iter()
            .filter_map(|passage| self.scope.page_of(*passage))
            .for_each(|page| kept[page as usize] = self.scores[page as usize]);
        self.scores = kept;
        Ok(passages)
    }

    /// How many hits there are, and the first `count`.
    fn best(&self, count: usize) -> (usize, Vec<Ranked>) {
        let (mut total, mut best, mut bar) = (0, Vec::new(), (0, 0.0));
        for (page, (score, exactness)) in self.scores.iter().zip(&self.exactness).enumerate() {
            let is_hit = (*score > 0.0) & self.scope.is_wanted(page);
            total += usize::from(is_hit);
            // Most pages are far behind, and one comparison with the last of the best says so.
            if is_hit & ((*exactness > bar.0) | (*exactness == bar.0) & (*score > bar.1)) {
                best.push(Ranked { page: page as u32, exactness: *exactness, score: *score });
                if best.len() / 2 > count {
                    let last = best.select_nth_unstable_by(count, Ranked::order).1;
                    bar = (last.exactness, last.score);
                    best.truncate(count);
                }
            }
        }
        best.sort_unstable_by(Ranked::order);
        best.truncate(count);
        (total, best)
    }
}
