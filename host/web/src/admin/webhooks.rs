//! Adding and removing webhooks.

use askama::Template;
use wikicell_wiki::review::Webhook;
use wikicell_wiki::{Group, Right};

use crate::failure::Result;
use crate::fields::Fields;
use crate::frame::saved;
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "admin/webhooks.html")]
struct Webhooks {
    /// `None` for someone who may only look at the administration.
    webhooks: Option<Vec<Webhook>>,
    groups: Vec<Group>,
    new_secret: Option<String>,
}

pub(super) async fn show(visit: Visit) -> Result {
    screen(&visit, None).await
}

async fn screen(visit: &Visitor, new_secret: Option<String>) -> Result {
    let admin = visit.viewer()?;
    let webhooks = if admin.has(Right::Site) { Some(admin.webhooks().await?) } else { None };
    visit
        .admin_screen("Webhooks", &Webhooks { webhooks, groups: admin.groups().await?, new_secret })
}

pub(super) async fn act(visit: Visit, fields: Fields) -> Result {
    if let Some(id) = fields.given("remove") {
        visit.admin()?.remove_webhook(id).await?;
        return saved("/_admin/webhooks");
    }
    let secret = visit.admin()?.add_webhook(fields.get("url").trim(), fields.get("group")).await?;
    screen(&visit, Some(secret)).await
}
