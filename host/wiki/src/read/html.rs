//! A page as a person sees it: its own text, with each link resolved for them.

use std::collections::HashMap;
use std::sync::Arc;

use quick_cache::Weighter;
use quick_cache::sync::Cache;
use wikicell_markdown::{Heading, Link, LinkKind, Piece, Rendered, escape, split_front_matter};

use super::{Href, Reader, Resolved, Seen, View, decode};
use crate::page::Page;
use crate::text::stored_file;
use crate::write::{Revision, too_large};
use crate::{Code, MAX_PAGE_BYTES, Markup, PageFile, Result, path};

const CACHE_BYTES: u64 = 24 << 20;
const MOST_INCLUDES: usize = 50;
const LINK_SCHEMES: [&str; 9] =
    ["http", "https", "mailto", "tel", "ftp", "irc", "ssh", "sms", "xmpp"];

/// Makes a function that draws or highlights one page's code blocks.
pub type Painters = fn() -> Painter;
pub type Painter = Box<dyn FnMut(&str, &str) -> Option<String>>;

/// It is safe to put in a page as it is.
pub struct Html {
    pub body: String,
    rendered: Arc<Rendered>,
}

impl Html {
    pub fn outline(&self) -> &[Heading] {
        &self.rendered.outline
    }
}

/// By site, version, and whether it stands alone. A version never changes.
pub(crate) struct HtmlCache(Cache<(i64, String, bool), Arc<Rendered>, Bytes>);

#[derive(Clone)]
struct Bytes;

impl<Key> Weighter<Key, Arc<Rendered>> for Bytes {
    fn weight(&self, _: &Key, rendered: &Arc<Rendered>) -> u64 {
        size_of(rendered) as u64
    }
}

fn size_of(rendered: &Rendered) -> usize {
    rendered
        .pieces
        .iter()
        .map(|piece| 150 + if let Piece::Html(html) = piece { html.len() } else { 0 })
        .sum()
}

impl HtmlCache {
    pub fn new() -> Self {
        Self(Cache::with_weighter(1000, CACHE_BYTES, Bytes))
    }
}

impl Reader<'_> {
    /// It is not scrubbed, so it is for people alone.
    pub async fn html(&self, page: &Seen, painters: Painters) -> Result<Html> {
        self.require_person()?;
        page.require_unlocked()?;
        self.complete(self.rendered(page, true, painters).await?, &page.page, painters).await
    }

    /// What `content` would look like at a path.
    pub async fn preview(
        &self,
        locale: &str,
        path: &str,
        title: &str,
        content: &str,
        painters: Painters,
    ) -> Result<Html> {
        self.require_person()?;
        if content.len() > MAX_PAGE_BYTES {
            return Err(too_large());
        }
        let there = {
            let view = self.door.view();
            view.catalog.at(locale, path).and_then(|page| view.see(page))
        };
        let page = match there {
            Some(seen) => seen.page,
            None => {
                let file = PageFile::parse("", Markup::Markdown, &self.door.site.shared.secrets);
                Revision::new(locale.to_owned(), path.to_owned(), String::new(), file, 0)
                    .imagined(self.door, u32::MAX)?
                    .into()
            }
        };
        self.complete(
            render(content.to_owned(), page.markup(), Some(title.to_owned()), painters).await,
            &page,
            painters,
        )
        .await
    }

    pub(crate) fn require_person(&self) -> Result<()> {
        if self.door.actor.is_agent() {
            Code::Forbidden.refuse("This is for people in a browser.")
        } else {
            Ok(())
        }
    }

    async fn rendered(
        &self,
        page: &Seen,
        stands_alone: bool,
        painters: Painters,
    ) -> Result<Arc<Rendered>> {
        let site = &self.door.site;
        let render = async {
            let file = stored_file(&mut site.db().await?, page.version_id()).await?;
            Ok(render(
                split_front_matter(&file).1.to_owned(),
                page.markup(),
                stands_alone.then(|| page.title().to_owned()),
                painters,
            )
            .await)
        };
        site.shared
            .html
            .0
            .get_or_insert_async(&(site.id, page.version_id().to_owned(), stands_alone), render)
            .await
    }

    async fn complete(
        &self,
        rendered: Arc<Rendered>,
        page: &Page,
        painters: Painters,
    ) -> Result<Html> {
        let paths = rendered
            .pieces
            .iter()
            .filter_map(|piece| if let Piece::Include(path) = piece { Some(path) } else { None });
        let mut included = HashMap::new();
        for path in paths.take(MOST_INCLUDES) {
            let target = self.door.view().resolve_link(&Link::new(LinkKind::Include, path), page).0;
            if let Resolved::Page(target) = target
                && !target.is_locked()
                && !included.contains_key(&**path)
            {
                let inner = self.rendered(&target, false, painters).await?;
                included
                    .insert(&**path, self.door.view().fill(&inner, &target.page, &HashMap::new()));
            }
        }
        let body = self.door.view().fill(&rendered, page, &included);
        Ok(Html { body, rendered })
    }
}

