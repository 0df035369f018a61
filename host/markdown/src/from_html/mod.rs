//! HTML as Markdown.

mod table;

use htmd::element_handler::{HandlerResult, Handlers};
use htmd::node::Node;
use htmd::options::{BrStyle, BulletListMarker, HrStyle, NestingDepthLimit, Options};
use htmd::{Element, HtmlToMarkdown};

use crate::lines::lines;
use crate::render::is_too_deep;

/// The converter recurses.
const DEEPEST: usize = 200;

/// `None` when it is nested too deeply.
pub(crate) fn markdown_of(html: &str) -> Option<String> {
    if is_too_deep(html) {
        return None;
    }
    let options = Options {
        br_style: BrStyle::Backslash,
        hr_style: HrStyle::Asterisks,
        bullet_list_marker: BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        bare_pre_as_code_block: true,
        nesting_depth_limit: NestingDepthLimit::Error(DEEPEST),
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder()
        .options(options)
        .skip_tags(vec!["script", "style", "template"])
        .add_handler(vec!["h1", "h2", "h3", "h4", "h5", "h6"], heading)
        .add_handler(vec!["div", "blockquote"], callout)
        .add_handler(vec!["table"], table::convert)
        .add_handler(
            vec!["br", "input", "s", "del", "strike", "sup", "sub", "kbd", "mark", "u"],
            inline,
        )
        .add_handler(vec!["iframe", "oembed", "video", "audio"], embedded);
    Some(converter.build().convert(html).ok()? + "\n")
}

/// Wiki.js writes an HTML page's fields into a comment at its top. Gives them and what follows.
fn split_fields(file: &str) -> Option<(&str, &str)> {
    let rest = file.trim_start_matches('\u{feff}').trim_start().strip_prefix("<!--")?;
    let inside: usize = lines(rest).take_while(|line| line.trim() != "-->").map(str::len).sum();
    let (fields, body) = (&rest[..inside], rest[inside..].trim_start().strip_prefix("-->")?);
    let has = |key: &str| lines(fields).any(|line| line.starts_with(key));
    (has("title:") && (has("published:") || has("editor:"))).then_some((fields.trim(), body))
}

/// Whether a file that starts with `opening` is a page of a Wiki.js export.
pub fn is_html_page(opening: &str) -> bool {
    split_fields(opening).is_some()
}

/// Such a page as Markdown with front matter, or what is wrong with it.
pub fn convert_html_page(file: &str) -> Result<String, &'static str> {
    let (fields, body) =
        split_fields(file).ok_or("it does not open with Wiki.js's comment of fields")?;
    let markdown = markdown_of(body).ok_or("its HTML is nested too deeply")?;
    Ok(format!("---\n{}\n---\n\n{markdown}", crate::unify_endings(fields)))
}

/// Links were written for its id.
fn heading(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let written = handlers.fallback(element)?;
    let is_plain =
        |id: &str| id.chars().all(|letter| letter.is_alphanumeric() || "_-.:".contains(letter));
    let id = element.node.attr("id").filter(|id| !id.is_empty() && is_plain(id));
    Some(match id.filter(|_| !written.content.trim_matches(['#', ' ', '\n']).is_empty()) {
        Some(id) => {
            format!("{} {{#{}}}\n\n", written.content.trim_end(), id.replace('_', "\\_")).into()
        }
        None => written,
    })
}

/// Asciidoctor's `admonitionblock KIND`, and Wiki.js's `is-KIND`.
fn callout(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let classes =
        |node: &Node| node.attr("class").map(|names| names.to_string()).unwrap_or_default();
    let own = classes(element.node);
    let cell = own.strip_prefix("admonitionblock ").and_then(|kind| {
        Some((
            kind,
            element
                .node
                .find(|node| node.tag_name() == Some("td") && classes(node) == "content")?,
        ))
    });
    let (kind, content) = match (&cell, own.strip_prefix("is-")) {
        (Some((kind, cell)), _) => (*kind, cell),
        (None, Some(kind)) if element.tag == "blockquote" => (kind, element.node),
        _ => return handlers.fallback(element),
    };
    let kind = match kind.split(' ').next() {
        Some("tip" | "success") => "TIP",
        Some("important") => "IMPORTANT",
        Some("warning") => "WARNING",
        Some("caution" | "danger") => "CAUTION",
        _ => "NOTE",
    };
    let text = handlers.walk_children_content(content, element.context);
    let quoted: String =
        text.trim().lines().map(|line| format!("> {line}").trim_end().to_owned() + "\n").collect();
    Some(format!("\n\n> [!{kind}]\n{quoted}\n").into())
}

/// What the converter would drop, or get wrong.
fn inline(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let is_in_code = std::iter::successors(element.node.parent(), Node::parent)
        .any(|above| matches!(above.tag_name(), Some("pre" | "code")));
    let text = || handlers.walk_children_content(element.node, element.context);
    Some(match element.tag {
        "br" if is_in_code => "\n".into(),
        "input" if element.node.attr("type").is_some_and(|kind| &*kind == "checkbox") => {
            if element.node.attr("checked").is_some() { "[x] " } else { "[ ] " }.into()
        }
        "br" | "input" => return handlers.fallback(element),
        _ if is_in_code => text().into(),
        "s" | "strike" => format!("<del>{}</del>", text()).into(),
        tag => format!("<{tag}>{}</{tag}>", text()).into(),
    })
}

/// No page embeds another site, so it becomes a link.
fn embedded(handlers: &dyn Handlers, element: &Element) -> Option<HandlerResult> {
    let source = element.node.attr("src").or_else(|| element.node.attr("url"));
    match source.filter(|source| !source.contains(['<', '>', '[', ']', '\n', '\\'])) {
        Some(source) => Some(format!("[{0}](<{0}>)", &*source).into()),
        None => handlers.fallback(element),
    }
}
