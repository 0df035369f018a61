//! AsciiDoc, by way of HTML and Markdown. Only its outline has to point into the source.

use std::collections::HashSet;
use std::sync::LazyLock;

use asciidoc_html5::{Options, SafeMode};
use asciidoc_parser::HasSpan;
use asciidoc_parser::blocks::{Block, FindBlocks, IsBlock, SectionType};

use regex::Regex;

use crate::lines::{LineIndex, lines};
use crate::{Analysis, Heading, Passage, from_html, html, outline, unify_endings};

const NOT_CONVERTED: &str = "*This AsciiDoc is too large or too intricate to be converted.*\n\n";
const MOST_BYTES: usize = 512 << 10;
const MOST_SECTIONS: usize = 2000;
/// Of the cells and columns that a table's `3*` and `3+` stand for.
const MOST_REPEATS: usize = 5000;
/// Each mark of formatting may be looked for through the rest of its paragraph.
const MOST_MARK_BYTES: usize = 200_000_000;

static REPEAT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([0-9.]+|\})[*+][.<^>a-z]{0,5}[|!]").expect("a valid pattern"));
static COLUMNS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"([0-9]+)\s*\*|cols\s*=\s*["']?([0-9]+)["']?\s*[,\]]|\{"#)
        .expect("a valid pattern")
});

pub(crate) struct Converted {
    pub markdown: String,
    outline: Vec<Heading>,
}

/// What cannot be converted is shown as it is written.
pub(crate) fn convert(source: &str) -> Converted {
    is_affordable(source)
        .then(|| std::panic::catch_unwind(|| try_convert(source)).ok())
        .flatten()
        .flatten()
        .unwrap_or_else(|| Converted {
            markdown: [NOT_CONVERTED]
                .into_iter()
                .chain(lines(source).flat_map(|line| ["    ", line]))
                .collect(),
            outline: Vec::new(),
        })
}

/// The parser has no limits of its own, and a few bytes can cost it minutes or gigabytes.
fn is_affordable(source: &str) -> bool {
    let (mut sections, mut marks, mut mark_bytes) = (0, 0, 0);
    let mut repeats = Vec::from_iter(REPEAT.captures_iter(source));
    for line in lines(source) {
        marks *= usize::from(!line.trim().is_empty());
        marks += line.bytes().filter(|byte| b"*_`[<#^~+(".contains(byte)).count();
        mark_bytes += marks * line.len();
        sections += usize::from(line.starts_with(['=', '#']) && line.contains(' '));
        repeats.extend(COLUMNS.captures_iter(if line.starts_with('[') && line.contains("cols") {
            line
        } else {
            ""
        }));
    }
    // An attribute in the place of a number could be any.
    let counts = repeats.iter().flat_map(|found| {
        found.get(1).or(found.get(2)).map_or("}", |count| count.as_str()).split('.')
    });
    let counts = counts
        .filter(|count| !count.is_empty())
        .map(|count| count.parse().unwrap_or(usize::MAX).max(1));
    let is_nested = source.contains("!===") || source.contains("separator");
    let repeats = counts.fold(1_usize, |all, count| {
        if is_nested { all.saturating_mul(count) } else { all.saturating_add(count) }
    });
    source.len() <= MOST_BYTES
        && sections <= MOST_SECTIONS
        && repeats <= MOST_REPEATS
        && mark_bytes <= MOST_MARK_BYTES
}

fn try_convert(source: &str) -> Option<Converted> {
    // The secure mode reads no file: an `include::` becomes a link.
    let options =
        Options::new().safe_mode(SafeMode::Secure).embedded(true).set("showtitle").unset("toc");
    let document = asciidoc_html5::load_with(&unify_endings(source), &options);
    let (index, mut outline) = (LineIndex::new(source), Vec::<Heading>::new());
    let mut add = |level: usize, title: &str, id: Option<&str>, span| {
        let (mut text, start) = (String::new(), index.line_start(document.origin_of(span).line));
        html::read(title, &mut text, &mut Vec::new());
        if outline.last().is_none_or(|last| last.start < start) {
            let heading = Heading::new(level.min(6) as u8, &text, start);
            outline.push(Heading { anchor: id.unwrap_or_default().to_owned(), ..heading });
        }
    };
    let header = document.header();
    if let Some((title, span)) = header.title().zip(header.title_source()) {
        add(1, title, header.id(), span);
    }
    for block in document.descendant_blocks() {
        if let Block::Section(section) = block
            && section.section_type() != SectionType::Discrete
        {
            add(section.level() + 1, section.section_title(), section.id(), section.span());
        }
    }
    outline::complete(&mut outline, source.len());
    let markdown =
        from_html::markdown_of(&asciidoc_html5::convert_document_with(&document, &options))?;
    Some(Converted { markdown, outline })
}

pub(crate) fn analyse(source: &str) -> Analysis {
    let Converted { markdown, outline } = convert(source);
    let Analysis { links, passages: shown, .. } = crate::analyse(&markdown);
    let anchors: HashSet<&str> = outline.iter().map(|heading| &*heading.anchor).collect();
    let mut passages = Vec::<Passage>::new();
    for passage in shown {
        match passages.last_mut() {
            // A heading that opens no section.
            Some(last) if !anchors.contains(&*passage.anchor) => {
                last.text.extend(["\n\n", &passage.text]);
                last.code.extend(passage.code);
            }
            _ => passages.push(passage),
        }
    }
    Analysis { outline, links, passages }
}
