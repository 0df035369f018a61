use askama::Template;
use axum::extract::Path;
use wikicell_wiki::{Account, Group, Listing, Right};

use crate::account::TokenTable;
use crate::failure::{Failure, Result};
use crate::fields::Fields;
use crate::frame::saved;
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "admin/people.html")]
struct People<'a> {
    visit: &'a Visitor,
    accounts: Listing<Account>,
    groups: Vec<Group>,
    may_change: bool,
}

#[derive(Template)]
#[template(path = "admin/person.html")]
struct Person {
    account: Account,
    groups: Vec<Group>,
    tokens: TokenTable,
    /// One that has just been made.
    link: Option<String>,
    may_change: bool,
}

pub(super) async fn list(visit: Visit) -> Result {
    let admin = visit.viewer()?;
    let (accounts, groups) = (visit.window().of(admin.accounts().await?), admin.groups().await?);
    visit.admin_screen(
        "People",
        &People { visit: &visit, accounts, groups, may_change: admin.has(Right::People) },
    )
}

pub(super) async fn add(visit: Visit, fields: Fields) -> Result {
    let (admin, name) = (visit.admin()?, fields.get("name").trim());
    admin.add_account(name, &fields.list("group")).await?;
    person(&visit, name, Some(admin.sign_in_link(name).await?)).await
}

pub(super) async fn show(visit: Visit, Path(name): Path<String>) -> Result {
    person(&visit, &name, None).await
}

pub(super) async fn act(visit: Visit, Path(name): Path<String>, fields: Fields) -> Result {
    let admin = visit.admin()?;
    match fields.get("action") {
        "link" => return person(&visit, &name, Some(admin.sign_in_link(&name).await?)).await,
        action @ ("join" | "leave") => {
            admin.set_membership(&name, fields.get("group"), action == "join").await?
        }
        action => admin.set_disabled(&name, action == "disable").await?,
    }
    saved(visit.uri.path())
}

async fn person(visit: &Visitor, name: &str, link: Option<String>) -> Result {
    let admin = visit.viewer()?;
    let account = admin
        .accounts()
        .await?
        .into_iter()
        .find(|account| account.name == name)
        .ok_or_else(Failure::not_found)?;
    let (may_change, link) = (
        admin.has(Right::People),
        link.map(|secret| format!("{}/_login/{secret}", visit.entrance.origin())),
    );
    visit.admin_screen(
        name,
        &Person {
            account,
            groups: admin.groups().await?,
            tokens: TokenTable::of(visit, name, may_change).await?,
            link,
            may_change,
        },
    )
}
