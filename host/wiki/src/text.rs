//! A version's text as agents get it: scrubbed, with an outline that counts in characters.

use std::borrow::Cow;
use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;
use serde_json::{Value, json};
use wikicell_markdown::{Heading, SectionError};
use wikicell_store::TextRow;

use crate::site::Site;
use crate::{Code, Error, Listing, Markup, Result, Secrets, Seen, Window};

const CACHE_BYTES: u64 = 20 << 20;
const TYPICAL_BYTES: u64 = 8 << 10;
/// How many headings a refusal offers.
const MOST_CANDIDATES: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    Source,
    /// Markdown of what readers see.
    Rendered,
}

pub struct Text {
    pub(crate) markdown: String,
    pub(crate) outline: Vec<Heading>,
    /// Each heading's start and end, in characters.
    bounds: Vec<(usize, usize)>,
    length: usize,
}

/// A heading with all under it, in characters.
pub struct Section<'t> {
    pub level: u8,
    pub text: &'t str,
    pub anchor: &'t str,
    pub start: usize,
    pub length: usize,
}

impl Text {
    pub(crate) fn stored(row: TextRow, markup: Markup, secrets: &Secrets) -> Result<Self> {
        let content = utf8(row.content)?;
        Ok(match secrets.scrub(&content) {
            Cow::Owned(scrubbed) => Self::parse(scrubbed, markup),
            // None is stored for a text that held secrets when it was written.
            Cow::Borrowed(_) if row.outline.is_empty() => Self::parse(content, markup),
            Cow::Borrowed(_) => Self::new(content, serde_json::from_str(&row.outline)?),
        })
    }

    pub(crate) fn parse(markdown: String, markup: Markup) -> Self {
        let outline = markup.analyse(&markdown).outline;
        Self::new(markdown, outline)
    }

    pub(crate) fn new(markdown: String, outline: Vec<Heading>) -> Self {
        let (mut starts, mut from, mut count) = (Vec::with_capacity(outline.len() + 1), 0, 0);
        for start in outline.iter().map(|heading| heading.start).chain([markdown.len()]) {
            count += markdown[from..start].chars().count();
            starts.push(count);
            from = start;
        }
        let end_of =
            |heading: &Heading| starts[outline.partition_point(|next| next.start < heading.end)];
        let bounds =
            outline.iter().zip(&starts).map(|(heading, start)| (*start, end_of(heading))).collect();
        Self { markdown, outline, bounds, length: count }
    }

    /// In characters.
    pub fn length(&self) -> usize {
        self.length
    }

    /// As much as there is of `length` characters from `offset`.
    pub fn slice(&self, offset: usize, length: usize) -> &str {
        fn skip(text: &str, count: usize) -> &str {
            let mut letters = text.chars();
            count.checked_sub(1).and_then(|last| letters.nth(last));
            letters.as_str()
        }
        let rest = skip(&self.markdown, offset);
        if offset.saturating_add(length) >= self.length {
            rest
        } else {
            &rest[..rest.len() - skip(rest, length).len()]
        }
    }

    pub fn bytes(&self) -> usize {
        self.markdown.len()
    }

    /// Roughly the bytes that it takes in memory.
    fn size(&self) -> usize {
        self.markdown.len() + 150 * (self.outline.len() + 1)
    }

    /// The sections that start within `length` characters from `offset`.
    pub fn outline(&self, offset: usize, length: usize, window: Window) -> Listing<Section<'_>> {
        let before = |offset| self.bounds.partition_point(|(start, _)| *start < offset);
        window.of(before(offset)..before(offset.saturating_add(length))).map(|at| self.section(at))
    }

    pub fn section(&self, at: usize) -> Section<'_> {
        let (heading, (start, end)) = (&self.outline[at], self.bounds[at]);
        Section {
            level: heading.level,
            text: &heading.text,
            anchor: &heading.anchor,
            start,
            length: end - start,
        }
    }

    /// The place in the outline of the section that `name` means.
    pub fn find_section(&self, name: &str) -> Result<usize> {
        let (refusal, mut candidates) = match wikicell_markdown::find_section(&self.outline, name) {
            Ok(found) => return Ok(found),
            Err(SectionError::Ambiguous(found)) => (
                Code::Ambiguous.because(
                    "Several headings have that text. Pass one candidate's anchor as section.",
                ),
                found,
            ),
            Err(SectionError::Unknown) => {
                let message = "The page has no such heading. Pass a candidate's anchor as section, or leave section out.";
                (Code::NoMatch.because(message), (0..self.outline.len()).collect())
            }
        };
        // Of too many, offer those that share a word with the name, and then the highest.
        let words: Vec<String> = name
            .split(|letter: char| !letter.is_alphanumeric())
            .take(20)
            .map(str::to_lowercase)
            .collect();
        candidates.sort_by_cached_key(|at| {
            let heading = &self.outline[*at];
            (
                !words.iter().any(|word| word.len() > 2 && heading.anchor.contains(word)),
                heading.level,
            )
        });
        candidates.truncate(MOST_CANDIDATES);
        candidates.sort_unstable();
        let candidates = candidates.iter().map(|at| &self.outline[*at]);
        let candidates: Value = candidates
            .map(|heading| json!({"text": heading.text, "anchor": heading.anchor}))
            .collect();
        Err(refusal.with("candidates", candidates).into())
    }
}

pub(crate) fn utf8(bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|error| Error::Damaged(error.to_string()))
}

/// A version never changes, so nothing here goes stale.
pub(crate) struct TextCache(Cache<(i64, String, Format), Arc<Text>, Bytes>);

#[derive(Clone)]
struct Bytes;

impl<Key> Weighter<Key, Arc<Text>> for Bytes {
    fn weight(&self, _: &Key, text: &Arc<Text>) -> u64 {
        text.size() as u64
    }
}

impl TextCache {
    pub fn new() -> Self {
        Self(Cache::with_weighter((CACHE_BYTES / TYPICAL_BYTES) as usize, CACHE_BYTES, Bytes))
    }
}

impl Site {
    pub fn cached_text(&self, version: &str, format: Format) -> Option<Arc<Text>> {
        self.shared.texts.0.get(&(self.id, version.to_owned(), format))
    }

    pub fn cache_text(&self, version: &str, format: Format, text: Arc<Text>) {
        self.shared.texts.0.insert((self.id, version.to_owned(), format), text);
    }

    pub async fn source_text(&self, page: &Seen) -> Result<Arc<Text>> {
        let version = page.version_id();
        if let Some(text) = self.cached_text(version, Format::Source) {
            return Ok(text);
        }
        let row = stored_text(&mut self.db().await?, version).await?;
        let text = Arc::new(Text::stored(row, page.markup(), &self.shared.secrets)?);
        self.cache_text(version, Format::Source, text.clone());
        Ok(text)
    }
}

/// A version's front matter and content, as written.
pub(crate) async fn stored_file(db: &mut wikicell_store::Db, version: &str) -> Result<String> {
    let text = stored_text(db, version).await?;
    utf8([text.front_matter, text.content].concat())
}

async fn stored_text(db: &mut wikicell_store::Db, version: &str) -> Result<TextRow> {
    let found = db.texts(&[version]).await?.pop();
    Ok(found.ok_or_else(|| Error::Damaged(format!("version {version} is missing")))?.1)
}
