//! Running the site. The wiki checks each right; these screens only leave out what would be refused.

mod audit;
mod groups;
mod mcp;
mod people;
mod plugins;
mod settings;
mod sign_on;
mod sites;
mod sync;
mod webhooks;

use askama::Template;
use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::response::Redirect;
use axum::routing::{get, post};
use wikicell_wiki::plugins::MAX_COMPONENT_BYTES;
use wikicell_wiki::{Admin, Right};

use crate::failure::Result;
use crate::frame;
use crate::visit::Visitor;

const SECTIONS: [(&str, &str, &str); 10] = [
    ("mcp", "bot", "Assistants"),
    ("plugins", "puzzle", "Plugins"),
    ("people", "users", "People"),
    ("groups", "shield", "Groups and rules"),
    ("access", "key-round", "Check access"),
    ("sign-on", "log-in", "Single sign-on"),
    ("settings", "settings", "Site"),
    ("sync", "git-branch", "Git"),
    ("webhooks", "webhook", "Webhooks"),
    ("audit", "scroll-text", "Audit log"),
];

#[derive(Template)]
#[template(path = "admin/menu.html")]
struct Menu<'a> {
    current: &'a str,
    manages_system: bool,
}

pub(crate) fn routes() -> Router {
    Router::new()
        .route("/_admin", get(Redirect::to("/_admin/mcp")))
        .route("/_admin/mcp", get(mcp::show).post(settings::save))
        .route("/_admin/clients", post(mcp::remove_client))
        .route("/_admin/settings", get(settings::show).post(settings::save))
        .route(
            "/_admin/plugins",
            get(plugins::list)
                .post(plugins::upload)
                .layer(DefaultBodyLimit::max(MAX_COMPONENT_BYTES + (64 << 10))),
        )
        .route("/_admin/plugins/{name}", get(plugins::show).post(plugins::act))
        .route("/_admin/people", get(people::list).post(people::add))
        .route("/_admin/people/{name}", get(people::show).post(people::act))
        .route("/_admin/groups", get(groups::list).post(groups::act))
        .route("/_admin/access", get(groups::explain))
        .route("/_admin/sign-on", get(sign_on::show).post(sign_on::save))
        .route("/_admin/sync", get(sync::show).post(sync::ask))
        .route(
            "/_admin/sync/conflict",
            get(sync::conflict)
                .post(sync::resolve)
                .layer(DefaultBodyLimit::max(crate::pages::LARGEST_FORM)),
        )
        .route("/_admin/webhooks", get(webhooks::show).post(webhooks::act))
        .route("/_admin/sites", get(sites::list).post(sites::act))
        .route("/_admin/audit", get(audit::show))
}

impl Visitor {
    fn viewer(&self) -> Result<Admin> {
        let admin = self.admin()?;
        Ok(admin.require(Right::View).map(|()| admin)?)
    }

    fn admin_screen(&self, title: &str, body: &impl Template) -> Result {
        self.screen_beside(
            &Menu {
                current: self.uri.path().split('/').nth(2).unwrap_or_default(),
                manages_system: self.admin()?.has(Right::System),
            }
            .render()?,
            title,
            body,
        )
    }
}
