//! The links from pages and to them, resolved for one actor.

use std::collections::BTreeMap;

use wikicell_markdown::{Link, LinkKind};
use wikicell_store::{Db, LinkRow};

use super::resolver::Resolved;
use super::{Listing, Reader, Seen, Window};
use crate::{Code, Result, path};

const MOST_PAGES: usize = 200;

pub struct PageLink {
    /// The id of the page that it is on.
    pub from: String,
    pub kind: LinkKind,
    pub href: String,
    /// Whether it leaves the wiki, in which case nothing is known of its target.
    pub is_external: bool,
    /// Of the page or asset that it reaches; `None` when that is missing or hidden.
    pub url: Option<String>,
    pub page: Option<Seen>,
}

impl Reader<'_> {
    /// The links on the pages with these ids. Unknown and locked pages have none.
    pub async fn links(&self, ids: &[String], window: Window) -> Result<Listing<PageLink>> {
        if ids.len() > MOST_PAGES {
            return Code::TooLarge
                .refuse(format!("Ask for the links of at most {MOST_PAGES} pages at a time."));
        }
        let pages: BTreeMap<i64, Seen> = {
            let view = self.door.view();
            let visible = ids.iter().filter_map(|id| view.see(view.catalog.with_id(id)?));
            visible
                .filter(|seen| !seen.is_locked())
                .map(|seen| (seen.page.number.into(), seen))
                .collect()
        };
        let numbers: Vec<i64> = pages.keys().copied().collect();
        let rows = if numbers.is_empty() {
            Vec::new()
        } else {
            self.door.site.db().await?.links_from(&numbers).await?
        };
        let view = self.door.view();
        Ok(window.of(rows).map(|row| {
            let from = &pages[&row.page_number];
            let link = link_of(row);
            let (resolved, href) = view.resolve_link(&link, &from.page);
            let is_external = matches!(resolved, Resolved::External);
            let (url, page) = match resolved {
                Resolved::Page(page) => {
                    (Some(self.door.url(page.locale(), page.path())), Some(page))
                }
                Resolved::Asset(path) => (Some(self.door.url("_files", &path)), None),
                Resolved::External | Resolved::Missing => (None, None),
            };
            PageLink {
                from: from.id().to_owned(),
                kind: link.kind,
                href: self.door.scrub(href),
                is_external,
                url,
                page,
            }
        }))
    }

    /// The pages that link to `page` or include it, by path.
    pub async fn backlinks(&self, page: &Seen, window: Window) -> Result<Listing<Seen>> {
        self.door.require_feature("backlinks")?;
        let rows = self.links_naming(page, &mut self.door.site.db().await?).await?;
        let (view, mut sources) = (self.door.view(), BTreeMap::new());
        for row in rows {
            let from = view
                .numbered(row.page_number as u32)
                .filter(|from| !from.is_locked() && from.id() != page.id());
            if let Some(from) = from
                && let Resolved::Page(target) = view.resolve_link(&link_of(row), &from.page).0
                && target.id() == page.id()
            {
                sources.insert((from.path().to_owned(), from.locale().to_owned()), from);
            }
        }
        Ok(window.of(sources.into_values()))
    }

    /// The links, on any page, that may lead to `page`.
    pub(crate) async fn links_naming(&self, page: &Seen, db: &mut Db) -> Result<Vec<LinkRow>> {
        let mut rows = Vec::new();
        for name in self.names_in_links(page) {
            rows.extend(db.links_named(&name).await?);
        }
        Ok(rows)
    }

    /// What the last segment of a link to `page` can be.
    fn names_in_links(&self, seen: &Seen) -> Vec<String> {
        let mut names = seen.page.names();
        let view = self.door.view();
        // A root page is also reached by `/`, by its locale alone, and by the link prefix alone.
        let mounted = view.catalog.sources.iter().find(|source| {
            source.mount == seen.path() || source.mount.is_empty() && seen.path() == path::HOME
        });
        if mounted.is_some() || seen.path() == path::HOME {
            names.extend([path::HOME.to_owned(), seen.locale().to_owned()]);
            names.extend(mounted.map(|source| source.link_prefix.clone()));
        }
        let mut names: Vec<_> = names
            .iter()
            .map(|name| path::split(name).1.trim_start_matches('_').to_owned())
            .collect();
        names.sort();
        names.dedup();
        names
    }
}

pub(crate) fn link_of(row: LinkRow) -> Link {
    let kind = row.kind.parse().unwrap_or(LinkKind::Url);
    Link { kind, target: row.target, label: row.label }
}
