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
    let (snapshot, mut found) = (scope.snapshot, Vec::new());
    for (language, _) in scope.languages() {
        // Each candidate passage, with the places where the phrase may still start in it.
        let mut candidates: Vec<(u32, Vec<u32>)> = Vec::new();
        let mut positions = Vec::new();
        // Starting from a word that is likely to be rare keeps the candidates few.
        let mut words: Vec<&Word> = phrase.iter().collect();
        words.sort_by_key(|word| std::cmp::Reverse(word.folded.len()));
        snapshot.occurrences(&words[0].term(language), |_, block| {
            let is_wanted = |(number, _): &(u32, u32)| {
                scope.passage(*number).is_some_and(|passage| is_candidate(passage.page))
            };
            candidates.extend(block.filter(is_wanted).map(|(number, _)| (number, Vec::new())));
        })?;
        for (at, word) in words.iter().enumerate() {
            let (mut reader, offset) = (snapshot.positions(&word.term(language)), word.position);
            for (passage, starts) in &mut candidates {
                reader.read(*passage, &mut positions)?;
                if at == 0 {
                    starts.extend(
                        positions.iter().filter_map(|position| position.checked_sub(offset)),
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
