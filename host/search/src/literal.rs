//! A query without spaces is a name, and the pages that have it letter for letter come first.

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

/// The readable passages that have the query as code, in rising order.
pub(crate) fn passages_with(query: &str, scope: &Scope) -> Result<Vec<u32>> {
    let mut found = Vec::new();
    if let Some(term) = term(query.trim().trim_matches('`')) {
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
