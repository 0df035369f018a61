//! The text and links in HTML that a page holds.

use html5gum::emitters::callback::{CallbackEmitter, CallbackEvent};
use html5gum::{Span, Tokenizer};

use crate::links::{Link, LinkKind};

/// Tags that do not part the words on either side of them.
const INLINE: [&str; 15] = [
    "a", "abbr", "b", "code", "em", "i", "kbd", "mark", "s", "small", "span", "strong", "u", "var",
    "wbr",
];

pub(crate) fn read(html: &str, text: &mut String, links: &mut Vec<Link>) {
    let mut in_link_attribute = false;
    let emitter = CallbackEmitter::new(|event: CallbackEvent<'_>, _: Span<()>| -> Option<()> {
        match event {
            CallbackEvent::String { value } => text.push_str(&String::from_utf8_lossy(value)),
            CallbackEvent::OpenStartTag { name } | CallbackEvent::EndTag { name }
                if !INLINE.iter().any(|inline| inline.as_bytes() == name) =>
            {
                text.push(' ');
            }
            CallbackEvent::AttributeName { name } => {
                in_link_attribute = matches!(name, b"href" | b"src");
            }
            CallbackEvent::AttributeValue { value } if in_link_attribute => {
                links.push(Link::new(LinkKind::Url, String::from_utf8_lossy(value).trim()));
            }
            _ => {}
        }
        None
    });
    Tokenizer::new_with_emitter(html, emitter).for_each(drop);
}

pub(crate) fn undescribed_images(html: &str) -> impl Iterator<Item = String> {
    Tokenizer::new(html).flatten().filter_map(|token| {
        let html5gum::Token::StartTag(tag) = token else { return None };
        let attribute = |name: &[u8]| {
            tag.attributes
                .get(name)
                .map(|value| String::from_utf8_lossy(value).trim().to_owned())
                .unwrap_or_default()
        };
        (&tag.name[..] == b"img" && attribute(b"alt").is_empty()).then(|| attribute(b"src"))
    })
}
