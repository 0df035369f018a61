//! Near spellings of a word that no readable page holds.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use levenshtein_automata::{DFA, Distance, LevenshteinAutomatonBuilder, SINK_STATE};

use crate::language::Language;
use crate::{Result, Snapshot};

/// One slip in a shorter word makes too many other words.
const SHORTEST: usize = 5;
const LONGEST: usize = 40;
/// In letters; "ational" is one.
const LONGEST_ENDING: usize = 7;

static ONE_EDIT: LazyLock<LevenshteinAutomatonBuilder> =
    LazyLock::new(|| LevenshteinAutomatonBuilder::new(1, true));

/// The terms of `language` that are one edit from the word or its stem.
pub(crate) fn near_terms(
    folded: &str,
    language: &Language,
    snapshot: &Snapshot,
) -> Result<BTreeSet<String>> {
    let mut terms = BTreeSet::new();
    if !(SHORTEST..=LONGEST).contains(&folded.chars().count())
        || !folded.chars().all(char::is_alphabetic)
    {
        return Ok(terms);
    }
    let mut near = |term: &str| -> Result<()> {
        let automaton = OneEdit(ONE_EDIT.build_dfa(term));
        let [first, second] = language.code;
        for (_, segment) in &snapshot.segments {
            let search =
                segment.terms().search(&automaton).ge(language.code).lt([first, second + 1]);
            let mut stream = search.into_stream()?;
            while stream.advance() {
                terms.insert(String::from_utf8_lossy(stream.key()).into_owned());
            }
        }
        Ok(())
    };
    near(&language.stem(folded))?;
    // A slip in the ending changes where the stem is cut, so try the usual slips before stemming.
    let letters: Vec<char> = folded.chars().collect();
    for at in 1..letters.len() {
        let (mut swapped, mut shortened) = (letters.clone(), letters.clone());
        swapped.swap(at - 1, at);
        shortened.remove(at);
        terms.extend([swapped, shortened].map(|word| language.stem(&String::from_iter(word))));
    }
    // Any letter may be the missing or the right one, so they are tried only after a known stem.

    for length in letters.len().saturating_sub(LONGEST_ENDING).max(SHORTEST - 1)..letters.len() {
        let stem = language.exact(&String::from_iter(&letters[..length]));
        if terms.contains(&stem) || snapshot.postings(&stem)?.len() == 0 {
            continue;
        }
        let mut slips = (length..=letters.len())
            .flat_map(|at| ('a'..='z').flat_map(move |letter| [(at, letter, 0), (at, letter, 1)]));
        if slips.any(|(at, letter, replaced)| {
            let mended =
                letters[..at].iter().chain([&letter]).chain(letters.iter().skip(at + replaced));
            language.stem(&String::from_iter(mended)) == stem
        }) {
            terms.insert(stem);
        }
    }
    Ok(terms)
}

struct OneEdit(DFA);

impl tantivy_fst::Automaton for OneEdit {
    type State = u32;

    fn start(&self) -> u32 {
        self.0.initial_state()
    }

    fn is_match(&self, state: &u32) -> bool {
        matches!(self.0.distance(*state), Distance::Exact(_))
    }

    fn can_match(&self, state: &u32) -> bool {
        *state != SINK_STATE
    }

    fn accept(&self, state: &u32, byte: u8) -> u32 {
        self.0.transition(*state, byte)
    }
}
