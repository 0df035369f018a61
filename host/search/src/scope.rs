//! The part of the index that one reader may see, and the statistics of that part alone.

use crate::Snapshot;
use crate::language::Language;
use crate::snapshot::{Passage, Size};

/// How much of a page a reader may see.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reach {
    #[default]
    Nothing = 0,
    /// The title and the description.
    Head = 2,
    Whole = 3,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Visibility {
    pub reach: Reach,
    /// Whether the page passes the search's filters. Pages that do not still count as readable.
    pub wanted: bool,
}

pub(crate) struct Scope<'a> {
    pub snapshot: &'a Snapshot,
    /// By page number, for every page of the snapshot.
    pub pages: Vec<Visibility>,
    /// The languages of wanted pages, with how many pages of each are readable.
    languages: Vec<(usize, u32)>,
    pub page_count: f32,
    pub passage_count: f32,
    pub total_length: f32,
    pub total_title_length: f32,
}

impl<'a> Scope<'a> {
    pub fn new(snapshot: &'a Snapshot, mut pages: Vec<Visibility>) -> Self {
        pages.resize(snapshot.pages.len(), Visibility::default());
        // Per language: whether any page is wanted; pages, passages, words, and words in titles.
        let mut totals = vec![(false, [0_u64; 4]); snapshot.languages.len()];
        for (page, visibility) in snapshot.pages.iter().zip(&pages) {
            if visibility.reach != Reach::Nothing && page.whole.passages > 0 {
                let size = if visibility.reach == Reach::Whole { page.whole } else { page.head };
                let (wanted, sums) = &mut totals[page.language];
                *wanted |= visibility.wanted;
                for (sum, part) in
                    sums.iter_mut().zip([1, size.passages, size.length, page.title_length])
                {
                    *sum += u64::from(part);
                }
            }
        }
        let searched = || totals.iter().enumerate().filter(|(_, (wanted, _))| *wanted);
        let sum = |at: usize| searched().map(|(_, (_, sums))| sums[at]).sum::<u64>().max(1) as f32;
        Self {
            snapshot,
            languages: searched().map(|(language, (_, sums))| (language, sums[0] as u32)).collect(),
            page_count: sum(0),
            passage_count: sum(1),
            total_length: sum(2),
            total_title_length: sum(3),
            pages,
        }
    }

    /// The languages to search, each with its number of readable pages.
    pub fn languages(&self) -> impl Iterator<Item = (&'a Language, u32)> {
        self.languages.iter().map(|(at, pages)| (&*self.snapshot.languages[*at], *pages))
    }

    /// The passage, if the reader may see it.
    #[inline]
    pub fn passage(&self, number: u32) -> Option<Passage> {
        let passage = self.snapshot.passages[number as usize];
        (passage.role as u8 <= self.pages[passage.page as usize].reach as u8).then_some(passage)
    }

    /// The size of what the reader may see of a page.
    pub fn size(&self, page: u32) -> Size {
        let sizes = &self.snapshot.pages[page as usize];
        if self.pages[page as usize].reach == Reach::Whole { sizes.whole } else { sizes.head }
    }

    /// The passages of a page that the reader may see.
    pub fn passages_of(&self, page: u32) -> std::ops::Range<u32> {
        let first = self.snapshot.pages[page as usize].first;
        first..first + self.size(page).passages
    }
}
