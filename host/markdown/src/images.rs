use comrak::Arena;
use comrak::nodes::NodeValue;

use crate::{html, readable, syntax};

/// The sources of the images that have no description for those who cannot see them.
pub fn undescribed_images(source: &str) -> Vec<String> {
    let (arena, mut found) = (Arena::new(), Vec::new());
    for node in syntax::parse(&arena, &readable(source, |_| None)).descendants() {
        let has_words = || {
            node.descendants()
                .any(|inner| inner.data().value.text().is_some_and(|text| !text.trim().is_empty()))
        };
        match &node.data().value {
            NodeValue::Image(image) if !has_words() => found.push(image.url.clone()),
            NodeValue::HtmlInline(tag) => found.extend(html::undescribed_images(tag)),
            NodeValue::HtmlBlock(block) => found.extend(html::undescribed_images(&block.literal)),
            _ => {}
        }
    }
    found
}
