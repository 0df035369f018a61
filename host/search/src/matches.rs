//! Where each word of a query occurs, among the passages that the reader may see.

use crate::query::{Query, Word};
use crate::scope::Scope;
use crate::snapshot::Passage;
use crate::words::Kind;
use crate::{Result, bm25, spelling};

#[derive(Clone, Copy)]
pub(crate) struct Occurrence {
    pub number: u32,
    pub passage: Passage,
    pub count: u32,
}

/// A word's occurrences in the pages of one language, in the order of their passages.
#[derive(Default)]
pub(crate) struct InLanguage {
    /// The term that has its positions.
    pub term: String,
    pub occurrences: Vec<Occurrence>,
    /// See [`per_page`].
    pub pages: Vec<(u32, u32)>,
}

pub(crate) struct Matches<'q> {
    pub word: &'q Word,
    /// In the order of the scope's languages.
    pub languages: Vec<InLanguage>,
    pub page_rarity: f32,
    pub passage_rarity: f32,
}

impl<'q> Matches<'q> {
    /// Those of each word that counts, in the query's order.
    pub fn of_query(query: &'q Query, scope: &Scope) -> Result<Vec<Self>> {
        let counts =
            |word: &&Word| scope.languages().any(|(language, _)| !word.is_dropped_in(language));
        query.words.iter().filter(counts).map(|word| Self::of_word(word, scope)).collect()
    }

    fn of_word(word: &'q Word, scope: &Scope) -> Result<Self> {
        let (mut languages, mut presumed_pages) = (Vec::new(), 0);
        for (language, page_count) in scope.languages() {
            let is_dropped = word.is_dropped_in(language);
            // Or "how", from an English question, would pass for a rare word on German pages.
            presumed_pages += if is_dropped { page_count } else { 0 };
            let terms = if is_dropped { Vec::new() } else { word.terms(language) };
            languages.push(InLanguage::find(terms, scope)?);
        }
        let is_unknown =
            presumed_pages == 0 && languages.iter().all(|found| found.occurrences.is_empty());
        if is_unknown && word.kind == Kind::Word && !word.is_kept {
            for (found, (language, _)) in languages.iter_mut().zip(scope.languages()) {
                for term in spelling::near_terms(&word.folded, language, scope.snapshot)? {
                    let near = InLanguage::find(vec![term], scope)?;
                    if near.occurrences.len() > found.occurrences.len() {
                        *found = near;
                    }
                }
            }
        }
        let presumed = presumed_pages as f32 / scope.page_count;
        let pages: usize = languages.iter().map(|found| found.pages.len()).sum();
        let passages: usize = languages.iter().map(|found| found.occurrences.len()).sum();
        let rarity =
            |holders, total| word.weight * bm25::rarity(holders as f32 + presumed * total, total);
        let (page_rarity, passage_rarity) =
            (rarity(pages, scope.page_count), rarity(passages, scope.passage_count));
        Ok(Self { word, languages, page_rarity, passage_rarity })
    }
}

impl InLanguage {
    fn find(terms: Vec<String>, scope: &Scope) -> Result<Self> {
        let mut found = Self::default();
        for term in terms {
            let before = found.occurrences.len();
            scope.snapshot.occurrences(&term, |left, block| {
                found.occurrences.reserve(left);
                found.occurrences.extend(block.filter_map(|(number, count)| {
                    Some(Occurrence { number, passage: scope.passage(number)?, count })
                }));
            })?;
            if before == 0 {
                found.term = term;
            } else if found.occurrences.len() > before {
                found.occurrences.sort_by_key(|occurrence| occurrence.number);
                found.occurrences.dedup_by(|next, kept| {
                    let is_same = next.number == kept.number;
                    kept.count += if is_same { next.count } else { 0 };
                    is_same
                });
            }
        }
        found.pages = per_page(&found.occurrences);
        Ok(found)
    }
}

/// Each page with its sum of counts. Where a page ends cannot be predicted, so nothing branches on it.
pub(crate) fn per_page(occurrences: &[Occurrence]) -> Vec<(u32, u32)> {
    let (mut pages, mut length, mut last) = (vec![(0, 0); occurrences.len()], 0, (u32::MAX, 0));
    for Occurrence { passage, count, .. } in occurrences {
        let is_same = passage.page == last.0;
        length += usize::from(!is_same);
        last = (passage.page, last.1 * u32::from(is_same) + count);
        pages[length - 1] = last;
    }
    pages.truncate(length);
    pages
}
