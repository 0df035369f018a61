//! Gathering, approving, scheduling and publishing releases.

use askama::Template;
use axum::extract::Path;
use wikicell_wiki::review::{Problem, Release, ReleaseStanding};
use wikicell_wiki::{Listing, Locator, Permission, time};

use super::proposal::Shown;
use crate::failure::{Failure, Result};
use crate::fields::{Fields, with_query};
use crate::frame::{self, go_to, saved};
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "review/releases.html")]
struct Releases<'a> {
    visit: &'a Visitor,
    releases: Listing<Release>,
}

#[derive(Template)]
#[template(path = "review/release.html")]
struct ReleaseScreen<'a> {
    visit: &'a Visitor,
    release: Release,
    items: Listing<Shown<'a>>,
    problems: Vec<Problem>,
    may_review: bool,
}

pub(super) async fn list(visit: Visit) -> Result {
    visit.require_sign_in()?;
    let releases = visit.door.releases(visit.window()).await?;
    visit.screen("Releases", &Releases { visit: &visit, releases })
}

pub(super) async fn create(visit: Visit, fields: Fields) -> Result {
    go_to(&format!("/_releases/{}", visit.door.create_release(fields.get("name")).await?.id))
}

pub(super) async fn show(visit: Visit, Path(id): Path<String>) -> Result {
    visit.require_sign_in()?;
    let (release, proposals) = visit.door.release(&id).await?;
    let problems = match release.standing {
        ReleaseStanding::Published => Vec::new(),
        _ => visit.door.check_release(&proposals).await?,
    };
    let may_review = !proposals.is_empty()
        && proposals.iter().all(|item| visit.door.may(Permission::ReviewPages, &item.page));
    let (Listing { total, items: proposals }, mut items) =
        (visit.window().of(proposals), Vec::new());
    for proposal in proposals {
        items.push(Shown::new(&visit, proposal).await?);
    }
    let screen = ReleaseScreen {
        visit: &visit,
        release,
        items: Listing { total, items },
        problems,
        may_review,
    };
    visit.screen(&screen.release.name, &screen)
}

/// Leads to the editor, for the page at that path or for a new one.
pub(super) async fn add(visit: Visit, Path(id): Path<String>, fields: Fields) -> Result {
    let (path, locale) = (fields.get("path"), fields.get("locale"));
    go_to(&match visit.door.reader()?.open(&Locator::Path { path, locale: Some(locale) }) {
        Ok(opened) => with_query(&format!("/_page/{}/edit", opened.page.id()), [("into", &*id)]),
        Err(_) => with_query("/_new", [("locale", locale), ("path", path), ("into", &id)]),
    })
}

pub(super) async fn act(visit: Visit, Path(id): Path<String>, fields: Fields) -> Result {
    let (door, version) = (&visit.door, fields.get("version"));
    let release = match fields.get("action") {
        "approve" => door.approve_release(&id, version).await?,
        "publish" => door.publish_release(&id, version, None).await?,
        "schedule" => door.schedule_release(&id, version, Some(moment(&fields)?)).await?,
        "unschedule" => door.schedule_release(&id, version, None).await?,
        "remove" => door.remove_from_release(&id, fields.get("item")).await?,
        "discard" => {
            door.discard_release(&id).await?;
            return go_to("/_releases");
        }
        _ => return Err(Failure::invalid("Choose what to do with the release.")),
    };
    saved(&format!("/_releases/{}", release.id))
}

/// The field has no zone. The script gives the same moment in UTC, as `utc`.
fn moment(fields: &Fields) -> Result<i64> {
    Ok(time::parse(
        &fields.given("utc").map_or_else(|| format!("{}Z", fields.get("at")), str::to_owned),
    )?)
}
