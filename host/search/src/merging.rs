//! Which segments to merge.
//!
//! Each edit adds a tiny segment, and a search looks each of its words up in every segment. So
//! small ones are merged early, but only with others of about their size: tantivy's own policy
//! would write thousands of passages again for every few edits.

use tantivy::SegmentMeta;
use tantivy::merge_policy::{LogMergePolicy, MergeCandidate, MergePolicy};

/// In passages. An import makes larger segments, and merging those early would only slow it.
const SMALL: u32 = 4000;
/// Below this, merging a segment costs next to nothing.
const TINY: u32 = 50;
const FEWEST_TO_MERGE: usize = 4;
const MOST_SMALL: usize = 12;
const MOST_DELETED: f32 = 0.5;

#[derive(Debug)]
pub(crate) struct Merging;

impl MergePolicy for Merging {
    fn compute_merge_candidates(&self, segments: &[SegmentMeta]) -> Vec<MergeCandidate> {
        let (mut small, large): (Vec<_>, Vec<_>) =
            segments.iter().cloned().partition(|segment| segment.max_doc() < SMALL);
        let mut policy = LogMergePolicy::default();
        policy.set_del_docs_ratio_before_merge(MOST_DELETED);
        let mut merges = policy.compute_merge_candidates(&large);

        small.sort_by_key(SegmentMeta::num_docs);
        let mut total = TINY;
        let alike = small.iter().take_while(|segment| {
            let is_alike = segment.num_docs() <= total;
            total += segment.num_docs();
            is_alike
        });
        let alike = Vec::from_iter(alike.map(SegmentMeta::id));
        if alike.len() >= FEWEST_TO_MERGE {
            merges.push(MergeCandidate(alike));
        } else if small.len() >= MOST_SMALL {
            merges.push(MergeCandidate(small.iter().map(SegmentMeta::id).collect()));
        }
        merges
    }
}
