//! Two texts side by side, word by word.

use askama::Template;
use wikicell_wiki::DiffLine;

use super::draft::Draft;

#[derive(Template)]
#[template(path = "pages/difference.html")]
pub(crate) struct Difference {
    /// Each with its name, and its value before and after.
    pub fields: Vec<(&'static str, String, String)>,
    pub hunks: Vec<Vec<DiffLine>>,
}

impl Difference {
    pub fn new(before: &Draft, after: &Draft, hunks: Vec<Vec<DiffLine>>) -> Self {
        let pairs = before.fields().into_iter().zip(after.fields()).filter(|(old, new)| old != new);
        Self {
            fields: pairs
                .map(|((name, old), (_, new))| (name, old.to_owned(), new.to_owned()))
                .collect(),
            hunks,
        }
    }
}