async fn render(
    content: String,
    markup: Markup,
    title: Option<String>,
    painters: Painters,
) -> Arc<Rendered> {
    crate::blocking(move || {
        wikicell_markdown::render(&markup.to_markdown(&content), title.as_deref(), &mut painters())
            .into()
    })
    .await
}

impl View<'_> {
    fn fill(&self, rendered: &Rendered, page: &Page, included: &HashMap<&str, String>) -> String {
        // However often large pages are included, the result stays in proportion to one page.
        let (mut html, mut room) = (String::with_capacity(size_of(rendered)), 4 * MAX_PAGE_BYTES);
        for piece in &rendered.pieces {
            match piece {
                Piece::Html(text) => html.push_str(text),
                Piece::Href(link) | Piece::Src(link) => {
                    let (url, is_missing) = self.url_of(link, page, matches!(piece, Piece::Src(_)));
                    escape(&mut html, &url);
                    html.push_str(if is_missing { "\" class=\"missing" } else { "" });
                }
                Piece::Label(link) => {
                    let is_label_first =
                        link.label.is_some() && self.resolve_link(link, page).1 != link.target;
                    escape(
                        &mut html,
                        link.label.as_ref().filter(|_| !is_label_first).unwrap_or(&link.target),
                    );
                }
                Piece::Include(path) => {
                    if let Some(inner) = included.get(&**path).filter(|inner| inner.len() <= room) {
                        room -= inner.len();
                        html.extend(["<div class=\"synced\">", inner, "</div>"]);
                    }
                }
            }
        }
        html
    }

    /// Also says whether it leads nowhere.
    fn url_of(&self, link: &Link, from: &Page, is_image: bool) -> (String, bool) {
        if link.kind == LinkKind::Url && link.target.starts_with('#') {
            return (link.target.clone(), false);
        }
        let (resolved, written) = self.resolve_link(link, from);
        let href = Href::of_link(link.kind, written);
        let fragment = match href.fragment {
            "" => String::new(),
            heading if link.kind == LinkKind::Wiki => {
                format!("#{}", wikicell_markdown::slug(heading))
            }
            anchor => format!("#{anchor}"),
        };
        let local = |top: &str, path: &str| format!("/{top}/{}{fragment}", path::encode(path));
        match (resolved, &href.absolute) {
            (Resolved::Page(page), _) => (local(page.locale(), page.path()), false),
            (Resolved::Asset(path), _) => (local("_files", &path), false),
            (Resolved::External, Some(url))
                if LINK_SCHEMES.contains(&url.scheme())
                    || is_image && url.as_str().starts_with("data:image/") =>
            {
                (format!("{url}{fragment}"), false)
            }
            (Resolved::External, _) => ("#".to_owned(), true),
            (Resolved::Missing, Some(_)) => (written.to_owned(), !href.path.starts_with("/_")),
            (Resolved::Missing, None) => {
                let is_relative = link.kind == LinkKind::Url && !href.path.starts_with('/');
                let whole = path::normalise(&format!(
                    "{}/{}",
                    if is_relative { from.folder() } else { "" },
                    decode(&href.path)
                ));
                let named = whole.split_once('/').filter(|(first, _)| {
                    self.door.settings().locales.iter().any(|locale| locale == first)
                });
                let (locale, rest) = named.unwrap_or((&from.locale, &whole));
                (local(locale, &path::of_file(rest)), true)
            }
        }
    }
}
