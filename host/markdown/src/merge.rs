//! A three-way merge by lines. Changes to neighbouring lines do not clash.

use std::ops::Range;

use crate::diff::hunks;
use crate::endings::{ending_of, unify_endings, with_endings_of};
use crate::lines::lines;

/// What to put where both sides changed the same lines.
#[derive(Clone, Copy)]
pub enum Clash<'a> {
    Ours,
    Theirs,
    /// Both, between git's markers, under these two names.
    Mark(&'a str, &'a str),
}

pub struct Merged {
    pub text: String,
    pub is_clean: bool,
}

struct Edit<'t> {
    is_ours: bool,
    old: Range<usize>,
    new: &'t [&'t str],
}

pub fn merge(base: &str, ours: &str, theirs: &str, clash: Clash) -> Merged {
    if ours == base || ours == theirs {
        return Merged { text: theirs.to_owned(), is_clean: true };
    }
    // With one more LF, a last line is a line like any other.
    let texts = [base, ours, theirs].map(|text| unify_endings(text).into_owned() + "\n");
    let [old, our_lines, their_lines] = texts.each_ref().map(|text| Vec::from_iter(lines(text)));
    let mut edits = Vec::new();
    for (is_ours, side) in [(true, &our_lines), (false, &their_lines)] {
        let hunks = hunks(&old, side).into_iter();
        edits.extend(hunks.map(|hunk| Edit { is_ours, old: hunk.old, new: &side[hunk.new] }));
    }
    edits.sort_by_key(|edit| (edit.old.start, edit.old.end));

    let (mut text, mut is_clean, mut from, mut rest) = (String::new(), true, 0, &edits[..]);
    while let Some(first) = rest.first() {
        let (mut span, mut count) = (first.old.clone(), 1);
        while let Some(next) =
            rest.get(count).filter(|next| next.old.start < span.end || next.old == span)
        {
            (span.end, count) = (span.end.max(next.old.end), count + 1);
        }
        let group;
        (group, rest) = rest.split_at(count);
        let side = |is_ours| {
            applied(&old, span.clone(), group.iter().filter(move |edit| edit.is_ours == is_ours))
        };
        let (one, other) = (side(first.is_ours || count > 1), side(false));
        text += &old[from..span.start].concat();
        let agree = count == 1 || one == other;
        is_clean &= agree;
        text += &match clash {
            Clash::Theirs if !agree => other,
            Clash::Mark(us, them) if !agree => {
                format!("<<<<<<< {us}\n{one}=======\n{other}>>>>>>> {them}\n")
            }
            _ => one,
        };
        from = span.end;
    }
    text += &old[from..].concat();
    text.pop();
    let model = if ending_of(theirs) == ending_of(base) { ours } else { theirs };
    Merged { text: with_endings_of(model, text), is_clean }
}

fn applied<'e>(
    old: &[&str],
    span: Range<usize>,
    edits: impl Iterator<Item = &'e Edit<'e>>,
) -> String {
    let (mut text, mut from) = (String::new(), span.start);
    for edit in edits {
        text.extend(old[from..edit.old.start].iter().chain(edit.new).copied());
        from = edit.old.end;
    }
    text + &old[from..span.end].concat()
}
