//! What an import or an export did, with every file accounted for.

use std::collections::BTreeMap;

use serde::Serialize;
use wikicell_wiki::{Arrival, Readers};

use crate::layout::Placed;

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
    /// Whether the folder is a Wiki.js export.
    pub is_wikijs: bool,
    /// The groups that can read its pages now. Only a command works that out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub readers: Option<Vec<Readers>>,
    /// About the folder as a whole.
    pub advice: Vec<String>,
    /// Files that arrived, but not quite as their author may expect.
    pub notes: Vec<Note>,
    /// Files whose changes wait for `conflicts resolve`, from this import or an earlier one.
    pub conflicts: Vec<Note>,
    /// Files and folders that were left out on purpose.
    pub skipped: Vec<Note>,
    /// Files that could not be read.
    pub failed: Vec<Note>,
}

#[derive(Debug, Default, Serialize)]
pub struct Counts {
    pub created: usize,
    pub updated: usize,
    /// Changed on both sides.
    pub merged: usize,
    pub moved: usize,
    pub deleted: usize,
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

impl Counts {
    pub fn changes(&self) -> usize {
        self.created + self.updated + self.merged + self.moved + self.deleted
    }

    fn add(&mut self, more: Self) {
        self.created += more.created;
        self.updated += more.updated;
        self.merged += more.merged;
        self.moved += more.moved;
        self.deleted += more.deleted;
        self.unchanged += more.unchanged;
    }
}

impl Report {
    pub(crate) fn counts(&mut self, file: &str) -> &mut Counts {
        if crate::formats::page_stem(file).is_some() { &mut self.pages } else { &mut self.assets }
    }

    pub(crate) fn count(&mut self, placed: &Placed, arrival: Arrival) {
        let (name, first_choice) = (&placed.file.name, &placed.first_choice);
        if let Arrival::Created(path) | Arrival::Moved(path) = &arrival
            && path != first_choice
        {
            self.notes
                .push(Note::new(name, format!("{first_choice} is taken, so it is at {path}")));
        }
        let counts = self.counts(name);
        match arrival {
            Arrival::Created(_) => counts.created += 1,
            Arrival::Moved(_) => counts.moved += 1,
            Arrival::Updated => counts.updated += 1,
            Arrival::Merged => counts.merged += 1,
            Arrival::Unchanged => counts.unchanged += 1,
            Arrival::Conflict => {}
        }
    }

    /// Adds a later import of the same folder.
    pub(crate) fn add(&mut self, later: Self) {
        self.pages.add(later.pages);
        self.assets.add(later.assets);
        later
            .locales
            .into_iter()
            .for_each(|(locale, pages)| *self.locales.entry(locale).or_default() += pages);
        (self.drafts, self.other_files) =
            (self.drafts + later.drafts, self.other_files + later.other_files);
        (self.is_wikijs, self.conflicts) = (later.is_wikijs, later.conflicts);
        self.advice.extend(later.advice);
        self.notes.extend(later.notes);
        self.skipped.extend(later.skipped);
        self.failed.extend(later.failed);
    }
}
