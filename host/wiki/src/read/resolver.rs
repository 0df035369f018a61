//! The one reader of URLs and links.
//!
//! It looks only at what the actor may see, so a hidden page can neither be a link's target nor
//! make a name ambiguous.

use std::borrow::Cow;

use url::Url;
use wikicell_markdown::{Link, LinkKind};

use super::Seen;
use super::view::View;
use crate::page::Page;
use crate::path::{self, HOME};

pub(crate) enum Resolved {
    Page(Seen),
    /// With its path.
    Asset(String),
    External,
    Missing,
}

/// A link's target, taken apart.
pub(crate) struct Href<'a> {
    /// Percent-encoded or not.
    pub path: Cow<'a, str>,
    pub fragment: &'a str,
    pub absolute: Option<Url>,
}

impl<'a> Href<'a> {
    pub fn parse(href: &'a str) -> Self {
        let (before, fragment) = href.trim().split_once('#').unwrap_or((href.trim(), ""));
        let absolute = match before.strip_prefix("//") {
            Some(rest) => Url::parse(&format!("https://{rest}")).ok(),
            None => before.contains(':').then(|| Url::parse(before).ok()).flatten(),
        };
        let path = match &absolute {
            Some(url) => url.path().to_owned().into(),
            None => before.split('?').next().unwrap_or_default().into(),
        };
        Self { path, fragment, absolute }
    }

    pub fn of_link(kind: LinkKind, target: &'a str) -> Self {
        match kind {
            // A page's name may hold `:`, `?` and `%`.
            LinkKind::Wiki if !target.contains("://") => {
                let (name, fragment) = target.split_once('#').unwrap_or((target, ""));
                Self { path: name.replace('%', "%25").into(), fragment, absolute: None }
            }
            _ => Self::parse(target),
        }
    }
}

pub(crate) fn decode(text: &str) -> Cow<'_, str> {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy()
}

/// What every way of writing a link to a page has in common with one of [`Page::names`]. It
/// narrows the search for backlinks. `folder` is the one that the link is relative to.
pub(crate) fn link_name(kind: LinkKind, target: &str, folder: &str) -> String {
    let href = Href::of_link(kind, target);
    let folder = if href.path.starts_with('/') { "" } else { folder };
    let whole = path::normalise(&format!("{folder}/{}", decode(&href.path)));
    let name = path::split(&path::of_file(&whole)).1.trim_start_matches('_').to_owned();
    name[..name.floor_char_boundary(path::LONGEST_PATH)].to_owned()
}

impl Page {
    /// Where its relative links start from.
    pub fn folder(&self) -> &str {
        path::split(if self.place.is_empty() { &self.path } else { &self.place }).0
    }
}

