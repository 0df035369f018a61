//! Writes a link again after a move, as close to its author's style as still leads to its target.

use std::sync::Arc;

use wikicell_markdown::{Link, LinkKind};

use crate::page::Page;
use crate::path;
use crate::read::{Href, Resolved, View, decode};

/// What a link led to before the move.
pub(super) enum Destination {
    Page(Arc<Page>),
    Asset(String),
}

impl Destination {
    pub fn of(resolved: Resolved) -> Option<Self> {
        match resolved {
            Resolved::Page(seen) => Some(Self::Page(seen.page)),
            Resolved::Asset(path) => Some(Self::Asset(path)),
            Resolved::External | Resolved::Missing => None,
        }
    }

    pub fn is(&self, page: &Page) -> bool {
        matches!(self, Self::Page(own) if own.number == page.number)
    }

    pub fn is_reached(&self, view: &View, link: &Link, from: &Page) -> bool {
        match view.resolve_link(link, from).0 {
            Resolved::Page(seen) => self.is(&seen.page),
            Resolved::Asset(path) => matches!(self, Self::Asset(own) if *own == path),
            Resolved::External | Resolved::Missing => false,
        }
    }
}

/// `view` is after the move. `from` is the page that the link is on, before and after.
pub(super) fn relink(
    view: &View,
    link: &Link,
    is_label: bool,
    target: &Destination,
    from: (&Page, &Page),
) -> Option<Link> {
    let whole = if is_label { link.label.as_deref()? } else { &link.target };
    let ends: &[char] = if link.kind == LinkKind::Wiki { &['#'] } else { &['#', '?'] };
    let (written, suffix) = whole.split_at(whole.find(ends).unwrap_or(whole.len()));
    let candidates = candidates(view, link.kind, written, target, from)
        .into_iter()
        .map(|candidate| as_spelled(&candidate, written))
        .map(|candidate| match is_label {
            true => Link { label: Some(candidate + suffix), ..link.clone() },
            false => Link { target: candidate + suffix, ..link.clone() },
        });
    candidates.into_iter().find(|link| target.is_reached(view, link, from.1))
}

/// The names that the author wrote keep their case, which a file system may need.
fn as_spelled(candidate: &str, written: &str) -> String {
    let folded = |segment| path::fold(&decode(segment));
    let spelled =
        |segment| written.split('/').find(|own| folded(own) == folded(segment)).unwrap_or(segment);
    Vec::from_iter(candidate.split('/').map(spelled)).join("/")
}

/// The most like `written` first.
fn candidates(
    view: &View,
    kind: LinkKind,
    written: &str,
    target: &Destination,
    (was, from): (&Page, &Page),
) -> Vec<String> {
    let (old, new, locale) = match target {
        Destination::Page(old) => {
            let Some(new) = view.catalog.page(old.number) else { return Vec::new() };
            (in_style(old, written), in_style(new, written), &*new.locale)
        }
        Destination::Asset(path) => (path.clone(), path.clone(), "_files"),
    };
    let href = Href::of_link(kind, written);
    if href.absolute.is_some() {
        return vec![view.door.url(locale, &new)];
    }
    let mount = view.catalog.source_of(from).map_or("", |source| &source.mount);
    let unmounted = |path| path::below(path, mount).unwrap_or(path);
    let in_locale = format!("{locale}/{new}");
    if kind == LinkKind::Wiki {
        let name = (!written.contains('/')).then(|| path::split(&new).1);
        let forms = name.into_iter().chain([unmounted(&new), &new, &in_locale]);
        return forms
            .filter(|form| !form.contains(['[', ']', '|', '#', '"', '\'']))
            .map(str::to_owned)
            .collect();
    }

    let mut forms = Vec::new();
    let normalised = path::normalise(&decode(&href.path));
    let is_relative =
        written.starts_with('.') || kind == LinkKind::Url && !written.starts_with('/');
    if is_relative {
        // Site generators give each page a folder of its own, and some links are written for that.
        let is_from_folder =
            path::of_file(&path::normalise(&format!("{}/{}", was.folder(), decode(&href.path))))
                == path::of_file(old.trim_end_matches('/'));
        let base = |page: &Page| {
            if is_from_folder || matches!(target, Destination::Asset(_)) {
                page.folder().to_owned()
            } else {
                page.path.clone()
            }
        };
        forms.extend((old == new).then(|| rebased(written, &base(was), &base(from))));
        forms.push(path::encode(&relative(&base(from), &new)));
        if kind == LinkKind::Include {
            forms
                .iter_mut()
                .filter(|form| !form.starts_with('.'))
                .for_each(|form| form.insert_str(0, "./"));
        }
    }
    let root = if is_relative || written.starts_with('/') { "/" } else { "" };
    let prefix =
        normalised.strip_suffix(unmounted(&old).trim_end_matches('/')).filter(|_| !is_relative);
    let from_root = prefix
        .map(|prefix| format!("{prefix}{}", unmounted(&new)))
        .into_iter()
        .chain([unmounted(&new).to_owned(), new.clone(), in_locale]);
    forms.extend(from_root.map(|form| format!("{root}{}", path::encode(&form))));
    forms
}

/// The page's file, its path or its folder: whichever `written` names.
fn in_style(page: &Page, written: &str) -> String {
    match path::page_stem(written) {
        Some(_) if !page.place.is_empty() => page.place.clone(),
        Some(_) => format!("{}.md", page.path),
        None if written.ends_with(".html") => format!("{}.html", page.path),
        None if written.ends_with('/') => format!("{}/", page.path),
        None => page.path.clone(),
    }
}

fn relative(folder: &str, target: &str) -> String {
    let (target_folder, name) = path::split(target);
    let segments =
        |path| Vec::from_iter(str::split(path, '/').filter(|segment| !segment.is_empty()));
    let (from, to) = (segments(folder), segments(target_folder));
    let shared = from.iter().zip(&to).take_while(|(one, other)| one == other).count();
    let steps = std::iter::repeat_n("..", from.len() - shared).chain(to[shared..].iter().copied());
    let link = steps.map(|step| format!("{step}/")).collect::<String>() + name;
    // A colon in the first segment would read as a scheme.
    if link.is_empty() || link.contains(':') { format!("./{link}") } else { link }
}

/// A link that was relative to `old`, made relative to `new`.
fn rebased<'a>(mut written: &'a str, mut old: &'a str, new: &str) -> String {
    while let Some(rest) = written.strip_prefix("./").or_else(|| written.strip_prefix("../")) {
        old = if written.starts_with("..") { path::split(old).0 } else { old };
        written = rest;
    }
    // The folders that the link goes down into may be ones that the page is in now.
    let mut base = old.to_owned();
    while let Some((first, rest)) = written.split_once('/')
        && let deeper = path::join(&base, &path::fold(&decode(first)))
        && path::is_under(new, &deeper)
        && !rest.is_empty()
    {
        (base, written) = (deeper, rest);
    }
    let way = relative(new, &format!("{base}/"));
    format!("{}{written}", path::encode(way.trim_start_matches("./")))
}
