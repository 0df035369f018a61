//! The part of the index that one reader may see, and the statistics of that part alone.

use std::ops::Range;

use crate::Snapshot;
use crate::language::Language;

/// How much of a page a reader may see.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reach {
    #[default]
    Nothing = 0,
    /// The title and the description.
    Head = 2,
    Whole = 3,
}

/// One reader's view of one snapshot. It takes a pass over all pages, so it is worth keeping.
pub struct Audience {
    /// Both by page number, for every page of the snapshot.
    reach: Vec<Reach>,
    lengths: Vec<u32>,
    /// By language: pages, passages, words, and words in titles.
    totals: Vec<[u64; 4]>,
    snapshot: u64,
}

impl Snapshot {
    /// `reach` is by page number.
    pub fn audience(&self, mut reach: Vec<Reach>) -> Audience {
        reach.resize(self.pages.len(), Reach::Nothing);
        let (mut lengths, mut totals) = (vec![0; reach.len()], vec![[0; 4]; self.languages.len()]);
        for ((page, reach), length) in self.pages.iter().zip(&mut reach).zip(&mut lengths) {
            if page.whole.passages == 0 {
                *reach = Reach::Nothing;
            } else if *reach != Reach::Nothing {
                let size = if *reach == Reach::Whole { page.whole } else { page.head };
                *length = size.length;
                for (sum, part) in totals[page.language].iter_mut().zip([
                    1,
                    size.passages,
                    size.length,
                    page.title_length,
                ]) {
                    *sum += u64::from(part);
                }
            }
        }
        Audience { reach, lengths, totals, snapshot: self.number }
    }
}

impl Audience {
    pub fn is_of(&self, snapshot: &Snapshot) -> bool {
        self.snapshot == snapshot.number
    }
}

pub(crate) struct Scope<'a> {
    pub snapshot: &'a Snapshot,
    pub reach: &'a [Reach],
    /// Of what the reader may see of each page.
    pub lengths: &'a [u32],
    wanted: Option<&'a [bool]>,
    /// The languages of wanted pages, with how many pages of each are readable.
    languages: Vec<(usize, u32)>,
    pub page_count: f32,
    pub passage_count: f32,
    pub total_length: f32,
    pub total_title_length: f32,
}

impl<'a> Scope<'a> {
    pub fn new(snapshot: &'a Snapshot, audience: &'a Audience, wanted: Option<&'a [bool]>) -> Self {
        assert!(audience.is_of(snapshot), "an audience of another snapshot");
        let mut is_searched =
            Vec::from_iter(audience.totals.iter().map(|sums| wanted.is_none() && sums[0] > 0));
        for ((page, reach), wanted) in
            snapshot.pages.iter().zip(&audience.reach).zip(wanted.unwrap_or_default())
        {
            if *wanted && *reach != Reach::Nothing {
                is_searched[page.language] = true;
            }
        }
        let searched =
            || audience.totals.iter().enumerate().filter(|(language, _)| is_searched[*language]);
        let sum = |at: usize| searched().map(|(_, sums)| sums[at]).sum::<u64>().max(1) as f32;
        Self {
            snapshot,
            reach: &audience.reach,
            lengths: &audience.lengths,
            wanted,
            languages: searched().map(|(language, sums)| (language, sums[0] as u32)).collect(),
            page_count: sum(0),
            passage_count: sum(1),
            total_length: sum(2),
            total_title_length: sum(3),
        }
    }

    /// The languages to search, each with its number of readable pages.
    pub fn languages(&self) -> impl Iterator<Item = (&'a Language, u32)> {
        self.languages.iter().map(|(at, pages)| (&*self.snapshot.languages[*at], *pages))
    }

    #[inline]
    pub fn is_wanted(&self, page: usize) -> bool {
        self.wanted.is_none_or(|wanted| wanted.get(page) == Some(&true))
    }

    /// The page of a passage, if the reader may see that.
    #[inline]
    pub fn page_of(&self, passage: u32) -> Option<u32> {
        let owner = self.snapshot.owners[passage as usize];
        owner.is_within(self.reach[owner.page() as usize]).then(|| owner.page())
    }

    /// The passages of a page that the reader may see.
    pub fn passages_of(&self, page: u32) -> Range<u32> {
        let sizes = &self.snapshot.pages[page as usize];
        let size = if self.reach[page as usize] == Reach::Whole { sizes.whole } else { sizes.head };
        sizes.first..sizes.first + size.passages
    }
}
