//! Where each word of a query occurs, among the passages that the reader may see.

use std::ops::Range;

use crate::postings::Postings;
use crate::query::Word;
use crate::scope::Scope;
use crate::snapshot::Role;
use crate::words::Kind;
use crate::{Result, bm25, spelling};

#[derive(Clone, Copy)]
pub(crate) struct Occurrence {
    pub passage: u32,
    /// The place of its page among those in focus.
    pub focus: usize,
    pub count: u32,
}

/// A word in the pages of one language.
#[derive(Default)]
pub(crate) struct InLanguage<'a> {
    /// Of its spellings that occur. The first has its positions.
    pub postings: Vec<Postings<'a>>,
    /// In the pages in focus, in the order of their passages.
    pub occurrences: Vec<Occurrence>,
}

pub(crate) struct Matches<'a> {
    pub word: &'a Word,
    /// In the order of the scope's languages.
    pub languages: Vec<InLanguage<'a>>,
    pub page_rarity: f32,
    pub passage_rarity: f32,
}

/// How often one word occurs in each page and each title. Its room is used again for the next word.
#[derive(Default)]
pub(crate) struct Tally {
    room: Vec<(u32, u32)>,
    pages: usize,
    passages: usize,
    pub titles: Vec<(u32, u32)>,
}

impl<'a> Matches<'a> {
    /// Leaves the word's counts in `tally`.
    pub fn of(word: &'a Word, scope: &Scope<'a>, tally: &mut Tally) -> Result<Self> {
        let (mut languages, mut presumed_pages) = (Vec::new(), 0);
        tally.clear();
        for (language, page_count) in scope.languages() {
            let is_dropped = word.is_dropped_in(language);
            // Or "how", from an English question, would pass for a rare word on German pages.
            presumed_pages += if is_dropped { page_count } else { 0 };
            let terms = if is_dropped { Vec::new() } else { word.terms(language) };
            let mut postings = terms
                .iter()
                .map(|term| scope.snapshot.postings(term))
                .collect::<Result<Vec<_>>>()?;
            postings.retain(|postings| postings.len() > 0);

            languages.push(InLanguage {
                postings: tally.add(postings, scope)?,
                occurrences: Vec::new(),
            });
        }
        if presumed_pages == 0 && tally.pages == 0 && word.kind == Kind::Word && !word.is_kept {
            for (found, (language, _)) in languages.iter_mut().zip(scope.languages()) {
                let (mut most, mut trial) = (0, Tally::default());
                for term in spelling::near_terms(&word.folded, language, scope.snapshot)? {
                    trial.clear();
                    let near = trial.add(vec![scope.snapshot.postings(&term)?], scope)?;
                    if trial.passages > most {
                        (most, found.postings) = (trial.passages, near);
                    }
                }
                found.postings = tally.add(std::mem::take(&mut found.postings), scope)?;
            }
        }
        let presumed = presumed_pages as f32 / scope.page_count;
        let rarity =
            |holders, total| word.weight * bm25::rarity(holders as f32 + presumed * total, total);
        let (page_rarity, passage_rarity) =
            (rarity(tally.pages, scope.page_count), rarity(tally.passages, scope.passage_count));
        Ok(Self { word, languages, page_rarity, passage_rarity })
    }

    /// `pages` are the passages of some pages, in rising order.
    pub fn focus(&mut self, pages: &[Range<u32>]) -> Result<()> {
        for InLanguage { postings, occurrences } in &mut self.languages {
            for mut cursor in postings.iter().map(Postings::cursor) {
                for (focus, passages) in pages.iter().enumerate() {
                    cursor.within(passages, |passage, count| {
                        occurrences.push(Occurrence { passage, focus, count })
                    })?;
                }
            }
            if postings.len() > 1 {
                occurrences.sort_by_key(|occurrence| occurrence.passage);
                occurrences.dedup_by(|next, kept| {
                    kept.count += if next.passage == kept.passage { next.count } else { 0 };
                    next.passage == kept.passage
                });
            }
        }
        Ok(())
    }
}

impl Tally {
    pub fn pages(&self) -> &[(u32, u32)] {
        &self.room[..self.pages]
    }

    fn clear(&mut self) {
        (self.pages, self.passages) = (0, 0);
        self.titles.clear();
    }

    /// Counts the spellings of one language, and gives back those that the reader's pages have.
    fn add<'a>(
        &mut self,
        spellings: Vec<Postings<'a>>,
        scope: &Scope,
    ) -> Result<Vec<Postings<'a>>> {
        let (start, mut found) = (self.pages, Vec::new());
        for postings in spellings {
            let before = self.pages;
            self.count(&postings, scope)?;
            found.extend((self.pages > before).then_some(postings));
        }
        if found.len() > 1 {
            let mut pages = self.room[start..self.pages].to_vec();
            for counts in [&mut pages, &mut self.titles] {
                counts.sort_by_key(|(page, _)| *page);
                counts.dedup_by(|next, kept| {
                    kept.1 += if next.0 == kept.0 { next.1 } else { 0 };
                    next.0 == kept.0
                });
            }
            self.pages = start + pages.len();
            self.room[start..self.pages].copy_from_slice(&pages);
        }
        Ok(found)
    }

    /// This is most of a search in a large wiki. Where a page ends cannot be predicted, so nothing
    /// branches on it.
    fn count(&mut self, postings: &Postings, scope: &Scope) -> Result<()> {
        let needed = self.pages + postings.len().min(scope.reach.len());
        self.room.resize(self.room.len().max(needed), (0, 0));
        let (room, titles, owners, reach) =
            (&mut self.room[..], &mut self.titles, &scope.snapshot.owners[..], scope.reach);
        let (mut pages, mut passages, mut last) = (self.pages, self.passages, (u32::MAX, 0));
        postings.for_each(|passage, count| {
            let owner = owners[passage as usize];
            if owner.is_within(reach[owner.page() as usize]) {
                let is_same = owner.page() == last.0;
                (pages, passages) = (pages + usize::from(!is_same), passages + 1);
                last = (owner.page(), last.1 * u32::from(is_same) + count);
                room[pages - 1] = last;
                if owner.is(Role::Title) {
                    titles.push((owner.page(), count));
                }
            }
        })?;
        (self.pages, self.passages) = (pages, passages);
        Ok(())
    }
}
