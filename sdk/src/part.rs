//! Reading a long text a part at a time, the same way in every tool.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::pages::{Format, Section, Text};
use crate::{Answer, Result, Window, context, shrink};

const MOST_HEADINGS: u32 = 1000;
/// An outline entry's keys and punctuation.
const HEADING_FRAME: usize = r#"{"level":1,"text":"","anchor":""},"#.len();
/// The most that `content`, and the keys of the outline, can take.
const CONTENT_FRAME: usize = 200;

/// The arguments that pick a part of a text.
#[derive(Deserialize, JsonSchema)]
pub struct PartArguments {
    /// An anchor or a heading: read only that.
    section: Option<String>,
    /// In characters; pass nextOffset to read on.
    offset: Option<u32>,
    /// 0 gives only the outline.
    length: Option<u32>,
}

/// The whole of a text or one section, and the stretch of it that was asked for.
pub struct Part {
    text: Text,
    section: Option<Section>,
    offset: u32,
    length: u32,
}

#[derive(Serialize)]
struct Heading<'a> {
    level: u8,
    text: &'a str,
    anchor: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Content {
    format: &'static str,
    offset: u32,
    total_chars: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_offset: Option<u32>,
}

impl Part {
    /// A URL's `fragment` stands in for `section`.
    pub fn new(text: Text, arguments: &PartArguments, fragment: Option<String>) -> Result<Self> {
        let name = arguments.section.clone().filter(|name| !name.trim().is_empty()).or(fragment);
        let section = name.map(|name| text.find_section(&name)).transpose()?;
        Ok(Self {
            text,
            section,
            offset: arguments.offset.unwrap_or(0),
            length: arguments.length.unwrap_or(u32::MAX),
        })
    }

    /// A stretch of a text that has no sections, such as a diff.
    pub fn from_offset(text: Text, offset: u32) -> Self {
        Self { text, section: None, offset, length: u32::MAX }
    }

    /// Whether it is one section, for which a tool may want to send fewer fields.
    pub fn is_section(&self) -> bool {
        self.section.is_some()
    }

    /// Answers `fields`, which must be an object, with `outline` and `content` added; then as much
    /// of the text as fits.
    pub fn answer(&self, fields: &impl Serialize) -> Result<Answer> {
        let (start, total) = self
            .section
            .as_ref()
            .map_or_else(|| (0, self.text.length()), |part| (part.start, part.length));
        let offset = self.offset.min(total);
        let budget = context::result_budget() as usize - CONTENT_FRAME;
        let mut json = serde_json::to_string(fields)?;
        if json.len() > budget * 2 / 3 {
            json = shrink(serde_json::to_value(fields)?, budget * 2 / 3).to_string();
        }
        json.pop();
        let mut room = budget.saturating_sub(json.chars().count());

        // The text comes first, but leaves the outline a quarter of the room.
        let wanted = self.length.min(total - offset);
        let outline_room = room.saturating_sub(wanted as usize).max(room / 4);
        let outline = self.outline(start, offset, total, outline_room)?;
        room = room.saturating_sub(outline.chars().count());

        let shown = wanted.min(room.max(1) as u32);
        let content = Content {
            format: if self.text.format() == Format::Source { "source" } else { "rendered" },
            offset,
            total_chars: total,
            next_offset: Some(offset + shown).filter(|next| *next < total && self.length > 0),
        };
        json.extend([&outline, r#","content":"#, &serde_json::to_string(&content)?, "}"]);
        let answer = Answer::default().text(json);
        Ok(if self.length == 0 {
            answer
        } else {
            answer.text(self.text.slice(start + offset, shown))
        })
    }

    /// The JSON members for the headings from `offset` on. `outlineOffset` is where, with a length
    /// of 0, the first heading that did not fit can be asked for.
    fn outline(&self, start: u32, offset: u32, total: u32, room: usize) -> Result<String> {
        let found = self.text.outline(
            start + offset,
            total - offset,
            Window { offset: 0, limit: MOST_HEADINGS },
        );
        let size = |section: &Section| HEADING_FRAME + section.text.len() + section.anchor.len();
        let down_to =
            |level: u8| found.sections.iter().filter(move |section| section.level <= level);
        // Beside text, the upper levels say more than the first few headings would.
        let top = found.sections.iter().map(|section| section.level).min().unwrap_or(1);
        let fits =
            |level: &u8| self.length == 0 || down_to(*level).map(size).sum::<usize>() <= room;
        let deepest = (top + 1..=6).rev().find(fits).unwrap_or(6.min(top + 1));

        let (mut headings, mut left, mut first_left_out) = (Vec::new(), room, None);
        for section in &found.sections {
            if section.level <= deepest && size(section) <= left {
                left -= size(section);
                headings.push(Heading {
                    level: section.level,
                    text: &section.text,
                    anchor: &section.anchor,
                });
            } else {
                // Paging must get past a heading that is too large by itself.
                first_left_out.get_or_insert(
                    section.start + u32::from(size(section) > room && self.length == 0),
                );
                if section.level <= deepest {
                    break;
                }
            }
        }
        let beyond = found
            .sections
            .last()
            .filter(|_| found.total > MOST_HEADINGS)
            .map(|last| last.start + 1);
        let mut json = if headings.is_empty() {
            String::new()
        } else {
            format!(r#","outline":{}"#, serde_json::to_string(&headings)?)
        };
        json.extend(
            first_left_out.or(beyond).map(|at| format!(r#","outlineOffset":{}"#, at - start)),
        );
        Ok(json)
    }
}
