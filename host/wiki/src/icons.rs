//! The one icon set that pages choose from: Lucide.

use std::collections::HashMap;
use std::sync::LazyLock;

use lucide_static_svg::Icon;

pub const COLORS: [&str; 9] =
    ["gray", "red", "orange", "yellow", "green", "teal", "blue", "purple", "pink"];
const MOST_SUGGESTIONS: usize = 8;

/// The icon as an `<svg>` element that is drawn in the current colour.
pub fn svg(name: &str) -> Option<&'static str> {
    static BY_NAME: LazyLock<HashMap<&str, Icon>> =
        LazyLock::new(|| Icon::all().iter().map(|icon| (icon.name(), *icon)).collect());
    BY_NAME.get(name).map(|icon| icon.svg_str())
}

/// Names that share a word with `name`, or else a few common ones.
pub(crate) fn suggestions(name: &str) -> Vec<&'static str> {
    let name = name.to_lowercase();
    let words = Vec::from_iter(name.split(|letter: char| !letter.is_alphanumeric()).take(5));
    let mut names = Vec::from_iter(Icon::all().iter().map(|icon| icon.name()));
    names.retain(|known| known.split('-').any(|word| words.contains(&word)));
    names.sort_by_key(|known| known.len());
    names.truncate(MOST_SUGGESTIONS);
    if names.is_empty() {
        vec!["book-open", "file-text", "rocket", "shield", "users"]
    } else {
        names
    }
}

pub fn is_color(text: &str) -> bool {
    let is_hex =
        |digits: &str| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    COLORS.contains(&text) || text.strip_prefix('#').is_some_and(is_hex)
}
