//! A change of a page's text. It works on what the agent was shown: scrubbed, with any line endings.

use std::ops::Range;

use wikicell_markdown::{
    Markup, Mismatch, guarded_blocks, replace_once, unify_endings, with_endings_of,
};

use super::change::too_large;
use super::{Change, MAX_PAGE_BYTES, hidden};
use crate::page::Page;
use crate::{Code, Door, Result, Text};

const MOST_EDITS: usize = 50;

impl Change {
    /// `None` when the text stays as it is.
    pub(super) fn apply_to_body(
        &self,
        real: &str,
        ending: &str,
        page: Option<&Page>,
        door: &Door,
    ) -> Result<Option<String>> {
        self.check_shape()?;
        // A person edits the real text, and sees all of it.
        if let Some(content) =
            self.content.as_ref().filter(|_| !door.actor.is_agent() && self.section.is_none())
        {
            let content = unify_endings(content).into_owned();
            let content = if real.contains(['\n', '\r']) {
                with_endings_of(real, content)
            } else {
                content.replace('\n', ending)
            };
            return Ok(Some(content).filter(|content| content != real));
        }
        let secrets = &door.site.shared.secrets;
        let scrubbed = secrets.scrub(real);
        let old = unify_endings(&scrubbed);
        let markup = page.map(Page::markup).unwrap_or_default();
        let range = self.range_in(&old, markup)?;
        let part = match &self.content {
            Some(content) if self.section.is_some() => {
                fitted(&unify_endings(content), &old[range.clone()])
            }
            Some(content) => unify_endings(content).into_owned(),
            None => self.edited(&old[range.clone()])?,
        };
        let part = match &self.append {
            Some(more) => appended(&part, &unify_endings(more)),
            None => part,
        };
        if part == old[range.clone()] {
            return Ok(None);
        }
        let new = [&old[..range.start], &part, &old[range.end..]].concat();
        if new.len() > MAX_PAGE_BYTES {
            return Err(too_large());
        }
        if guarded_blocks(&old) != guarded_blocks(&new) {
            return Code::Locked.refuse(
                "Only a person can add, change or remove a <!-- lock --> block or an <!-- include: --> line. Leave them exactly as they are.",
            );
        }
        if let Some(page) = page.filter(|_| self.content.is_some() && !self.rewrite) {
            self.guard_replacement(&old, &old[range], &part, page, door)?;
        }
        if page.is_some() && !self.rewrite && swallows_headings(&old, &new, markup) {
            return Code::Invalid.refuse("That leaves a code fence or an HTML block open, which would swallow the headings after it. Nothing was written. Close it.");
        }
        let new = match (page, &self.content) {
            (None, Some(content)) if self.append.is_none() => content.clone(),
            _ if old.contains('\n') => with_endings_of(&scrubbed, new),
            _ => new.replace('\n', ending),
        };
        hidden::restore(real, &new, secrets).map(Some)
    }

    fn check_shape(&self) -> Result<()> {
        match (self.edits.len(), &self.content, &self.section) {
            (1.., Some(_), _) => Code::Invalid.refuse("Pass edits or content, not both."),
            (0, None, Some(_)) if self.append.is_none() => {
                Code::Invalid.refuse("section goes with content or edits.")
            }
            (count, ..) if count > MOST_EDITS => Code::TooLarge
                .refuse(format!("A call takes at most {MOST_EDITS} edits. Make several calls.")),
            _ => Ok(()),
        }
    }

    fn range_in(&self, text: &str, markup: Markup) -> Result<Range<usize>> {
        let Some(name) = &self.section else { return Ok(0..text.len()) };
        let text = Text::parse(text.to_owned(), markup);
        let heading = &text.outline[text.find_section(name)?];
        Ok(heading.start..heading.end)
    }

    fn edited(&self, text: &str) -> Result<String> {
        let mut text = text.to_owned();
        for (at, (old, new)) in self.edits.iter().enumerate() {
            let refusal = match replace_once(&mut text, &unify_endings(old), &unify_endings(new)) {
                Ok(()) => continue,
                Err(_) if old.is_empty() => Code::Invalid.because(format!(
                    "edits[{at}].oldText is empty. To add text, quote what it goes next to in both oldText and newText."
                )),
                Err(Mismatch::Many(count)) => Code::Ambiguous
                    .because(format!("edits[{at}].oldText occurs {count} times, so nothing was written. Quote more of the text around it."))
                    .with("matches", count),
                Err(Mismatch::None(nearest)) => {
                    let refusal = Code::NoMatch.because(format!("edits[{at}].oldText was not found, so nothing was written. Copy it exactly from the page."));
                    nearest.into_iter().fold(refusal, |refusal, nearest| refusal.with("nearest", nearest))
                }
            };
            return Err(refusal.with("edit", at).into());
        }
        Ok(text)
    }

