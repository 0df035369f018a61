//! Words that follow each other in the query and also on a page.

use crate::Result;
use crate::matches::{InLanguage, Matches, Occurrence};

pub(crate) struct Pair {
    pub rarity: f32,
    /// In the pages in focus.
    pub occurrences: Vec<Occurrence>,
}

pub(crate) fn find(matches: &[Matches]) -> Result<Vec<Pair>> {
    let sequence: Vec<&Matches> =
        matches.iter().filter(|found| found.word.is_in_sequence()).collect();
    let (mut pairs, mut firsts, mut seconds) = (Vec::new(), Vec::new(), Vec::new());
    for (first, second) in sequence.iter().zip(sequence.iter().skip(1)) {
        let (reach, mut occurrences) = (second.word.position - first.word.position, Vec::new());
        for (one, other) in first.languages.iter().zip(&second.languages) {
            let Some(postings) = one.postings.first().zip(other.postings.first()) else { continue };
            let mut cursors = (postings.0.cursor(), postings.1.cursor());
            for shared in shared_passages(one, other) {
                cursors.0.positions(shared.passage, &mut firsts)?;
                cursors.1.positions(shared.passage, &mut seconds)?;
                let is_followed = |at: &&u32| {
                    let next = seconds.partition_point(|later| later <= *at);
                    seconds.get(next).is_some_and(|later| later - **at <= reach)
                };
                let count = firsts.iter().filter(is_followed).count() as u32;
                occurrences.extend((count > 0).then_some(Occurrence { count, ..*shared }));
            }
        }
        pairs.push(Pair { rarity: first.page_rarity + second.page_rarity, occurrences });
    }
    Ok(pairs)
}

fn shared_passages<'a>(
    one: &'a InLanguage,
    other: &'a InLanguage,
) -> impl Iterator<Item = &'a Occurrence> {
    let mut rest = &other.occurrences[..];
    one.occurrences.iter().filter(move |occurrence| {
        rest = &rest[rest.iter().take_while(|other| other.passage < occurrence.passage).count()..];
        rest.first().is_some_and(|other| other.passage == occurrence.passage)
    })
}
