//! One committed state of the index, with the tables that ranking reads.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tantivy::schema::Value;
use tantivy::{DocAddress, InvertedIndexReader, Searcher, TantivyDocument};

use crate::index::{ANCHOR, TEXT};
use crate::language::Language;
use crate::{Reach, Result};

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Role {
    Title = 1,
    Description = 2,
    Section = 3,
    /// Above every reach, so that one comparison also drops what is deleted.
    Deleted = 4,
}

/// A passage's page and role. A search reads one for every posting, so it is kept small.
#[derive(Clone, Copy)]
pub(crate) struct Owner(u32);

impl Owner {
    pub fn page(self) -> u32 {
        self.0 >> 3
    }

    pub fn is(self, role: Role) -> bool {
        self.0 & 7 == role as u32
    }

    pub fn is_within(self, reach: Reach) -> bool {
        self.0 & 7 <= reach as u32
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Page {
    /// A place in [`Snapshot::languages`].
    pub language: usize,
    /// Its passages follow each other from here.
    pub first: u32,
    pub title_length: u32,
    pub head: Size,
    pub whole: Size,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    pub passages: u32,
    pub length: u32,
}

pub struct Snapshot {
    searcher: Searcher,
    position: i64,
    /// No other in this process has it.
    pub(crate) number: u64,
    /// Each segment's terms, with the number of its first passage.
    pub(crate) segments: Vec<(u32, Arc<InvertedIndexReader>)>,
    /// Both by passage.
    pub(crate) owners: Vec<Owner>,
    pub(crate) lengths: Vec<u16>,
    pub(crate) pages: Vec<Page>,
    pub(crate) languages: Vec<Arc<Language>>,
}

impl Snapshot {
    pub(crate) fn new(searcher: Searcher, position: i64) -> Result<Self> {
        static MADE: AtomicU64 = AtomicU64::new(0);
        let count =
            searcher.segment_readers().iter().map(|segment| segment.max_doc() as usize).sum();
        let (mut segments, mut owners, mut lengths) =
            (Vec::new(), Vec::with_capacity(count), Vec::with_capacity(count));
        let (mut pages, mut languages) = (Vec::<Page>::new(), Vec::<Arc<Language>>::new());
        for segment in searcher.segment_readers() {
            segments.push((owners.len() as u32, segment.inverted_index(TEXT)?));
            let numbers = segment.fast_fields().u64("page")?.first_or_default_col(0);
            let kinds = segment.fast_fields().u64("kind")?.first_or_default_col(0);
            let norms = segment.get_fieldnorms_reader(TEXT)?;
            for doc in 0..segment.max_doc() {
                let (number, length) = (numbers.get_val(doc) as usize, norms.fieldnorm(doc));
                let [.., first, second, role] = kinds.get_val(doc).to_be_bytes();
                let role = match role {
                    _ if segment.is_deleted(doc) => Role::Deleted,
                    1 => Role::Title,
                    2 => Role::Description,
                    _ => Role::Section,
                };
                pages.resize(pages.len().max(number + 1), Page::default());
                let page = &mut pages[number];
                if role != Role::Deleted {
                    if page.whole.passages == 0 {
                        page.first = owners.len() as u32;
                        page.language = place_of(&mut languages, [first, second]);
                    }
                    page.count(role, length);
                }
                owners.push(Owner((number as u32) << 3 | role as u32));
                lengths.push(length.try_into().unwrap_or(u16::MAX));
            }
        }
        let number = MADE.fetch_add(1, Ordering::Relaxed);
        Ok(Self { searcher, position, number, segments, owners, lengths, pages, languages })
    }

    /// The position in the change log that this is the state at.
    pub fn position(&self) -> i64 {
        self.position
    }

    /// A passage's anchor and text.
    pub(crate) fn stored(&self, passage: u32) -> Result<(String, String)> {
        let (segment, doc) = self.locate(passage);
        let stored: TantivyDocument = self.searcher.doc(DocAddress::new(segment as u32, doc))?;
        let field =
            |field| stored.get_first(field).and_then(|value| value.as_str()).unwrap_or_default();
        Ok((field(ANCHOR).to_owned(), field(TEXT).get(2..).unwrap_or_default().to_owned()))
    }

    pub(crate) fn locate(&self, passage: u32) -> (usize, u32) {
        let segment = self.segments.partition_point(|(first, _)| *first <= passage) - 1;
        (segment, passage - self.segments[segment].0)
    }
}

impl Page {
    fn count(&mut self, role: Role, length: u32) {
        self.whole = Size { passages: self.whole.passages + 1, length: self.whole.length + length };
        if role == Role::Title {
            self.title_length = length;
        }
        if role != Role::Section {
            self.head = self.whole;
        }
    }
}

fn place_of(languages: &mut Vec<Arc<Language>>, code: [u8; 2]) -> usize {
    languages.iter().position(|language| language.code == code).unwrap_or_else(|| {
        languages.push(Language::get(code));
        languages.len() - 1
    })
}
