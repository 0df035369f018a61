//! AsciiDoc, by way of HTML and Markdown. Only its outline has to point into the source.

use std::collections::HashSet;

use asciidoc_html5::{Options, SafeMode};
use asciidoc_parser::HasSpan;
use asciidoc_parser::blocks::{Block, FindBlocks, IsBlock, SectionType};

use crate::lines::{LineIndex, lines};
use crate::{Analysis, Heading, Passage, from_html, html, outline, unify_endings};

pub(crate) struct Converted {
    pub markdown: String,
    outline: Vec<Heading>,
}

/// What cannot be converted is shown as it is written.
pub(crate) fn convert(source: &str) -> Converted {
    std::panic::catch_unwind(|| try_convert(source)).ok().flatten().unwrap_or_else(|| Converted {
        markdown: lines(source).flat_map(|line| ["    ", line]).collect(),
        outline: Vec::new(),
    })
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
