//! Search, recent changes, tags and backlinks.

use askama::Template;
use axum::extract::Path;
use wikicell_wiki::{Filter, Hit, Listing, Order, Seen, Window, escape};

use crate::failure::Result;
use crate::fields::Fields;
use crate::frame;
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "pages/search.html")]
struct Search<'a> {
    visit: &'a Visitor,
    fields: &'a Fields,
    hits: Listing<Hit>,
}

#[derive(Template)]
#[template(path = "pages/list.html")]
pub(super) struct PageList<'a> {
    pub visit: &'a Visitor,
    pub title: &'a str,
    /// The page that the list is about.
    pub about: Option<&'a Seen>,
    pub pages: Listing<Seen>,
}

#[derive(Template)]
#[template(path = "pages/tags.html")]
struct Tags {
    tags: Listing<(String, usize)>,
}

pub(super) async fn search(visit: Visit, fields: Fields) -> Result {
    let mut filter = Filter::default();
    filter.under(fields.get("path"));
    filter.all_tags(&fields.list("tag"));
    filter.locales(&fields.list("locale"));
    let hits = visit.door.reader()?.search(fields.get("q"), &filter, visit.window()).await?;
    visit.screen(
        fields.given("q").unwrap_or("Search"),
        &Search { visit: &visit, fields: &fields, hits },
    )
}

pub(super) async fn recent(visit: Visit) -> Result {
    let (title, mut filter) = ("Recent changes", Filter::default());
    filter.searchable_only();
    let pages = visit.door.reader()?.list(&filter, Order::NewestFirst, visit.window());
    visit.screen(title, &PageList { visit: &visit, title, about: None, pages })
}

pub(super) async fn tags(visit: Visit) -> Result {
    visit.screen(
        "Tags",
        &Tags {
            tags: visit
                .door
                .reader()?
                .tags(&Filter::default(), Window { offset: 0, limit: usize::MAX }),
        },
    )
}

pub(super) async fn backlinks(visit: Visit, Path(id): Path<String>) -> Result {
    let (title, page) = ("What links here", visit.page(&id)?);
    let pages = visit.door.reader()?.backlinks(&page, visit.window()).await?;
    visit.screen_beside(
        &visit.tree(page.locale(), page.path()),
        title,
        &PageList { visit: &visit, title, about: Some(&page), pages },
    )
}

/// A snippet has its matches between `**`.
fn marked(snippet: &str) -> String {
    let mut html = String::new();
    for (at, part) in snippet.split("**").enumerate() {
        html.push_str(["", "<mark>"][at % 2]);
        escape(&mut html, part);
        html.push_str(["", "</mark>"][at % 2]);
    }
    html
}
