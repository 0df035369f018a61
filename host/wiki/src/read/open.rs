//! Finding one page, and reading its text.

use std::collections::BTreeMap;
use std::sync::Arc;

use wikicell_markdown::{Link, LinkKind};

use super::resolver::{Href, Resolved, decode};
use super::view::View;
use super::{Listing, Reader, Seen, Window};
use crate::text::{Format, Text};
use crate::{Code, MAX_PAGE_BYTES, Result, path};

pub enum Locator<'a> {
    Id(&'a str),
    Url(&'a str),
    Path { path: &'a str, locale: Option<&'a str> },
}

pub struct Opened {
    pub page: Seen,
    /// What followed the `#` in the URL; empty without one.
    pub fragment: String,
}

impl View<'_> {
    pub fn locate(&self, locator: &Locator) -> Result<Opened> {
        let by_href = |href: &str| {
            let href = Href::parse(href);
            (self.resolve(LinkKind::Url, &href, None), decode(href.fragment).into_owned())
        };
        let (found, fragment) = match *locator {
            Locator::Id(id) => {
                let page = self.catalog.with_id(id.trim()).and_then(|page| self.see(page));
                (page.map_or(Resolved::Missing, Resolved::Page), String::new())
            }
            Locator::Url(url) => by_href(url),
            Locator::Path { path, locale } => {
                let named = locale.map(path::fold_locale);
                let preferred = named.as_deref().unwrap_or(self.door.settings().primary_locale());
                match self.at(&path::normalise(path), preferred, named.is_some()) {
                    Some(found) => (found, String::new()),
                    // Agents also pass what they saw in a URL or a link.
                    None if path.contains("://") => by_href(path),
                    None => by_href(&format!(
                        "/{}",
                        path::join(&named.unwrap_or_default(), path.trim_start_matches('/'))
                    )),
                }
            }
        };
        match found {
            Resolved::Page(page) => Ok(Opened { page, fragment }),
            Resolved::External => Code::Invalid.refuse(format!(
                "That URL is not on this wiki, whose pages are under {}.",
                self.door.origin()
            )),
            // Missing, draft and forbidden must read the same.
            Resolved::Asset(_) | Resolved::Missing => {
                Code::NotFound.refuse("No such page. Search or browse to find the right one.")
            }
        }
    }
}

impl Reader<'_> {
    pub fn open(&self, locator: &Locator) -> Result<Opened> {
        self.door.view().locate(locator)
    }

    /// The readable page of this site that a redirect page points at.
    pub fn redirect_target(&self, page: &Seen) -> Option<Opened> {
        let written = page.redirect()?;
        let view = self.door.view();
        let (target, fragment) = match written
            .strip_prefix("[[")
            .and_then(|rest| rest.strip_suffix("]]"))
        {
            Some(name) => (view.resolve_link(&Link::new(LinkKind::Wiki, name), &page.page).0, ""),
            None => {
                let href = Href::parse(written);
                // A bare path may be meant from the root or from the page.
                let mut readings = [LinkKind::Include, LinkKind::Url]
                    .into_iter()
                    .map(|kind| view.resolve(kind, &href, Some(&page.page)));
                (readings.find(|found| matches!(found, Resolved::Page(_)))?, href.fragment)
            }
        };
        match target {
            Resolved::Page(target) if target.id() != page.id() => {
                Some(Opened { page: target, fragment: decode(fragment).into() })
            }
            _ => None,
        }
    }

    pub fn translations(&self, page: &Seen, window: Window) -> Listing<Seen> {
        let view = self.door.view();
        let mut pages = view.by_locale(view.catalog.by_path.get(page.path()), "");
        pages.retain(|other| other.id() != page.id());
        window.of(pages)
    }

    /// The page's text, in the format that this actor may have it.
    pub async fn text(&self, page: &Seen) -> Result<Arc<Text>> {
        let site = &self.door.site;
        page.require_unlocked()?;
        if let Some(text) = site.cached_text(page.version_id(), page.format()) {
            return Ok(text);
        }
        let source = site.source_text(page).await?;
        if page.format() == Format::Source {
            return Ok(source);
        }
        let (text, has_includes) =
            self.render(page, &page.markup().to_markdown(&source.markdown)).await?;
        if !has_includes {
            site.cache_text(page.version_id(), Format::Rendered, text.clone());
        }
        Ok(text)
    }

    /// Also says whether there were synced blocks, which make the text differ between readers.
    async fn render(&self, page: &Seen, source: &str) -> Result<(Arc<Text>, bool)> {
        let site = &self.door.site;
        let mut included = BTreeMap::<String, Option<String>>::new();
        let mut readable = wikicell_markdown::readable(source, |path| {
            included.insert(path.to_owned(), None).flatten()
        });
        // However often large pages are included, the result stays in proportion to one page.
        let mut room = MAX_PAGE_BYTES;
        for (path, text) in &mut included {
            let link = Link::new(LinkKind::Include, path);
            let target = self.door.view().resolve_link(&link, &page.page).0;
            if let Resolved::Page(target) = target
                && !target.is_locked()
                && room > 0
            {
                let source = site.source_text(&target).await?;
                room = room.saturating_sub(source.markdown.len());
                *text = Some(wikicell_markdown::readable(
                    &target.markup().to_markdown(&source.markdown),
                    |_| None,
                ));
            }
        }
        if !included.is_empty() {
            room = MAX_PAGE_BYTES;
            readable = wikicell_markdown::readable(source, |path| {
                let text = included.get(path)?.as_ref()?;
                room = room.checked_sub(text.len())?;
                Some(text.clone())
            });
        }
        // Taking a comment out can join a secret that it had split.
        Ok((
            Arc::new(Text::parse(
                site.shared.secrets.scrub_string(readable),
                crate::Markup::Markdown,
            )),
            !included.is_empty(),
        ))
    }
}
