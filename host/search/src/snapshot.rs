//! One committed state of the index, with the tables that ranking reads.

use std::sync::Arc;

use tantivy::postings::{Postings, SegmentPostings};
use tantivy::schema::{IndexRecordOption, Value};
use tantivy::{DocAddress, DocSet, InvertedIndexReader, Searcher, TantivyDocument, Term};

use crate::Result;
use crate::index::{ANCHOR, TEXT};
use crate::language::Language;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(crate) enum Role {
    Title = 1,
    Description = 2,
    Section = 3,
    /// Above every reach, so that one comparison also drops what is deleted.
    Deleted = 4,
}

#[derive(Clone, Copy)]
pub(crate) struct Passage {
    pub page: u32,
    pub length: u16,
    pub role: Role,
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
    /// Each segment's terms, with the number of its first passage.
    pub(crate) segments: Vec<(u32, Arc<InvertedIndexReader>)>,
    pub(crate) passages: Vec<Passage>,
    pub(crate) pages: Vec<Page>,
    pub(crate) languages: Vec<Arc<Language>>,
}

impl Snapshot {
    pub(crate) fn new(searcher: Searcher, position: i64) -> Result<Self> {
        let (mut segments, mut passages) = (Vec::new(), Vec::new());
        let (mut pages, mut languages) = (Vec::<Page>::new(), Vec::<Arc<Language>>::new());
        for segment in searcher.segment_readers() {
            segments.push((passages.len() as u32, segment.inverted_index(TEXT)?));
            let numbers = segment.fast_fields().u64("page")?.first_or_default_col(0);
            let kinds = segment.fast_fields().u64("kind")?.first_or_default_col(0);
            let lengths = segment.get_fieldnorms_reader(TEXT)?;
            for doc in 0..segment.max_doc() {
                let (number, length) = (numbers.get_val(doc) as usize, lengths.fieldnorm(doc));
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
                        page.first = passages.len() as u32;
                        page.language = place_of(&mut languages, [first, second]);
                    }
                    page.count(role, length);
                }
                let length = length.try_into().unwrap_or(u16::MAX);
                passages.push(Passage { page: number as u32, length, role });
            }
        }
        Ok(Self { searcher, position, segments, passages, pages, languages })
    }

    /// The position in the change log that this is the state at.
    pub fn position(&self) -> i64 {
        self.position
    }

    /// Calls `visit` with blocks of the passages that hold `term`, each with how often it does. It is
    /// also told how many are sure to be left.
    pub(crate) fn occurrences(
        &self,
        term: &str,
        mut visit: impl FnMut(usize, Block),
    ) -> Result<()> {
        let term = Term::from_field_text(TEXT, term);
        for (first, segment) in &self.segments {
            let block = segment.read_block_postings(&term, IndexRecordOption::WithFreqs)?;
            let Some(mut block) = block else { continue };
            let mut left = block.doc_freq() as usize;
            while block.block_len() > 0 {
                visit(
                    left,
                    Block { first: *first, postings: block.docs().iter().zip(block.freqs()) },
                );
                left -= block.block_len();
                block.advance();
            }
        }
        Ok(())
    }

    pub(crate) fn positions(&self, term: &str) -> Positions<'_> {
        Positions { snapshot: self, term: Term::from_field_text(TEXT, term), open: None }
    }

    /// A passage's anchor and text.
    pub(crate) fn stored(&self, passage: u32) -> Result<(String, String)> {
        let (segment, doc) = self.locate(passage);
        let stored: TantivyDocument = self.searcher.doc(DocAddress::new(segment as u32, doc))?;
        let field =
            |field| stored.get_first(field).and_then(|value| value.as_str()).unwrap_or_default();
        Ok((field(ANCHOR).to_owned(), field(TEXT).get(2..).unwrap_or_default().to_owned()))
    }

    fn locate(&self, passage: u32) -> (usize, u32) {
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

pub(crate) struct Block<'a> {
    first: u32,
    postings: std::iter::Zip<std::slice::Iter<'a, u32>, std::slice::Iter<'a, u32>>,
}

impl Iterator for Block<'_> {
    type Item = (u32, u32);

    fn next(&mut self) -> Option<Self::Item> {
        self.postings.next().map(|(doc, count)| (self.first + doc, *count))
    }
}

/// Reads where a term stands in passages, which must be asked for in rising order.
pub(crate) struct Positions<'a> {
    snapshot: &'a Snapshot,
    term: Term,
    open: Option<(usize, Option<SegmentPostings>)>,
}

impl Positions<'_> {
    pub fn read(&mut self, passage: u32, positions: &mut Vec<u32>) -> Result<()> {
        positions.clear();
        let (segment, doc) = self.snapshot.locate(passage);
        if self.open.as_ref().is_none_or(|(open, _)| *open != segment) {
            let terms = &self.snapshot.segments[segment].1;
            let postings =
                terms.read_postings(&self.term, IndexRecordOption::WithFreqsAndPositions)?;
            self.open = Some((segment, postings));
        }
        if let Some((_, Some(postings))) = &mut self.open
            && postings.doc() <= doc
            && postings.seek(doc) == doc
        {
            postings.positions(positions);
        }
        Ok(())
    }
}
