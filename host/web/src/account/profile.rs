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
    may_set_password: bool,
    has_password: bool,
    has_identity: bool,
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
    let (entrance, session) = (&visit.entrance, visit.session.as_deref().unwrap_or_default());
    let profile = Profile {
        visit: &visit,
        asks_old_password: entrance.asks_old_password(session).await?,
        may_set_password: entrance.may_set_password(session).await?,
        has_password: entrance.has_password(visit.door.account_id().unwrap_or_default()),
        has_identity: visit.door.has_identity().await?,
        tokens,
    };
    visit.screen("Profile", &profile)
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
