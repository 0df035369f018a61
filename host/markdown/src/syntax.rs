//! The wiki's dialect of Markdown.

use std::borrow::Cow;
use std::sync::LazyLock;

use comrak::{Arena, Node, Options};

static OPTIONS: LazyLock<Options<'static>> = LazyLock::new(|| {
    let mut options = dialect();
    // A footnote belongs to the section that it is written in.
    options.parse.leave_footnote_definitions = true;
    options.parse.leave_link_reference_definitions = true;
    options
});

pub(crate) fn dialect() -> Options<'static> {
    let mut options = Options::default();
    let extension = &mut options.extension;
    extension.alerts = true;
    extension.autolink = true;
    extension.footnotes = true;
    extension.strikethrough = true;
    extension.table = true;
    extension.tasklist = true;
    extension.wikilinks_title_after_pipe = true;
    options
}

pub(crate) fn parse<'a>(arena: &'a Arena<'a>, text: &str) -> Node<'a> {
    // The parser widens NUL to three bytes, which would shift every column after it.
    let text = if text.contains('\0') { Cow::Owned(text.replace('\0', " ")) } else { text.into() };
    comrak::parse_document(arena, &text, &OPTIONS)
}
