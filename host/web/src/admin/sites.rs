//! The instance's sites, for someone with `manage:system`.

use askama::Template;
use wikicell_wiki::SiteEntry;

use crate::failure::Result;
use crate::fields::Fields;
use crate::frame::saved;
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "admin/sites.html")]
struct Sites<'a> {
    sites: Vec<SiteEntry>,
    own_host: &'a str,
    /// Signs in the administrator of a site that has just been added.
    link: Option<String>,
}

pub(super) async fn list(visit: Visit) -> Result {
    screen(&visit, None).await
}

pub(super) async fn act(visit: Visit, fields: Fields) -> Result {
    let admin = visit.admin()?;
    if let Some(host) = fields.given("remove") {
        admin.remove_site(host, fields.get("confirmation")).await?;
        return saved("/_admin/sites");
    }
    let site = admin.add_site(fields.get("host")).await?;
    let link = format!("{}/_login/{}", site.origin().await?, site.sign_in_link("admin").await?);
    screen(&visit, Some(link)).await
}

async fn screen(visit: &Visitor, link: Option<String>) -> Result {
    let admin = visit.admin()?;
    visit.admin_screen(
        "All sites",
        &Sites { sites: admin.sites().await?, own_host: admin.host(), link },
    )
}
