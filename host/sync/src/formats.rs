//! Which files are pages and which are assets.

use std::borrow::Cow;
use std::io;

use wikicell_wiki::{convert_html_page, is_html_page, path, split_front_matter};

use crate::files::{Files, check_size};
use crate::walk::{File, Kind};

/// Images and documents. Configuration and code are left out: they are where secrets live.
const ASSET_EXTENSIONS: &[&str] = &[
    "apng", "avif", "bmp", "csv", "doc", "docx", "epub", "gif", "heic", "ico", "jpeg", "jpg",
    "m4a", "mov", "mp3", "mp4", "odp", "ods", "odt", "ogg", "pdf", "png", "ppt", "pptx", "rtf",
    "svg", "tif", "tiff", "tsv", "txt", "wav", "webm", "webp", "xls", "xlsx",
];
/// How many pages are looked at to tell a Wiki.js export.
const SAMPLE: usize = 20;

pub(crate) fn html_stem(name: &str) -> Option<&str> {
    name.rsplit_once('.')
        .filter(|(_, extension)| extension.eq_ignore_ascii_case("html"))
        .map(|(stem, _)| stem)
}

/// The name of a page's file without its extension.
pub(crate) fn page_stem(name: &str) -> Option<&str> {
    path::page_stem(name).or_else(|| html_stem(name))
}

/// `opening` reads the start of the file, which only an HTML one needs.
pub(crate) fn kind_of(
    name: &str,
    is_wikijs: bool,
    opening: impl FnOnce() -> io::Result<Vec<u8>>,
) -> Option<Kind> {
    let last = path::split(name).1;
    let is_known = |(_, extension): (&str, &str)| {
        ASSET_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    // macOS and Emacs leave such files beside the real ones.
    if last.starts_with("._") || last.starts_with(".#") {
        None
    } else if html_stem(name).is_some() {
        // One that cannot be read may be a page, and is then reported as one.
        opening()
            .map_or(is_wikijs, |opening| is_html_page(&String::from_utf8_lossy(&opening)))
            .then_some(Kind::Page)
    } else if path::page_stem(name).is_some() {
        Some(Kind::Page)
    } else {
        (last.rsplit_once('.').is_some_and(is_known) || is_wikijs && !is_hidden(last))
            .then_some(Kind::Asset)
    }
}

pub(crate) fn is_hidden(name: &str) -> bool {
    name.starts_with('.') || name == "node_modules"
}

/// A page's file as the wiki keeps it. HTML is converted.
pub(crate) fn page_text<'b>(name: &str, bytes: &'b [u8]) -> io::Result<Cow<'b, str>> {
    let text = str::from_utf8(bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|byte| *byte == b'\n').count();
        io::Error::other(format!("it is not UTF-8 text (line {line}); save it as UTF-8"))
    })?;
    if html_stem(name).is_none() {
        return Ok(text.into());
    }
    let converted = convert_html_page(text).map_err(io::Error::other)?;
    check_size(name, converted.len() as u64).map(|()| converted.into())
}

/// Whether most pages have the fields that Wiki.js writes. It writes none for AsciiDoc.
pub(crate) fn is_wikijs(listed: &[File], files: &dyn Files) -> bool {
    let pages = Vec::from_iter(
        listed.iter().filter(|file| file.kind == Kind::Page && !file.name.ends_with(".adoc")),
    );
    let sample = pages.iter().step_by(pages.len().div_ceil(SAMPLE).max(1));
    let has_fields = |file: &&&File| {
        let bytes = files.read(&file.name).unwrap_or_default();
        let text = page_text(&file.name, &bytes).unwrap_or_default();
        ["\neditor: ", "\ndateCreated: "]
            .iter()
            .all(|key| split_front_matter(&text).0.contains(key))
    };
    sample.clone().filter(has_fields).count() * 2 > sample.count()
}