    /// Agents often write back the part that they read as if it were the whole.
    fn guard_replacement(
        &self,
        whole: &str,
        old: &str,
        new: &str,
        page: &Page,
        door: &Door,
    ) -> Result<()> {
        let length = |text: &str| text.chars().count();
        let danger = if length(old) > self.surely_read(old, page, door) {
            "The text that content replaces may be longer than one read returns, so the rest would be lost."
        } else if (length(whole) - length(old) + length(new)) * 2 < length(whole) {
            "content would drop more than half of the page."
        } else if self.section.is_some() && !opens_with_heading(new, page.markup()) {
            "content replaces the section with its heading, and does not start with one."
        } else {
            return Ok(());
        };
        Code::Invalid.refuse(format!(
            "{danger} Nothing was written. Use edits, or pass rewrite: true if you mean it."
        ))
    }

    /// The least of `text` that one answer holds, beside the page's fields and outline.
    fn surely_read(&self, text: &str, page: &Page, door: &Door) -> usize {
        const FRAME: usize = 500;
        let budget = door.settings().max_result_chars as usize;
        let url = door.url(&page.locale, &page.path).len();
        let mut fields = FRAME
            + 2 * url
            + page.title.len()
            + page.description.len()
            + page.tags.iter().map(|tag| tag.len() + 3).sum::<usize>();
        if self.section.is_none() {
            let view = door.view();
            let translations = view
                .by_locale(view.catalog.by_path.get(&page.path), "")
                .into_iter()
                .filter(|other| other.id() != page.id);
            fields += page.properties.len()
                + translations.map(|other| 50 + url + other.title().len()).sum::<usize>();
        }
        let room = budget.saturating_sub(fields);
        // Below this the outline, which takes a quarter at most, cannot matter.
        if text.len() <= room * 3 / 4 {
            return room;
        }
        let outline: usize = page
            .markup()
            .analyse(text)
            .outline
            .iter()
            .map(|heading| 36 + heading.text.len() + heading.anchor.len())
            .sum();
        room - outline.min(room / 4)
    }
}

/// A section ends as it did, so that the next heading keeps a line of its own.
fn fitted(content: &str, old: &str) -> String {
    match content.trim_end_matches('\n') {
        "" => String::new(),
        content => [content, &old[old.trim_end_matches('\n').len()..]].concat(),
    }
}

/// On a line of its own, before any blank lines that part the text from a next heading.
fn appended(text: &str, more: &str) -> String {
    let body = text.trim_end_matches('\n');
    let rest = Some(&text[body.len()..]).filter(|rest| !rest.is_empty()).unwrap_or("\n");
    [body, if body.is_empty() { "" } else { "\n" }, more.trim_end_matches('\n'), rest].concat()
}

fn opens_with_heading(text: &str, markup: Markup) -> bool {
    markup
        .analyse(text)
        .outline
        .first()
        .is_some_and(|heading| text[..heading.start].trim().is_empty())
}

/// Whether headings in the untouched end of the text stop being headings. The section before them
/// would then hold them, and replacing that would delete them.
fn swallows_headings(old: &str, new: &str, markup: Markup) -> bool {
    let head = old.bytes().zip(new.bytes()).take_while(|(one, other)| one == other).count();
    let tail = old
        .bytes()
        .rev()
        .zip(new.bytes().rev())
        .take_while(|(one, other)| one == other)
        .count()
        .min(old.len().min(new.len()) - head);
    let changed_lines = |text: &str| {
        let (start, end) =
            (text.floor_char_boundary(head), text.ceil_char_boundary(text.len() - tail));
        text[text[..start].rfind('\n').unwrap_or(0)
            ..text[end..].find('\n').map_or(text.len(), |length| end + length)]
            .to_owned()
    };
    let could_open = |text: &str| {
        markup != Markup::Markdown || ["```", "~~~", "<"].iter().any(|opener| text.contains(opener))
    };
    let in_tail = |text: &str| {
        markup
            .analyse(text)
            .outline
            .iter()
            .filter(|heading| heading.start > text.len() - tail)
            .count()
    };
    (could_open(&changed_lines(old)) || could_open(&changed_lines(new)))
        && in_tail(new) < in_tail(old)
}
