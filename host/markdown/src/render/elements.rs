//! The elements that are written otherwise than the library would.

use std::collections::{HashMap, VecDeque};
use std::fmt::{self, Write};
use std::sync::LazyLock;

use comrak::Node;
use comrak::html::{ChildRendering, Context, format_node_default};
use comrak::nodes::NodeValue;
use regex::Regex;

use super::{Holes, Painter, Piece, callouts};
use crate::{Heading, Link, outline};

/// The sanitiser's time grows with the square of the depth, and browsers stop nesting too.
const DEEPEST: usize = 100;
const IMAGE_EXTENSIONS: [&str; 8] =
    [".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg", ".avif", ".bmp"];

/// Wiki.js writes classes after a block, such as `{.is-info}` or `{.links-list}`.
static CLASSES: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^\{\.(is-)?([a-z][\w-]*)[^{}]*\}$").expect("a valid pattern"));

pub(super) struct State<'s, 'p> {
    pub holes: &'s mut Holes,
    /// The anchors that the headings with each text have, in order.
    pub anchors: HashMap<String, VecDeque<String>>,
    /// The text of the first heading, until that has been left out.
    pub title: Option<&'s str>,
    pub paint: Painter<'p>,
    pub depth: usize,
}

pub(super) fn format(
    context: &mut Context<State>,
    node: Node<'_>,
    is_entering: bool,
) -> Result<ChildRendering, fmt::Error> {
    let depth = context.user.depth - usize::from(!is_entering);
    context.user.depth = depth + usize::from(is_entering);
    if depth > DEEPEST && node.first_child().is_some() {
        return Ok(ChildRendering::HTML);
    }
    let value = &node.data().value;
    match (value, is_entering) {
        (NodeValue::Heading(heading), true) => {
            let text = Heading::new(heading.level, &text_of(node), 0).text;
            let anchor = context.user.anchors.get_mut(&text).and_then(VecDeque::pop_front);
            let is_title = context.user.title.take_if(|title| *title == text).is_some();
            context.cr()?;
            if is_title {
                context.write_str("<span")?
            } else {
                write!(context, "<h{}", heading.level)?
            }
            if let Some(anchor) = anchor {
                context
                    .write_str(" id=\"")
                    .and_then(|()| context.escape(&anchor))
                    .and_then(|()| context.write_str("\""))?;
            }
            context.write_str(if is_title { "></span>" } else { ">" })?;
            if is_title {
                node.children().collect::<Vec<_>>().iter().for_each(|child| child.detach());
                return Ok(ChildRendering::Skip);
            }
        }
        (NodeValue::Heading(heading), false) => writeln!(context, "</h{}>", heading.level)?,
        (NodeValue::Text(text), true)
            if node.next_sibling().is_none()
                && node
                    .parent()
                    .is_some_and(|parent| matches!(parent.data().value, NodeValue::Heading(_))) =>
        {
            context.escape(outline::without_anchor(text).trim_end())?;
        }
        (NodeValue::Text(text), true) if CLASSES.is_match(text) => {}
        (NodeValue::CodeBlock(block), true) => {
            let language = block.info.split([' ', ',', '{', ':']).next().unwrap_or_default();
            let Some(html) = (context.user.paint)(language, &block.literal) else {
                return format_node_default(context, node, true);
            };
            let marker = context.user.holes.dig(Piece::Html(html));
            write!(context, "<div>{marker}</div>")?;
        }
        (NodeValue::WikiLink(wikilink), true) => {
            let link = Link::wiki(&wikilink.url, &text_of(node));
            let is_image = wikilink.embed
                && IMAGE_EXTENSIONS
                    .iter()
                    .any(|extension| link.target.to_lowercase().ends_with(extension));
            let marker = context.user.holes.dig(Piece::Href(link.clone()));
            if is_image {
                write!(context, "<img src=\"{marker}\"")?;
                // Obsidian writes a width in the label's place.
                if let Some(width) = link.label.and_then(|label| label.parse::<u16>().ok()) {
                    write!(context, " width=\"{width}\"")?;
                }
                context
                    .write_str(" alt=\"")
                    .and_then(|()| context.escape(&link.target))
                    .and_then(|()| context.write_str("\">"))?;
            } else {
                let label = context.user.holes.dig(Piece::Label(link));
                write!(context, "<a href=\"{marker}\">{label}</a>")?;
            }
            return Ok(ChildRendering::Skip);
        }
        (NodeValue::Callout(callout), true) => {
            context.write_str(&callouts::opening_tag(&callout.callout_type))?;
            if !node.first_child().is_some_and(|first| {
                matches!(first.data().value, NodeValue::CalloutTitle)
                    && first.first_child().is_some()
            }) {
                context.write_str(&callouts::title_tag(&callout.callout_type, ""))?;
            }
        }
        (NodeValue::CalloutTitle, _) if node.first_child().is_some() => {
            context.write_str(if is_entering { "<p class=\"callout-title\">" } else { "</p>" })?
        }
        (NodeValue::Callout(_), false) => context.write_str("</div>")?,
        (NodeValue::BlockQuote, _) if let Some(kind) = callout_class(node) => {
            context.write_str(&if is_entering {
                callouts::opening_tag(&kind)
            } else {
                "</div>".to_owned()
            })?;
        }
        (NodeValue::WikiLink(_) | NodeValue::CalloutTitle, _) => {}
        _ => return format_node_default(context, node, is_entering),
    }
    Ok(ChildRendering::HTML)
}

fn text_of(node: Node<'_>) -> String {
    let mut text = String::new();
    for inner in node.descendants() {
        match &inner.data().value {
            NodeValue::Text(words) => text.push_str(words),
            NodeValue::Code(code) => text.push_str(&code.literal),
            NodeValue::HtmlInline(tag) => crate::html::read(tag, &mut text, &mut Vec::new()),
            NodeValue::SoftBreak | NodeValue::LineBreak => text.push(' '),
            _ => {}
        }
    }
    text
}

/// The `{.is-KIND}` on a quote's last line, or the line after it.
fn callout_class(quote: Node<'_>) -> Option<String> {
    let candidates = [
        quote.last_child().and_then(|block| block.last_child()),
        quote.next_sibling().and_then(|block| block.first_child()),
    ];
    candidates.into_iter().flatten().find_map(|inline| {
        let data = inline.data();
        let found = CLASSES.captures(data.value.text()?)?;
        found.get(1).map(|_| found[2].to_owned())
    })
}
