use askama::Template;
use wikicell_wiki::{Token, path};

use super::sign_in::with_session;
use crate::failure::Result;
use crate::fields::Fields;
use crate::frame::{self, saved};
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "account/profile.html")]
struct Profile<'a> {
    visit: &'a Visitor,
    asks_old_password: bool,
    tokens: TokenTable,
}

/// One person's tokens and connections.
#[derive(Template)]
#[template(path = "account/tokens.html")]
pub(crate) struct TokenTable {
    tokens: Vec<Token>,
    may_revoke: bool,
}

impl TokenTable {
    pub async fn of(visit: &Visitor, user: &str, may_revoke: bool) -> Result<Self> {
        Ok(Self {
            tokens: visit
                .admin()?
                .tokens()
                .await?
                .into_iter()
                .filter(|token| token.user == user)
                .collect(),
            may_revoke,
        })
    }
}

pub(super) async fn show(visit: Visit) -> Result {
    let tokens = TokenTable::of(&visit, visit.door.actor_name(), true).await?;
    let asks_old_password =
        visit.entrance.asks_old_password(visit.session.as_deref().unwrap_or_default()).await?;
    visit.screen("Profile", &Profile { visit: &visit, asks_old_password, tokens })
}

pub(super) async fn set_password(visit: Visit, fields: Fields) -> Result {
    let session = visit.session.as_deref().unwrap_or_default();
    with_session(
        &visit,
        &visit
            .entrance
            .set_password(session, fields.get("old"), fields.get("new"), visit.address)
            .await?,
        "/_profile?saved",
    )
}

pub(super) async fn revoke(visit: Visit, fields: Fields) -> Result {
    visit.admin()?.revoke_token(fields.get("id")).await?;
    match fields.get("user") {
        user if user == visit.door.actor_name() => saved("/_profile"),
        user => saved(&format!("/_admin/people/{}", path::encode(user).replace('/', "%2F"))),
    }
}
