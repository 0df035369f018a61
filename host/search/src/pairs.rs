//! Words that follow each other in the query and also on a page.

use crate::matches::{InLanguage, Matches, Occurrence};
use crate::scope::Scope;
use crate::{Result, bm25};

/// How many positions further apart than in the query two words may stand, for an article or so.
const SLACK: u32 = 1;

pub(crate) struct Pair {
    /// Judged by the pages that hold both words in one passage, which needs no positions.
    pub rarity: f32,
    /// On the pages that were asked about.
    pub occurrences: Vec<Occurrence>,
}

pub(crate) fn find(
    matches: &[Matches],
    scope: &Scope,
    is_asked: impl Fn(u32) -> bool,
) -> Result<Vec<Pair>> {
    let sequence: Vec<&Matches> =
        matches.iter().filter(|found| found.word.is_in_sequence()).collect();
    let (mut pairs, mut firsts, mut seconds) = (Vec::new(), Vec::new(), Vec::new());
    for (first, second) in sequence.iter().zip(sequence.iter().skip(1)) {
        let reach = second.word.position - first.word.position + SLACK;
        let (mut occurrences, mut pages, mut last_page) = (Vec::new(), 0, None);
        for (one, other) in first.languages.iter().zip(&second.languages) {
            let mut readers =
                (scope.snapshot.positions(&one.term), scope.snapshot.positions(&other.term));
            for shared in shared_passages(one, other) {
                pages += u32::from(last_page.replace(shared.passage.page) != last_page);
                if !is_asked(shared.passage.page) {
                    continue;
                }
                readers.0.read(shared.number, &mut firsts)?;
                readers.1.read(shared.number, &mut seconds)?;
                let is_followed = |at: &&u32| {
                    let next = seconds.partition_point(|later| later <= *at);
                    seconds.get(next).is_some_and(|later| later - **at <= reach)
                };
                let count = firsts.iter().filter(is_followed).count() as u32;
                occurrences.extend((count > 0).then_some(Occurrence { count, ..*shared }));
            }
        }
        let weight = first.word.weight.min(second.word.weight);
        pairs.push(Pair {
            rarity: weight * bm25::rarity(pages as f32, scope.page_count),
            occurrences,
        });
    }
    Ok(pairs)
}

fn shared_passages<'a>(
    one: &'a InLanguage,
    other: &'a InLanguage,
) -> impl Iterator<Item = &'a Occurrence> {
    let (mut few, mut many) = (&one.occurrences[..], &other.occurrences[..]);
    if few.len() > many.len() {
        (few, many) = (many, few);
    }
    few.iter().filter(move |occurrence| {
        many = &many[many.iter().take_while(|other| other.number < occurrence.number).count()..];
        many.first().is_some_and(|other| other.number == occurrence.number)
    })
}
