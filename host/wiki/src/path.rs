//! Paths, tags and locales in the one form in which they are stored and compared.

use percent_encoding::{AsciiSet, CONTROLS};
use unicode_normalization::UnicodeNormalization;

use crate::{Code, Result};

pub const HOME: &str = "home";
pub const PAGE_EXTENSIONS: [&str; 4] = ["md", "markdown", "mdx", "adoc"];
/// The names of a folder's own page, the strongest claim first.
pub const INDEX_NAMES: [&str; 3] = ["index", "_index", "readme"];
/// PostgreSQL cannot index much longer values.
pub const LONGEST_PATH: usize = 1000;

/// Brackets too, so that a URL can stand in a Markdown link.
const ESCAPED: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'#')
    .add(b'%')
    .add(b'(')
    .add(b')')
    .add(b'<')
    .add(b'>')
    .add(b'?')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// NFC and lower case, with hyphens for spaces.
pub fn fold(text: &str) -> String {
    let spaced =
        |letter: char| if letter.is_whitespace() || letter.is_control() { '-' } else { letter };
    let letters = text.trim().chars().map(spaced);
    if text.is_ascii() {
        return letters.map(|letter| letter.to_ascii_lowercase()).collect();
    }
    letters.flat_map(char::to_lowercase).nfc().collect()
}

/// Folded like a path, and without the `#` that Obsidian writes before one.
pub fn fold_tag(tag: &str) -> String {
    fold(tag.trim().trim_start_matches('#'))
}

pub fn fold_locale(tag: &str) -> String {
    fold(tag).replace('_', "-")
}

/// Folds each segment, and drops the empty ones and those that `..` takes back.
pub fn normalise(path: &str) -> String {
    let mut segments = Vec::new();
    for segment in path.split('/').map(fold) {
        match &*segment {
            "" | "." => {}
            ".." => drop(segments.pop()),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

/// By whole segments: `hr` holds `hr` and `hr/pay`, and not `hrm`.
pub fn is_under(path: &str, prefix: &str) -> bool {
    below(path, prefix).is_some()
}

/// What is left of `path` below `prefix`.
pub fn below<'p>(path: &'p str, prefix: &str) -> Option<&'p str> {
    match path.strip_prefix(prefix)? {
        rest if rest.is_empty() || prefix.is_empty() => Some(rest),
        rest => rest.strip_prefix('/'),
    }
}

pub fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() {
        [folder, name].concat()
    } else {
        format!("{folder}/{name}")
    }
}

/// The folder and the last segment.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// `file` without its extension, if that is a page's.
pub fn page_stem(file: &str) -> Option<&str> {
    let (stem, extension) = file.rsplit_once('.')?;
    PAGE_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known)).then_some(stem)
}

/// The path that a normalised file name, or a link to one, stands for.
pub fn of_file(file: &str) -> String {
    let stem = page_stem(file).or_else(|| file.strip_suffix(".html")).unwrap_or(file);
    let (folder, name) = split(stem);
    let path = if INDEX_NAMES.contains(&name) { folder } else { stem };
    if path.is_empty() { HOME.to_owned() } else { unreserved(path) }
}

/// A first segment that starts with `_` belongs to the server, and dots alone are no name.
pub fn unreserved(path: &str) -> String {
    let segments = path.trim_start_matches('_').split('/');
    let named = segments
        .map(|segment| if segment.trim_matches('.').is_empty() { "untitled" } else { segment });
    named.collect::<Vec<_>>().join("/")
}

/// Letters outside ASCII stay as they are: they are valid in an IRI, and a third of the bytes.
pub fn encode(path: &str) -> String {
    let mut encoded = String::with_capacity(path.len());
    for piece in path.split_inclusive(|letter: char| !letter.is_ascii()) {
        let ascii = piece.trim_end_matches(|letter: char| !letter.is_ascii());
        encoded.extend(percent_encoding::utf8_percent_encode(ascii, ESCAPED));
        encoded.push_str(&piece[ascii.len()..]);
    }
    encoded
}

/// The path that a new page or asset gets when it is asked for as `written`.
pub(crate) fn checked(written: &str) -> Result<String> {
    /// File systems take 255 bytes, and an export adds to the name.
    const LONGEST_SEGMENT: usize = 200;
    let path = normalise(written);
    let is_unfit = |segment: &str| {
        segment.starts_with('.') || segment == "node_modules" || segment.len() > LONGEST_SEGMENT
    };
    let fault = if path.is_empty() {
        "is empty"
    } else if path.starts_with('_') {
        "starts with _, which is kept for the server"
    } else if written.contains("://")
        || written.contains(['\\', '#', '?'])
        || written.split('/').any(|segment| segment.trim() == "..")
    {
        "must be plain, such as ops/keys: no URL, and no .., \\, # or ?"
    } else if path.len() > LONGEST_PATH - 100 || path.split('/').any(is_unfit) {
        "has a part that starts with a dot, is node_modules, or is too long (200 bytes, 900 in all)"
    } else {
        return Ok(path);
    };
    Code::Invalid.refuse(format!("The path {fault}. Choose another."))
}

pub fn locale(tag: &str) -> Result<String> {
    let locale = fold_locale(tag);
    let mut parts = locale.split('-');
    let is_language = |part: &str| {
        (2..=3).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_lowercase())
    };
    let is_subtag = |part: &str| {
        (2..=8).contains(&part.len()) && part.bytes().all(|byte| byte.is_ascii_alphanumeric())
    };
    if locale.len() <= 20 && parts.next().is_some_and(is_language) && parts.all(is_subtag) {
        return Ok(locale);
    }
    Code::Invalid.refuse(format!("{tag:?} is no locale. Give a language tag such as en or pt-br."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_become_paths() {
        for (file, path) in [
            ("Ops/On Call.MD", "ops/on-call"),
            ("Cafe\u{301}/README.md", "café"),
            ("a/_index.md", "a"),
            ("index.mdx", "home"),
            ("_Sidebar.md", "sidebar"),
            ("a/_partial.md", "a/_partial"),
            ("v1.2 (draft?) 🎉.markdown", "v1.2-(draft?)-🎉"),
            ("_/...md", "untitled/untitled"),
        ] {
            assert_eq!(of_file(&normalise(file)), path);
        }
    }

    #[test]
    fn urls_escape_only_what_would_change_their_meaning() {
        assert_eq!(encode("a/c#-(100%?)/größe"), "a/c%23-%28100%25%3F%29/größe");
    }
}