impl View<'_> {
    /// Where a link on the page `from` leads, and the text of it that led there.
    pub fn resolve_link<'l>(&self, link: &'l Link, from: &Page) -> (Resolved, &'l str) {
        let resolve =
            |target| self.resolve(link.kind, &Href::of_link(link.kind, target), Some(from));
        match (resolve(&link.target), &link.label) {
            (Resolved::Missing, Some(label)) => match resolve(label) {
                Resolved::Missing => (Resolved::Missing, &link.target),
                found => (found, label),
            },
            (found, _) => (found, &link.target),
        }
    }

    pub fn resolve(&self, kind: LinkKind, href: &Href, from: Option<&Page>) -> Resolved {
        if href.absolute.as_ref().is_some_and(|url| !self.door.is_own_url(url)) {
            return Resolved::External;
        }
        let locale = from.map_or(self.door.settings().primary_locale(), |from| &from.locale);
        let decoded = decode(&href.path);
        let undecoded = (decoded != href.path).then_some(&href.path);
        let found = [&decoded].into_iter().chain(undecoded).find_map(|written| match from {
            _ if href.absolute.is_some() => self.at_root(&path::normalise(written), locale),
            Some(from) if written.is_empty() => self.numbered(from.number).map(Resolved::Page),
            Some(from) if written.starts_with('/') => self.at_source_root(written, from),
            Some(from) if kind == LinkKind::Url => self.relative(written, from),
            // These name a path from the root, unless they plainly start from the page.
            Some(from) if written.starts_with('.') => self.relative(written, from),
            Some(from) if kind == LinkKind::Include => self.at_source_root(written, from),
            Some(from) => self.wikilink(written, from),
            None => self.at_root(&path::normalise(written), locale),
        });
        found.unwrap_or(Resolved::Missing)
    }

    fn relative(&self, written: &str, from: &Page) -> Option<Resolved> {
        let under = |folder: &str| {
            self.at_root(&path::normalise(&format!("{folder}/{written}")), &from.locale)
        };
        // Site generators give each page a folder of its own, and authors write links for that.
        under(from.folder()).or_else(|| under(&from.path).filter(|_| written.starts_with("..")))
    }

    /// A root link means the root of the folder that the page came from, before that of the wiki.
    fn at_source_root(&self, written: &str, from: &Page) -> Option<Resolved> {
        let whole = path::normalise(written);
        let source = self.catalog.source_of(from);
        let in_source = source.and_then(|source| {
            let readings = [
                Some((None, &*whole)),
                self.split_locale(&whole).map(|(locale, rest)| (Some(locale), rest)),
            ];
            readings.into_iter().flatten().find_map(|(named, rest)| {
                let unprefixed = path::below(rest, &source.link_prefix)
                    .filter(|_| !source.link_prefix.is_empty());
                [Some(rest), unprefixed].into_iter().flatten().find_map(|rest| {
                    let mounted = path::join(&source.mount, rest);
                    self.at(&mounted, named.unwrap_or(&from.locale), named.is_some())
                })
            })
        });
        in_source.or_else(|| self.at_root(&whole, &from.locale))
    }

    fn wikilink(&self, written: &str, from: &Page) -> Option<Resolved> {
        let beside = || {
            self.at(&path::normalise(&format!("{}/{written}", from.folder())), &from.locale, false)
        };
        self.at_source_root(written, from)
            .or_else(beside)
            .or_else(|| self.by_name(written, &from.locale))
    }

    /// The only page with this file name or title, or whose path ends this way; else such an asset.
    fn by_name(&self, written: &str, locale: &str) -> Option<Resolved> {
        let file = path::normalise(written);
        let (ending, title) = (format!("/{}", path::of_file(&file)), path::fold(written));
        let ends_so = |seen: &Seen| {
            seen.path().ends_with(&ending)
                || format!("/{}", path::of_file(&seen.page.place)).ends_with(&ending)
        };
        let named = |name: &str, test: &dyn Fn(&Seen) -> bool| {
            let mut pages = self.by_locale(self.catalog.by_name.get(name), locale);
            pages.retain(test);
            pages
        };
        let mut pages = named(path::split(&ending).1, &ends_so);
        if pages.is_empty() {
            pages = named(&title, &|seen| path::fold(seen.title()) == title);
        }
        match &pages[..] {
            [one, other, ..] if one.locale() == other.locale() => None,
            [only, ..] => Some(Resolved::Page(only.clone())),
            [] => {
                let paths = self.catalog.assets_by_name.get(path::split(&file).1)?.iter();
                let mut assets = paths
                    .filter(|path| path.ends_with(&file))
                    .filter_map(|path| self.asset(path, locale));
                assets.next().filter(|_| assets.next().is_none())
            }
        }
    }

    /// A normalised path from the wiki's root, which may open with a locale.
    fn at_root(&self, whole: &str, locale: &str) -> Option<Resolved> {
        if let Some(file) = whole.strip_prefix("_files/") {
            return self.asset(file, locale);
        }
        let in_named_locale =
            self.split_locale(whole).and_then(|(named, rest)| self.at(rest, named, true));
        in_named_locale.or_else(|| self.at(whole, locale, false))
    }

    fn split_locale<'p>(&self, whole: &'p str) -> Option<(&'p str, &'p str)> {
        let (first, rest) = whole.split_once('/').unwrap_or((whole, ""));
        let is_known = self.door.settings().locales.iter().any(|locale| locale == first);
        // A page keeps its URL when its locale is taken out of the setting.
        let has_page = || self.catalog.at(first, rest).is_some_and(|page| self.see(page).is_some());
        (is_known || has_page()).then_some((first, rest))
    }

    /// The page or asset that a normalised path or file name stands for. Unless `only_locale`, a
    /// translation stands in for a page that `locale` lacks.
    pub fn at(&self, name: &str, locale: &str, only_locale: bool) -> Option<Resolved> {
        let name = if name.is_empty() { HOME } else { name };
        let (by_place, by_path) = (&self.catalog.by_place, &self.catalog.by_path);
        let page = |numbers: Option<&Vec<u32>>, any_locale: bool| {
            let first = self.by_locale(numbers, locale).into_iter().next();
            first.filter(|seen| any_locale || seen.locale() == locale).map(Resolved::Page)
        };
        let find = |any_locale| {
            page(by_place.get(name), any_locale)
                .or_else(|| page(by_path.get(name), any_locale))
                .or_else(|| self.asset(name, locale))
                .or_else(|| page(by_path.get(&path::of_file(name)), any_locale))
        };
        find(false).or_else(|| if only_locale { None } else { find(true) })
    }

    /// Assets have no locale, but one from a locale's folder has that folder in its path.
    fn asset(&self, name: &str, locale: &str) -> Option<Resolved> {
        if self.catalog.assets.is_empty() {
            return None;
        }
        let in_locale_folder = self.catalog.sources.iter().filter_map(|source| {
            Some(path::join(&source.mount, &path::join(locale, path::below(name, &source.mount)?)))
        });
        let is_readable = |path: &String| {
            self.catalog.assets.contains_key(path) && self.door.may_read_asset(path)
        };
        in_locale_folder.chain([path::unreserved(name)]).find(is_readable).map(Resolved::Asset)
    }
}
