//! A page's versions: what each changed, and going back.

use askama::Template;
use axum::extract::Path;
use wikicell_wiki::{Html, Listing, Permission, Seen, Version, word_diff};

use super::difference::Difference;
use super::draft::Draft;
use crate::failure::Result;
use crate::fields::Fields;
use crate::frame::{self, go_to, href};
use crate::highlight::painter;
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "pages/history.html")]
struct History<'a> {
    visit: &'a Visitor,
    page: &'a Seen,
    versions: Listing<Version>,
}

#[derive(Template)]
#[template(path = "pages/version.html")]
struct VersionScreen<'a> {
    visit: &'a Visitor,
    page: &'a Seen,
    version: Version,
    /// Against the version before, or else the current one. `None` when there is none to see.
    difference: Option<Difference>,
    is_against_current: bool,
    html: Html,
}

pub(super) async fn list(visit: Visit, Path(id): Path<String>) -> Result {
    let page = visit.page(&id)?;
    let versions = visit.door.reader()?.versions(&page, visit.window()).await?;
    visit.screen_beside(
        &visit.tree(page.locale(), page.path()),
        "History",
        &History { visit: &visit, page: &page, versions },
    )
}

pub(super) async fn show(
    visit: Visit,
    Path((id, version)): Path<(String, String)>,
    fields: Fields,
) -> Result {
    let (reader, page, is_against_current) =
        (visit.door.reader()?, visit.page(&id)?, fields.get("against") == "current");
    let (then, version) = reader.version(&page, &version).await?;
    let earlier = reader.version_before(&page, &then).await?;
    let mut difference = None;
    if let Some((before, after)) = if is_against_current {
        Some((&then, &page))
    } else {
        earlier.as_ref().map(|earlier| (earlier, &then))
    } {
        let mut found = Difference::new(
            &Draft::of_page(before, ""),
            &Draft::of_page(after, ""),
            reader.compare(before, after, word_diff).await?.0,
        );
        found
            .fields
            .extend((href(before) != href(after)).then(|| ("Path", href(before), href(after))));
        difference = Some(found);
    }
    let screen = VersionScreen {
        visit: &visit,
        page: &page,
        version,
        difference,
        is_against_current,
        html: reader.html(&then, painter).await?,
    };
    visit.screen_beside(&visit.tree(page.locale(), page.path()), "A version", &screen)
}

pub(super) async fn undo(
    visit: Visit,
    Path((id, version)): Path<(String, String)>,
    fields: Fields,
) -> Result {
    let page = visit.page(&id)?;
    let now = match fields.get("action") {
        "restore" => Some(visit.door.restore_version(&page, &version, fields.get("base")).await?),
        _ => visit.door.revert_version(&page, &version).await?,
    };
    go_to(&now.as_ref().map_or("/_bin".to_owned(), href))
}
