//! One walk over a page for its outline, its links and its plain text.

use std::collections::HashSet;
use std::sync::LazyLock;

use comrak::arena_tree::NodeEdge;
use comrak::nodes::NodeValue;
use comrak::{Arena, Node};
use regex::Regex;

use crate::lines::LineIndex;
use crate::links::{Link, LinkKind};
use crate::outline::{self, Heading};
use crate::readable::Readable;
use crate::unseen::{self, Kind};
use crate::{html, syntax};

/// The markers of other tools' callouts, at the start of a line.
static CALLOUT_MARKER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"^(?::{3,} *[a-z-]*|(?:!!!|\?\?\?\+?) +[a-z-]+|\{\.[a-z][^{}]*\}|\[![A-Za-z-]+\][+-]?)",
    )
    .expect("a valid pattern")
});

#[derive(Debug, Default)]
pub struct Analysis {
    pub outline: Vec<Heading>,
    /// Each link once; those within the page (`#anchor`) are left out.
    pub links: Vec<Link>,
    /// The text before the first heading, then that from each heading to the next.
    pub passages: Vec<Passage>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Passage {
    /// Empty before the first heading.
    pub anchor: String,
    pub text: String,
    /// Its code spans.
    pub code: Vec<String>,
}

pub fn analyse(source: &str) -> Analysis {
    let scan = unseen::scan(source);
    let readable = Readable::new(source, &scan.unseen, |_| None);
    let (arena, index) = (Arena::new(), LineIndex::new(&readable.text));
    let source_index = LineIndex::new(source);
    let mut walk = Walk::default();
    // Not recursive, so that deep nesting cannot overflow the stack.
    for edge in syntax::parse(&arena, &readable.text).traverse() {
        let (NodeEdge::Start(node) | NodeEdge::End(node)) = edge;
        let heading = match &node.data().value {
            NodeValue::Heading(heading) => {
                let at = readable.origin(index.range(node.data().sourcepos).start);
                let start = source_index.start_of_line_at(at);
                // Taking a comment out must not make a heading of what was none.
                let real = scan.heading_lines.as_ref().is_none_or(|lines| lines.contains(&start));
                real.then_some((heading.level, start))
            }
            _ => None,
        };
        match (edge, heading) {
            (NodeEdge::Start(_), Some(_)) => walk.end_passage(),
            (NodeEdge::End(_), Some((level, start))) => walk.end_heading(level, start),
            (NodeEdge::Start(node), None) => walk.enter(node),
            (NodeEdge::End(node), None) => walk.leave(node),
        }
    }
    walk.end_passage();

    let mut analysis = walk.analysis;
    outline::complete(&mut analysis.outline, source.len());
    for (passage, heading) in analysis.passages[1..].iter_mut().zip(&analysis.outline) {
        passage.anchor.clone_from(&heading.anchor);
    }
    analysis.links.extend(scan.unseen.iter().filter_map(|unseen| match unseen.kind {
        Kind::Include(path) => Some(Link::new(LinkKind::Include, path)),
        _ => None,
    }));
    let mut seen = HashSet::new();
    analysis.links.retain(|link| {
        !link.target.is_empty() && !link.target.starts_with('#') && seen.insert(link.clone())
    });
    analysis
}

#[derive(Default)]
struct Walk {
    analysis: Analysis,
    text: String,
    code: Vec<String>,
    wikilink_start: usize,
}

impl Walk {
    fn enter(&mut self, node: Node<'_>) {
        let links = &mut self.analysis.links;
        match &node.data().value {
            NodeValue::Text(text) => {
                let opens_line = self.text.is_empty() || self.text.ends_with('\n');
                let marker = (opens_line && text.starts_with([':', '!', '?', '{', '[']))
                    .then(|| CALLOUT_MARKER.find(text))
                    .flatten();
                self.text.push_str(&text[marker.map_or(0, |marker| marker.end())..]);
            }
            NodeValue::Code(code) => {
                self.text.push_str(&code.literal);
                self.code.push(code.literal.clone());
            }
            NodeValue::CodeBlock(block) => self.text.push_str(&block.literal),
            NodeValue::HtmlBlock(block) => html::read(&block.literal, &mut self.text, links),
            NodeValue::HtmlInline(tag) => html::read(tag, &mut self.text, links),
            NodeValue::SoftBreak | NodeValue::LineBreak => self.text.push('\n'),
            NodeValue::Link(link) | NodeValue::Image(link) => {
                links.push(Link::new(LinkKind::Url, &link.url));
            }
            NodeValue::WikiLink(_) => self.wikilink_start = self.text.len(),
            NodeValue::Alert(alert) => {
                self.text.extend([alert.title.as_deref().unwrap_or_default(), "\n"]);
            }
            _ => {}
        }
    }

    fn leave(&mut self, node: Node<'_>) {
        match &node.data().value {
            NodeValue::WikiLink(link) => {
                self.analysis.links.push(Link::wiki(&link.url, &self.text[self.wikilink_start..]));
            }
            value if value.block() && !self.text.ends_with("\n\n") => self.text.push_str("\n\n"),
            _ => {}
        }
    }

    fn end_heading(&mut self, level: u8, start: usize) {
        let heading = Heading::new(level, &self.text, start);
        self.text = format!("{}\n\n", heading.text);
        self.analysis.outline.push(heading);
    }

    fn end_passage(&mut self) {
        let text = self.text.trim().to_owned();
        self.analysis.passages.push(Passage {
            anchor: String::new(),
            text,
            code: std::mem::take(&mut self.code),
        });
        self.text.clear();
    }
}
