//! Editing as if every line ended in LF, and then giving the lines their own endings back.

use std::borrow::Cow;

use crate::diff::hunks;
use crate::lines::lines;

pub fn unify_endings(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// The commonest line ending in `text`.
pub fn ending_of(text: &str) -> &'static str {
    let count = |wanted: &&str| lines(text).filter(|line| ending(line) == *wanted).count();
    if text.contains('\r') {
        ["\r", "\r\n", "\n"].into_iter().max_by_key(count).unwrap_or("\n")
    } else {
        "\n"
    }
}

/// `edited` has only LF. Each line that it keeps or replaces ends as it did in `original`.
pub fn with_endings_of(original: &str, edited: String) -> String {
    if !original.contains('\r') {
        return edited;
    }
    let (usual, unified) = (ending_of(original), unify_endings(original));
    let endings: Vec<&str> = lines(original).map(ending).collect();
    if endings.iter().all(|each| each.is_empty() || *each == usual) {
        return edited.replace('\n', usual);
    }
    let new: Vec<&str> = lines(&edited).collect();
    let (mut kept, mut from) = (Vec::with_capacity(new.len()), 0);
    for hunk in hunks(&Vec::from_iter(lines(&unified)), &new) {
        kept.extend(&endings[from..hunk.old.end.min(hunk.old.start + hunk.new.len())]);
        kept.resize(hunk.new.end, usual);
        from = hunk.old.end;
    }
    kept.extend(&endings[from..]);

    let mut text = String::with_capacity(edited.len() + new.len());
    for (line, kept) in new.into_iter().zip(kept) {
        let ending = match kept {
            _ if !line.ends_with('\n') => "",
            // An LF straight after a CR would not be a line of its own.
            _ if line == "\n" && text.ends_with('\r') && !kept.starts_with('\r') => "\r",
            "" => usual,
            kept => kept,
        };
        text.extend([line.trim_end_matches('\n'), ending]);
    }
    text
}

fn ending(line: &str) -> &str {
    &line[line.trim_end_matches(['\r', '\n']).len()..]
}
