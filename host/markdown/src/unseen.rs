//! Finds what is in the source but not on the screen: comments, scripts and template tags.

use std::collections::HashSet;
use std::ops::Range;
use std::sync::LazyLock;

use comrak::Arena;
use comrak::nodes::NodeValue;
use regex::Regex;

use crate::lines::LineIndex;
use crate::syntax;

/// A template tag longer than this is taken for text, which keeps the scan linear.
const LONGEST_TAG: usize = 1000;

static OPENER: LazyLock<Regex> = LazyLock::new(|| {
    let tags = r"<!--|<(?i-u:script|style)[ \t\r\n>]|\{\{[<%]?|\{%|\{/\*| =[0-9]*%?x[0-9]*%?\)";
    let lines = r#"(?mR)^(?:import [^\r\n]*["'];?[ \t]*$|import \{[ \t]*$|\[(?://|comment)\]:)"#;
    Regex::new(&format!("{tags}|{lines}")).expect("a valid pattern")
});
static MDX_IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\Aimport (?:[\w\s{},*$]+ from )?["'][^"'\s]+["'];?"#).expect("a valid pattern")
});
static SHOWN_ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"[ \t\n](?:text|title|caption|label)="([^"]*)""#).expect("a valid pattern")
});
static RAW_TEXT_END: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"</(?i-u:script|style)>").expect("a valid pattern"));

#[derive(Debug)]
pub(crate) struct Unseen<'t> {
    pub range: Range<usize>,
    pub kind: Kind<'t>,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Kind<'t> {
    Hidden,
    /// A template tag, with the words that it puts on the page.
    Tag(&'t str),
    /// A synced block, with the page that it names.
    Include(&'t str),
}

#[derive(Default)]
pub(crate) struct Scan<'t> {
    pub unseen: Vec<Unseen<'t>>,
    /// Where the source's heading lines start; `None` when there was nothing to look for.
    pub heading_lines: Option<HashSet<usize>>,
}

pub(crate) fn scan(text: &str) -> Scan<'_> {
    if !OPENER.is_match(text) {
        return Scan::default();
    }
    let (code, heading_lines) = code_and_headings(text);
    let mut scanner = Scanner { text, code, next_comment_end: 0 };
    let (mut unseen, mut from) = (Vec::new(), 0);
    while let Some(opener) = OPENER.find_at(text, from) {
        match scanner.read(opener.start(), opener.as_str()) {
            Some(found) => {
                from = found.range.end;
                unseen.push(found);
            }
            None => from = opener.start() + 1,
        }
    }
    Scan { unseen, heading_lines: Some(heading_lines) }
}

pub(crate) fn code_and_headings(text: &str) -> (Vec<Range<usize>>, HashSet<usize>) {
    let (arena, index) = (Arena::new(), LineIndex::new(text));
    let (mut code, mut headings) = (Vec::new(), HashSet::new());
    for node in syntax::parse(&arena, text).descendants() {
        let node = node.data();
        let Range { start, end } = index.range(node.sourcepos);
        match node.value {
            NodeValue::Code(_) | NodeValue::CodeBlock(_) => code.push(start..end),
            NodeValue::Heading(_) => {
                headings.insert(index.line_start(node.sourcepos.start.line));
            }
            _ => {}
        }
    }
    code.sort_by_key(|range| range.start);
    (code, headings)
}

struct Scanner<'t> {
    text: &'t str,
    code: Vec<Range<usize>>,
    /// Remembered, so that many openers without an end do not each search the whole text.
    next_comment_end: usize,
}

