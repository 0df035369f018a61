//! Which lines differ between two texts.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, ChangeTag, DiffOp, DiffTag, TextDiff};

/// After this long a diff stops looking for common lines. It is still right, only coarser.
const PATIENCE: Duration = Duration::from_millis(500);

/// Old lines, and the new ones that take their place.
pub(crate) struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

pub(crate) fn hunks(old: &[&str], new: &[&str]) -> Vec<Hunk> {
    let deadline = Some(Instant::now() + PATIENCE);
    let (mut hunks, mut at) = (Vec::<Hunk>::new(), (0, 0));
    for step in similar::capture_diff_slices_deadline(Algorithm::Patience, old, new, deadline) {
        let end = (at.0 + step.old_range().len(), at.1 + step.new_range().len());
        match hunks.last_mut() {
            _ if step.tag() == DiffTag::Equal => {}
            Some(last) if (last.old.end, last.new.end) == at => (last.old.end, last.new.end) = end,
            _ => hunks.push(Hunk { old: at.0..end.0, new: at.1..end.1 }),
        }
        at = end;
    }
    hunks
}

/// How many lines would have to go or come for one text to be the other.
pub fn changed_lines(old: &str, new: &str) -> usize {
    let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines()));
    hunks(&old, &new).iter().map(|hunk| hunk.old.len() + hunk.new.len()).sum()
}

/// Without the two header lines. It is empty when the texts are the same.
pub fn unified_diff(old: &str, new: &str) -> String {
    let diff =
        TextDiff::configure().algorithm(Algorithm::Patience).timeout(PATIENCE).diff_lines(old, new);
    diff.unified_diff().context_radius(2).to_string()
}

pub struct DiffLine {
    /// `-`, `+` or a space.
    pub sign: char,
    /// In the new text, or the old for a removed line.
    pub number: usize,
    /// Each with whether it is what changed in the line.
    pub words: Vec<(bool, String)>,
}

/// Each run of changed lines, with a few lines around it.
pub fn word_diff(old: &str, new: &str) -> Vec<Vec<DiffLine>> {
    let diff =
        TextDiff::configure().algorithm(Algorithm::Patience).timeout(PATIENCE).diff_lines(old, new);
    let deadline = Some(Instant::now() + PATIENCE);
    let line = |change: similar::InlineChange<str>| DiffLine {
        sign: match change.tag() {
            ChangeTag::Delete => '-',
            ChangeTag::Insert => '+',
            ChangeTag::Equal => ' ',
        },
        number: change.new_index().or(change.old_index()).unwrap_or_default() + 1,
        words: change
            .values()
            .iter()
            .map(|(is_changed, text)| (*is_changed, text.trim_end_matches(['\r', '\n']).to_owned()))
            .collect(),
    };
    let old_lines: Vec<&str> = old.split_inclusive('\n').collect();
    let is_blank =
        |lines| old_lines.get(lines).is_some_and(|lines: &[&str]| lines.concat().trim().is_empty());
    let hunk = |steps: &Vec<_>| {
        join_across_blanks(steps, is_blank)
            .iter()
            .flat_map(|step| diff.iter_inline_changes_deadline(step, deadline))
            .map(line)
            .collect()
    };
    diff.grouped_ops(2).iter().map(hunk).collect()
}

/// Blank lines are all alike, so a diff may match the wrong ones and part a paragraph from its
/// new wording. Words are compared only within a replacement, so such steps become one.
fn join_across_blanks(steps: &[DiffOp], is_blank: impl Fn(Range<usize>) -> bool) -> Vec<DiffOp> {
    let is_even = |step: &DiffOp| step.old_range().len() == step.new_range().len();
    let mut joined = Vec::new();
    for step in steps {
        joined.push(*step);
        if let [.., first, gap @ DiffOp::Equal { .. }, last] = joined[..]
            && is_blank(gap.old_range())
            && !(is_even(&first) && is_even(&last))
        {
            let (old_index, new_index) = (first.old_range().start, first.new_range().start);
            let (old_len, new_len) =
                (last.old_range().end - old_index, last.new_range().end - new_index);
            joined.truncate(joined.len() - 3);
            joined.push(DiffOp::Replace { old_index, old_len, new_index, new_len });
        }
    }
    joined
}

#[cfg(test)]
mod tests {
    #[test]
    fn changed_words_are_marked_when_blank_lines_shift() {
        let old = "The keys rotate each month.\n\nAsk the team lead first.\n";
        let new = "\nThe keys rotate each week.\n\nAsk the site lead first.\n";
        let lines =
            super::word_diff(old, new).into_iter().flatten().filter(|line| line.sign == '+');
        let marked: Vec<String> = lines
            .flat_map(|line| line.words)
            .filter_map(|(is_changed, word)| (is_changed && !word.is_empty()).then_some(word))
            .collect();
        assert_eq!(marked, ["week.", "site"]);
    }
}
