use askama::Template;
use wikicell_wiki::{AuditEntry, Listing, time};

use super::settings::typed;
use crate::failure::Result;
use crate::fields::Fields;
use crate::frame;
use crate::visit::{Visit, Visitor};

/// Past this, the filters and the command reach further.
const FURTHEST: usize = 10_000;

#[derive(Template)]
#[template(path = "admin/audit.html")]
struct Audit<'a> {
    visit: &'a Visitor,
    fields: &'a Fields,
    entries: Listing<AuditEntry>,
}

pub(super) async fn show(visit: Visit, fields: Fields) -> Result {
    let (window, since) =
        (visit.window(), fields.given("since").map_or(Ok(i64::MIN), time::parse)?);
    let limit = window.offset.min(FURTHEST) + window.limit + 1;
    let entries = window.of(visit
        .viewer()?
        .audit(since, fields.get("user"), fields.get("action"), limit as u32)
        .await?);
    visit.admin_screen("Audit log", &Audit { visit: &visit, fields: &fields, entries })
}
