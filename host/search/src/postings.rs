//! Where one term occurs.

use std::ops::Range;

use tantivy::postings::{Postings as _, SegmentPostings, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocSet, Term};

use crate::index::TEXT;
use crate::{Result, Snapshot};

pub(crate) struct Postings<'a> {
    snapshot: &'a Snapshot,
    /// By segment.
    places: Vec<Option<TermInfo>>,
}

impl Snapshot {
    pub(crate) fn postings(&self, term: &str) -> Result<Postings<'_>> {
        let term = Term::from_field_text(TEXT, term);
        let places = self.segments.iter().map(|(_, segment)| segment.get_term_info(&term));
        Ok(Postings { snapshot: self, places: places.collect::<Result<_, _>>()? })
    }
}

impl Postings<'_> {
    /// How many passages have it, whoever may read them. No score may depend on that.
    pub fn len(&self) -> usize {
        self.places.iter().flatten().map(|place| place.doc_freq as usize).sum()
    }

    /// Calls `visit` with every passage that has it, in rising order, and how often it does.
    #[inline]
    pub fn for_each(&self, mut visit: impl FnMut(u32, u32)) -> Result<()> {
        for ((first, segment), place) in self.snapshot.segments.iter().zip(&self.places) {
            let Some(place) = place else { continue };
            let mut block =
                segment.read_block_postings_from_terminfo(place, IndexRecordOption::WithFreqs)?;
            while block.block_len() > 0 {
                block
                    .docs()
                    .iter()
                    .zip(block.freqs())
                    .for_each(|(doc, count)| visit(first + doc, *count));
                block.advance();
            }
        }
        Ok(())
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { postings: self, open: None }
    }
}

/// Looks into single passages, which must be asked for in rising order.
pub(crate) struct Cursor<'a> {
    postings: &'a Postings<'a>,
    open: Option<(usize, SegmentPostings)>,
}

impl Cursor<'_> {
    /// As [`Postings::for_each`], within one page's passages.
    pub fn within(&mut self, passages: &Range<u32>, mut visit: impl FnMut(u32, u32)) -> Result<()> {
        if let Some((postings, doc)) = self.seek(passages.start)? {
            while postings.doc() - doc < passages.len() as u32 {
                visit(passages.start + (postings.doc() - doc), postings.term_freq());
                postings.advance();
            }
        }
        Ok(())
    }

    pub fn positions(&mut self, passage: u32, positions: &mut Vec<u32>) -> Result<()> {
        positions.clear();
        if let Some((postings, doc)) = self.seek(passage)?
            && postings.doc() == doc
        {
            postings.positions(positions);
        }
        Ok(())
    }

    /// To the passage or the next that has the term. Also gives the passage's number in its segment.
    fn seek(&mut self, passage: u32) -> Result<Option<(&mut SegmentPostings, u32)>> {
        let snapshot = self.postings.snapshot;
        let (segment, doc) = snapshot.locate(passage);
        let Some(place) = &self.postings.places[segment] else { return Ok(None) };
        if self.open.as_ref().is_none_or(|(open, _)| *open != segment) {
            let terms = &snapshot.segments[segment].1;
            self.open = Some((
                segment,
                terms
                    .read_postings_from_terminfo(place, IndexRecordOption::WithFreqsAndPositions)?,
            ));
        }
        let postings = &mut self.open.as_mut().expect("just opened").1;
        if postings.doc() < doc {
            postings.seek(doc);
        }
        Ok(Some((postings, doc)))
    }
}
