//! Other tools' callouts, rewritten as HTML around their Markdown.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

use crate::lines::lines;
use crate::unseen;

const HUGO_KINDS: &str = "note|warning|caution|tip|info|important|danger";
const MOST_NESTING: usize = 3;

/// The groups are the indent, and then MkDocs', Docusaurus' or Hugo's kind, and the rest of the line.
static OPENER: LazyLock<Regex> = LazyLock::new(|| {
    let kinds = format!(
        r"(?:!!!|\?\?\?\+?) +([\w-]+)|:{{3,}} *([a-z]+)|\{{\{{[<%] *({HUGO_KINDS})\b[^}}]*[>%]\}}\}}"
    );
    Regex::new(&format!(r"(?m)^([ \t]*)(?:{kinds})(.*)")).expect("a valid pattern")
});
static HUGO_CLOSER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(&format!(r"\{{\{{[<%] */ *(?:{HUGO_KINDS}) *[>%]\}}\}}")).expect("a valid pattern")
});

/// One of five looks, whatever a tool calls it.
pub(super) fn opening_tag(kind: &str) -> String {
    let look = match &*kind.to_lowercase() {
        "tip" | "success" | "hint" | "check" | "done" => "tip",
        "important" | "question" | "example" => "important",
        "warning" | "attention" | "caution" => "warning",
        "danger" | "error" | "failure" | "bug" => "danger",
        _ => "note",
    };
    format!("<div class=\"callout callout-{look}\">")
}

/// `title` is HTML, and empty for the kind's name.
pub(super) fn title_tag(kind: &str, title: &str) -> String {
    let mut letters =
        kind.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase);
    let name: String =
        letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
    format!("<p class=\"callout-title\">{}</p>", if title.is_empty() { &name } else { title })
}

pub(super) fn as_html(source: &str) -> Cow<'_, str> {
    let mut text = Cow::Borrowed(source);
    // An indented callout looks like code until the one around it is rewritten.
    for _ in 0..MOST_NESTING {
        if OPENER.is_match(&text) {
            text = rewrite(&text).into();
        }
    }
    text
}

#[derive(PartialEq)]
enum Closer {
    Dedent,
    Colons,
    Hugo,
}

fn rewrite(source: &str) -> String {
    let code = unseen::code_and_headings(source).0;
    let in_code = |at: usize| {
        code[..code.partition_point(|range| range.start <= at)]
            .last()
            .is_some_and(|range| range.contains(&at))
    };
    let (mut text, mut open, mut at) =
        (String::with_capacity(source.len()), Vec::<(Closer, &str)>::new(), 0);
    let close = |text: &mut String, indent: &str| text.push_str(&format!("\n{indent}</div>\n\n"));
    for mut line in lines(source) {
        let is_code = in_code(at + line.len() - line.trim_start().len());
        at += line.len();
        if let Some((Closer::Dedent, indent)) = open.last() {
            let inside = line
                .strip_prefix(indent)
                .and_then(|rest| rest.strip_prefix("    ").or(rest.strip_prefix('\t')));
            if let Some(inside) = inside.or(line.trim().is_empty().then_some(line)) {
                text.extend([indent, inside]);
                continue;
            }
            close(&mut text, indent);
            open.pop();
        }
        let mut indent = "";
        if let Some(found) = OPENER.captures(line).filter(|_| !is_code && open.len() < MOST_NESTING)
        {
            let group = |number| found.get(number).map(|group| group.as_str());
            let (rest, kind) = (
                group(5).unwrap_or_default().trim(),
                group(2).or(group(3)).or(group(4)).unwrap_or_default(),
            );
            let closer = if group(2).is_some() {
                Closer::Dedent
            } else if group(3).is_some() {
                Closer::Colons
            } else {
                Closer::Hugo
            };
            let mut title = String::new();
            (indent, line) =
                (group(1).unwrap_or_default(), if closer == Closer::Hugo { rest } else { "" });
            if closer != Closer::Hugo {
                super::escape(&mut title, rest.trim_matches(['"', '[', ']']));
            }
            text.push_str(&format!("{indent}{}{}\n\n", opening_tag(kind), title_tag(kind, &title)));
            open.push((closer, indent));
            if line.is_empty() {
                continue;
            }
        }
        let closing = match open.last() {
            Some((Closer::Hugo, _)) => {
                HUGO_CLOSER.find(line).map(|found| (&line[..found.start()], &line[found.end()..]))
            }
            Some((Closer::Colons, _))
                if !is_code
                    && line.trim().len() >= 3
                    && line.trim().trim_matches(':').is_empty() =>
            {
                Some(("", ""))
            }
            _ => None,
        };
        match closing.and_then(|parts| Some((parts, open.pop()?.1))) {
            Some(((before, after), own_indent)) => {
                text.extend([indent, before, "\n"]);
                close(&mut text, own_indent);
                text.extend([own_indent, after.trim(), "\n"]);
            }
            None => {
                text.extend([indent, line, if line.ends_with(['\n', '\r']) { "" } else { "\n" }])
            }
        }
    }
    open.iter().rev().for_each(|(_, indent)| close(&mut text, indent));
    text
}
