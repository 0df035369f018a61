use askama::Template;
use wikicell_wiki::{Binned, Listing, Right, path};

use crate::failure::Result;
use crate::fields::Fields;
use crate::frame::{self, go_to, saved};
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "pages/bin.html")]
struct Bin<'a> {
    visit: &'a Visitor,
    pages: Listing<Binned>,
    may_purge: bool,
}

pub(super) async fn list(visit: Visit) -> Result {
    let may_purge = visit.admin()?.has(Right::Site);
    visit.screen(
        "Recycle bin",
        &Bin { visit: &visit, pages: visit.window().of(visit.door.bin().await?), may_purge },
    )
}

pub(super) async fn act(visit: Visit, fields: Fields) -> Result {
    if fields.get("action") == "purge" {
        visit.door.purge(fields.get("id")).await?;
        return saved("/_bin");
    }
    go_to(&format!(
        "/{}",
        path::encode(&visit.door.restore(fields.get("id"), fields.given("path")).await?)
    ))
}
