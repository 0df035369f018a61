//! What an import did, with every file accounted for.

use std::collections::BTreeMap;

use serde::Serialize;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub pages: Counts,
    pub assets: Counts,
    /// How many of the folder's pages each locale has.
    pub locales: BTreeMap<String, usize>,
    /// How many of the created and updated pages are drafts.
    pub drafts: usize,
    /// How many files are neither pages nor assets.
    pub other_files: usize,
    /// About the folder as a whole.
    pub advice: Vec<String>,
    /// Files that arrived, but not quite as their author may expect.
    pub notes: Vec<Note>,
    /// Files and folders that were left out on purpose.
    pub skipped: Vec<Note>,
    /// Files that could not be read.
    pub failed: Vec<Note>,
}

#[derive(Debug, Default, Serialize)]
pub struct Counts {
    pub created: usize,
    pub updated: usize,
    pub unchanged: usize,
}

#[derive(Debug, Serialize)]
pub struct Note {
    pub file: String,
    pub message: String,
}

impl Note {
    pub(crate) fn new(file: &str, message: impl ToString) -> Self {
        Self { file: file.to_owned(), message: message.to_string() }
    }
}
