//! What a page's URL shows: the page, its password form, or a folder's content.

use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use wikicell_wiki::review::Watch;
use wikicell_wiki::{Child, Html, Listing, Locator, Permission, Reader, Seen, Window, path};

use super::tree::{Crumb, crumbs, label};
use crate::failure::{Failure, Result};
use crate::fields::{Fields, with_query};
use crate::frame::{self, go_to, href, href_at};
use crate::highlight::painter;
use crate::review::Discussion;
use crate::visit::{Visit, Visitor};

const MOST_TRANSLATIONS: Window = Window { offset: 0, limit: 50 };
const MOST_CHILDREN: usize = 30;

#[derive(Template)]
#[template(path = "pages/view.html")]
struct PageScreen<'a> {
    visit: &'a Visitor,
    page: &'a Seen,
    crumbs: Vec<Crumb>,
    /// `None` while it is locked.
    html: Option<Html>,
    translations: Vec<Seen>,
    locale: &'a str,
    children: Listing<Child>,
    redirect: Option<(&'a str, Option<String>)>,
    discussion: Option<Discussion<'a>>,
    /// What can be watched here: its subject, its name, and whether it is watched.
    watches: Vec<(String, &'static str, bool)>,
}

#[derive(Template)]
#[template(path = "pages/folder.html")]
struct FolderScreen<'a> {
    visit: &'a Visitor,
    title: &'a str,
    locale: &'a str,
    crumbs: Vec<Crumb>,
    children: Listing<Child>,
    new: Option<String>,
}

pub(super) async fn show(visit: Visit, fields: Fields) -> Result {
    let (reader, address) = (visit.door.reader()?, visit.uri.path());
    let opened =
        reader.open(&Locator::Url(address)).ok().filter(|_| fields.all("list").next().is_none());
    let Some(page) = opened.map(|opened| opened.page) else {
        return without_page(&visit, reader).await;
    };
    let target = reader.redirect_target(&page).filter(|target| target.page.redirect().is_none());
    if let Some(target) = target.as_ref().filter(|_| fields.get("redirect") != "no") {
        let fragment = if target.fragment.is_empty() {
            String::new()
        } else {
            format!("#{}", path::encode(&target.fragment))
        };
        return go_to(&(href(&target.page) + &fragment));
    }
    // Another site is offered and never gone to, so that the wiki's URLs cannot be used as bait.
    let elsewhere = |written: &str| written.starts_with("https://").then(|| written.to_owned());
    let watched = visit.door.watched().await?;
    let watches = [
        (Watch::Page(page.clone()), "this page"),
        (Watch::Folder(page.path().to_owned()), "all under it"),
    ];
    let watches =
        watches.map(|(watch, name)| (watch.subject(), name, watched.contains(&watch.subject())));
    let screen = PageScreen {
        visit: &visit,
        crumbs: crumbs(reader, page.locale(), page.path()),
        html: if page.is_locked() { None } else { Some(reader.html(&page, painter).await?) },
        translations: reader.translations(&page, MOST_TRANSLATIONS).items,
        locale: page.locale(),
        children: reader
            .first_children(page.path(), page.locale(), MOST_CHILDREN)
            .unwrap_or(Listing { total: 0, items: Vec::new() }),
        redirect: page.redirect().map(|written| {
            (written, target.map(|target| href(&target.page)).or_else(|| elsewhere(written)))
        }),
        discussion: Discussion::of(&visit, &page).await?,
        watches: watches.into(),
        page: &page,
    };
    visit.screen_beside(&visit.tree(page.locale(), page.path()), page.title(), &screen)
}

async fn without_page(visit: &Visitor, reader: Reader<'_>) -> Result {
    let (whole, settings) = (
        path::normalise(
            &percent_encoding::percent_decode_str(visit.uri.path()).decode_utf8_lossy(),
        ),
        visit.door.settings(),
    );
    if whole.starts_with(['_', '.']) || !visit.is_signed_in() && !reader.sees_pages() {
        return Err(Failure::not_found());
    }
    let (first, rest) = whole.split_once('/').unwrap_or((&whole, ""));
    let (locale, folder) = if settings.locales.iter().any(|locale| locale == first) {
        (first, rest)
    } else {
        (settings.primary_locale(), &*whole)
    };
    for name in [&whole, folder] {
        if let Ok(asset) = visit.door.asset(name).await {
            return go_to(&href_at("_files", &asset.path));
        }
    }
    let path = if folder.is_empty() { path::HOME } else { folder };
    let may_create = visit.door.may_at(Permission::WritePages, locale, path)
        && reader.open(&Locator::Path { path, locale: Some(locale) }).is_err();
    let children = reader
        .children(folder, Some(locale), visit.window())
        .unwrap_or(Listing { total: 0, items: Vec::new() });
    let status = if children.total > 0 || folder.is_empty() {
        StatusCode::OK
    } else {
        StatusCode::NOT_FOUND
    };
    let title = if folder.is_empty() { visit.door.site_title() } else { label(folder, None) };
    let new = may_create.then(|| with_query("/_new", [("locale", locale), ("path", path)]));
    let screen = FolderScreen {
        visit,
        title: &title,
        locale,
        crumbs: crumbs(reader, locale, folder),
        children,
        new,
    };
    Ok((status, visit.screen_beside(&visit.tree(locale, folder), &title, &screen)?).into_response())
}

pub(super) async fn unlock(visit: Visit, Path(id): Path<String>, fields: Fields) -> Result {
    let page = visit.page(&id)?;
    let mut unlocks = vec![visit.door.unlock(&page, fields.get("password"), visit.address).await?];
    unlocks.extend(visit.unlocks.iter().cloned());
    Ok((visit.cookie("unlocks", &unlocks.join("."), None), go_to(&href(&page))?).into_response())
}