impl<'t> Scanner<'t> {
    fn read(&mut self, start: usize, opener: &str) -> Option<Unseen<'t>> {
        if self.in_code(start) || self.text[..start].ends_with('\\') {
            return None;
        }
        let rest = &self.text[start..];
        let hidden = |length| Some(Unseen { range: start..start + length, kind: Kind::Hidden });
        match opener {
            "<!--" => self.comment(start),
            "{{<" => self.tag(start, ">}}"),
            "{{%" => self.tag(start, "%}}"),
            "{{" => self.tag(start, "}}"),
            "{%" => self.tag(start, "%}"),
            "{/*" => hidden(self.window(start).find("*/}")? + 3),
            // Wiki.js gives an image's size as `![a](a.png =100x50)`, which is no image to CommonMark.
            _ if opener.starts_with(" =") => {
                self.is_in_target(start).then(|| hidden(opener.len() - 1))?
            }
            _ if opener.starts_with("import") => hidden(MDX_IMPORT.find(self.window(start))?.end()),
            _ if opener.starts_with('[') => hidden(rest.find(['\r', '\n']).unwrap_or(rest.len())),
            _ => hidden(RAW_TEXT_END.find(rest).map_or(rest.len(), |end| end.end())),
        }
    }

    fn comment(&mut self, start: usize) -> Option<Unseen<'t>> {
        let text = self.text;
        if self.next_comment_end < start + 2 {
            let found = memchr::memmem::find(&text.as_bytes()[start + 2..], b"-->");
            self.next_comment_end = found.map_or(text.len(), |at| start + 2 + at);
        }
        let close = self.next_comment_end;
        let opens_line = self.line_before(start).is_some_and(|before| before.trim().is_empty());
        // In running text, an opener without an end of its own is only being talked about.
        if !opens_line && (close == text.len() || self.in_code(close)) {
            return None;
        }
        let end = (close + 3).min(text.len());
        let after = text[end..].trim_start_matches([' ', '\t']);
        let alone = opens_line && (after.is_empty() || after.starts_with(['\r', '\n']));
        let inside = text.get(start + 4..close).unwrap_or_default().trim();
        let kind = match inside.strip_prefix("include:").map(str::trim) {
            Some(path) if alone && !path.is_empty() && !path.contains('\n') => Kind::Include(path),
            _ => Kind::Hidden,
        };
        Some(Unseen { range: start..end, kind })
    }

    fn tag(&self, start: usize, closer: &str) -> Option<Unseen<'t>> {
        let window = self.window(start);
        let inside = &window[2..2 + window[2..].find(closer)?];
        if inside.contains("\n\n") || inside.contains("\n\r\n") {
            return None;
        }
        let name = inside.trim_start_matches(['<', '%', '-']).split_whitespace().next();
        let is_heading = self.line_before(start).is_some_and(|before| {
            before.starts_with('#') && before.trim_start_matches('#').trim().is_empty()
        });
        let shown = match SHOWN_ARGUMENT.captures(inside).and_then(|found| found.get(1)) {
            Some(argument) => argument.as_str(),
            // A link needs its target, and a heading needs a name.
            None if is_heading || matches!(name, Some("ref" | "relref")) => {
                inside.split('"').nth(1).unwrap_or_default()
            }
            None => "",
        };
        Some(Unseen {
            range: start..start + 2 + inside.len() + closer.len(),
            kind: Kind::Tag(shown),
        })
    }

    fn is_in_target(&self, at: usize) -> bool {
        let before = &self.text[self.text.floor_char_boundary(at.saturating_sub(LONGEST_TAG))..at];
        before.rsplit_once("](").is_some_and(|(_, target)| !target.contains([')', '\n']))
    }

    fn window(&self, start: usize) -> &'t str {
        &self.text[start..self.text.floor_char_boundary(start + LONGEST_TAG)]
    }

    /// What precedes `at` on its line, if that is short enough to be indentation or a marker.
    fn line_before(&self, at: usize) -> Option<&'t str> {
        let from = self.text.floor_char_boundary(at.saturating_sub(40));
        match self.text[from..at].rsplit_once(['\r', '\n']) {
            Some((_, before)) => Some(before),
            None => (from == 0).then(|| &self.text[..at]),
        }
    }

    fn in_code(&self, at: usize) -> bool {
        let next = self.code.partition_point(|range| range.start <= at);
        next > 0 && self.code[next - 1].contains(&at)
    }
}
