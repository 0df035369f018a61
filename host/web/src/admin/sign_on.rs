//! The screen on which an administrator names the site's provider.

use askama::Template;
use serde_json::Value;
use wikicell_wiki::{Right, Settings};

use crate::failure::Result;
use crate::fields::Fields;
use crate::frame::saved;
use crate::visit::Visit;

const ONE_LINE_KEYS: [&str; 5] =
    ["sso.issuer", "sso.clientId", "sso.label", "sso.scopes", "sso.groupsClaim"];

#[derive(Template)]
#[template(path = "admin/sign_on.html")]
struct Screen<'a> {
    settings: &'a Settings,
    redirect_uri: String,
    may_change: bool,
}

pub(super) async fn show(visit: Visit) -> Result {
    let admin = visit.viewer()?;
    let screen = Screen {
        settings: visit.entrance.settings(),
        redirect_uri: crate::account::redirect_uri(&visit),
        may_change: admin.has(Right::Site),
    };
    visit.admin_screen("Single sign-on", &screen)
}

pub(super) async fn save(visit: Visit, fields: Fields) -> Result {
    let lines = fields.get("sso.groups").lines().filter(|line| !line.trim().is_empty());
    let (admin, groups) = (visit.admin()?, Value::from_iter(lines).to_string());
    let mut values = Vec::from(ONE_LINE_KEYS.map(|key| (key, fields.get(key))));
    values.push(("sso.groups", &groups));
    admin.set_all(&values).await?;
    if fields.has("secret") || fields.has("forget") {
        admin.set_sso_secret(fields.get("secret")).await?;
    }
    saved("/_admin/sign-on")
}
