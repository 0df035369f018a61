//! Quoted phrases, which a page must hold.

use crate::Result;
use crate::postings::{Cursor, Postings};
use crate::query::Word;
use crate::scope::Scope;
use crate::terms::end_of;

/// The readable passages of candidate pages that hold `phrase`, in rising order.
pub(crate) fn passages_with(
    phrase: &[Word],
    scope: &Scope,
    is_candidate: impl Fn(u32) -> bool,
) -> Result<Vec<u32>> {
    let mut found = Vec::new();
    for (language, _) in scope.languages() {
        let look_up = |term: &String| {
            Ok([scope.snapshot.postings(term)?, scope.snapshot.postings(&end_of(term))?])
        };
        let spellings = |word: &Word| {
            let mut terms = vec![word.term(language), language.exact(&word.folded)];
            terms.dedup();
            terms.iter().map(look_up).collect::<Result<Vec<_>>>()
        };
        let words = phrase.iter().map(spellings).collect::<Result<Vec<_>>>()?;
        let rarest = words
            .iter()
            .min_by_key(|word| word.iter().map(|[starts, _]| starts.len()).sum::<usize>());
        let mut candidates = Vec::new();
        for [starts, _] in rarest.into_iter().flatten() {
            starts.for_each(|passage, _| {
                candidates.extend(
                    scope.page_of(passage).filter(|page| is_candidate(*page)).map(|_| passage),
                )
            })?;
        }
        candidates.sort_unstable();
        candidates.dedup();
        let mut cursors = Vec::from_iter(words.iter().map(|word| {
            Vec::from_iter(word.iter().map(|pair| pair.each_ref().map(Postings::cursor)))
        }));
        for passage in candidates {
            if phrase.len() == 1 || is_in(passage, phrase, &mut cursors)? {
                found.push(passage);
            }
        }
    }
    found.sort_unstable();
    Ok(found)
}

/// `cursors` has, for each spelling of each word, where it starts and where it ends in camel case.
fn is_in(passage: u32, phrase: &[Word], cursors: &mut [Vec<[Cursor; 2]>]) -> Result<bool> {
    let (mut reached, mut starts, mut ends) = (Vec::new(), Vec::new(), Vec::new());
    for (at, spellings) in cursors.iter_mut().enumerate() {
        let step = at.checked_sub(1).map(|last| phrase[at].position - phrase[last].position);
        let before = std::mem::take(&mut reached);
        let follows = |start: u32| {
            step.is_none_or(|step| {
                start.checked_sub(step).is_some_and(|end| before.binary_search(&end).is_ok())
            })
        };
        for [of_starts, of_ends] in spellings {
            of_starts.positions(passage, &mut starts)?;
            of_ends.positions(passage, &mut ends)?;
            for (place, start) in starts.iter().enumerate().filter(|(_, start)| follows(**start)) {
                let end = ends.get(ends.partition_point(|end| end <= start));
                let is_its_own = |end: &&u32| starts.get(place + 1).is_none_or(|next| next > end);
                reached.push(*end.filter(is_its_own).unwrap_or(start));
            }
        }
        if reached.is_empty() {
            return Ok(false);
        }
        reached.sort_unstable();
    }
    Ok(true)
}
