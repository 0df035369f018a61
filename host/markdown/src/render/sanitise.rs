//! Takes every script, style and form out of HTML, and makes a hole of every link.

use std::borrow::Cow;
use std::sync::{Arc, Mutex};

use html5gum::Tokenizer;
use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};

use super::{Holes, Piece};
use crate::{Link, LinkKind};

/// Of unclosed tags. The parser's time grows with the square of this.
const DEEPEST: usize = 1000;
const NEED_NO_END: [&[u8]; 12] =
    [b"br", b"hr", b"img", b"input", b"wbr", b"col", b"p", b"li", b"td", b"th", b"tr", b"source"];
const CALLOUT_CLASSES: [&str; 6] = [
    "callout",
    "callout-note",
    "callout-tip",
    "callout-important",
    "callout-warning",
    "callout-danger",
];

pub(super) fn clean(html: &str, holes: Holes) -> (String, Holes) {
    if is_too_deep(html) {
        return ("<p>This page's HTML is nested too deeply to be shown.</p>".to_owned(), holes);
    }
    let holes = Arc::new(Mutex::new(holes));
    let shared = holes.clone();
    let mut builder = ammonia::Builder::default();
    builder
        .rm_tags(["area", "map", "nav", "header", "footer", "aside", "article"])
        .add_tags(["input", "section", "tfoot"])
        .add_generic_attributes(["id", "dir"])
        .add_tag_attributes("a", ["name"])
        .add_tag_attributes("details", ["open"])
        .add_tag_attributes("input", ["checked"])
        .set_tag_attribute_value("input", "type", "checkbox")
        .set_tag_attribute_value("input", "disabled", "")
        .set_tag_attribute_value("input", "aria-label", "Done")
        .set_tag_attribute_value("img", "loading", "lazy")
        // What scrolls must be reachable by keyboard.
        .set_tag_attribute_value("pre", "tabindex", "0")
        .set_tag_attribute_value("table", "tabindex", "0")
        .add_allowed_classes("div", CALLOUT_CLASSES)
        .add_allowed_classes("p", ["callout-title"])
        .add_allowed_classes("section", ["footnotes"])
        .add_url_schemes(["data"])
        .link_rel(None)
        .attribute_filter(move |element, attribute, value| {
            let mut holes = shared.lock().expect("only this thread has it");
            let piece = match (element, attribute) {
                ("a", "href") => Piece::Href,
                ("img", "src") => Piece::Src,
                // In the editor's preview, these would take the place of the form's own properties.
                ("img" | "input", "id") => return None,
                // Unclosed HTML can swallow a marker, whose piece must not land in an attribute.
                _ => return (!value.contains(&holes.mark)).then_some(value.into()),
            };
            let link = match holes.take(value) {
                Some(Piece::Href(link)) => link,
                _ if value.contains(&holes.mark) => return None,
                _ => Link::new(LinkKind::Url, value.trim()),
            };
            Some(Cow::Owned(holes.dig(piece(link))))
        });
    let html = builder.clean(html).to_string();
    drop(builder);
    (
        html,
        Arc::into_inner(holes)
            .and_then(|holes| holes.into_inner().ok())
            .expect("the filter is gone"),
    )
}

pub(crate) fn is_too_deep(html: &str) -> bool {
    let mut open = Vec::<Vec<u8>>::new();
    let emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: html5gum::Span<()>| {
        match event {
            CallbackEvent::OpenStartTag { name } if !NEED_NO_END.contains(&name) => {
                open.push(name.to_vec())
            }
            CallbackEvent::EndTag { name } => {
                open.truncate(open.iter().rposition(|each| each == name).unwrap_or(open.len()))
            }
            _ => {}
        }
        (open.len() > DEEPEST).then_some(())
    });
    Tokenizer::new_with_emitter(html, emitter).next().is_some()
}
