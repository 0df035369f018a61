//! A query may be a name: a title, a heading, or code. The pages that have it letter for letter come first.

use crate::Result;
use crate::fold::fold;
use crate::scope::Scope;

/// Longer code is no name.
const LONGEST: usize = 128;
/// No language's terms start this way.
pub(crate) const MARK: &str = "``";

/// The term under which code is found with its punctuation, which the words in it have lost:
/// `/metrics`, `user=alice`.
pub(crate) fn term(code: &str) -> Option<String> {
    let is_name = code.len() <= LONGEST && !code.contains(char::is_whitespace);
    (is_name && code.contains(|letter: char| !letter.is_alphanumeric()))
        .then(|| format!("{MARK}{}", fold(code)))
}

/// The term of a title or a heading as a whole.
pub(crate) fn label_term(label: &str) -> Option<String> {
    let label = label.trim().trim_matches('"').trim_end_matches(['?', '？']);
    (1..=LONGEST).contains(&label.len()).then(|| {
        label.split_whitespace().fold(MARK.to_owned(), |term, word| term + " " + &fold(word))
    })
}

/// The readable passages that have such a term, in rising order.
pub(crate) fn passages_with(term: Option<String>, scope: &Scope) -> Result<Vec<u32>> {
    let mut found = Vec::new();
    if let Some(term) = term {
        scope
            .snapshot
            .postings(&term)?
            .for_each(|passage, _| found.extend(scope.page_of(passage).map(|_| passage)))?;
    }
    Ok(found)
}

/// Whether a passage's text has it, in any case.
pub(crate) fn is_in(passage: u32, name: &str, scope: &Scope) -> Result<bool> {
    Ok(scope.snapshot.stored(passage)?.1.to_lowercase().contains(&name.to_lowercase()))
}
