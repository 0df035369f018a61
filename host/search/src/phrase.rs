//! Quoted phrases, which a page must hold.

use crate::Result;
use crate::query::Word;
use crate::scope::Scope;

/// The readable passages of candidate pages that hold `phrase`, in rising order.
pub(crate) fn passages_with(
    phrase: &[Word],
    scope: &Scope,
    is_candidate: impl Fn(u32) -> bool,
) -> Result<Vec<u32>> {
    let (mut found, mut positions) = (Vec::new(), Vec::new());
    for (language, _) in scope.languages() {
        let words = phrase
            .iter()
            .map(|word| Ok((word.position, scope.snapshot.postings(&word.term(language))?)));
        let mut words = words.collect::<Result<Vec<_>>>()?;
        words.sort_by_key(|(_, postings)| postings.len());
        // Each candidate passage, with the places where the phrase may still start in it.
        let mut candidates: Vec<(u32, Vec<u32>)> = Vec::new();
        words[0].1.for_each(|passage, _| {
            candidates.extend(
                scope
                    .page_of(passage)
                    .filter(|page| is_candidate(*page))
                    .map(|_| (passage, Vec::new())),
            )
        })?;
        for (at, (offset, postings)) in words.iter().enumerate().filter(|_| phrase.len() > 1) {
            let mut cursor = postings.cursor();
            for (passage, starts) in &mut candidates {
                cursor.positions(*passage, &mut positions)?;
                if at == 0 {
                    starts.extend(
                        positions.iter().filter_map(|position| position.checked_sub(*offset)),
                    );
                } else {
                    starts.retain(|start| positions.binary_search(&(start + offset)).is_ok());
                }
            }
            candidates.retain(|(_, starts)| !starts.is_empty());
        }
        found.extend(candidates.into_iter().map(|(passage, _)| passage));
    }
    found.sort_unstable();
    Ok(found)
}
