//! People in a browser: signing in and out, and unlocking pages.

use std::net::IpAddr;
use std::sync::Arc;

use serde_json::json;
use wikicell_store::{AccountRow, Tx};

use crate::access::Actor;
use crate::ids::{derived_token, hash_token};
use crate::journal::audit_row;
use crate::page::Page;
use crate::tickets::Ticket;
use crate::{Code, Door, Entrance, Result, Seen, time};

pub const SESSION_SECONDS: i64 = Ticket::Session.lifetime() / 1000;
const SHORTEST_PASSWORD: usize = 10;
/// For this long after a one-time link, a new password does not need the old one.
const RESET_TIME: i64 = time::HOUR;
/// The provider's word on a person and their groups is asked for again after this long.
const PROVIDER_SESSION: i64 = time::DAY;

/// How a person showed who they are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Proof {
    Password,
    Link,
    Provider,
}

/// Commits, and gives the new session's secret.
pub(crate) async fn start(mut tx: Tx, account: &AccountRow, proof: Proof) -> Result<String> {
    let (by_link, by_provider) = (proof == Proof::Link, proof == Proof::Provider);
    let may_reset_until = if by_link { time::now() + RESET_TIME } else { 0 };
    let lifetime = if by_provider { PROVIDER_SESSION } else { Ticket::Session.lifetime() };
    let secret =
        Ticket::Session.issue_for(lifetime, &mut tx, &account.id, &may_reset_until).await?;
    let details = json!({"byLink": by_link, "byProvider": by_provider});
    tx.audit(&[audit_row(&account.name, "user.sign-in", &account.name, details)]).await?;
    Ok(tx.commit().await.map(|()| secret)?)
}

impl Entrance {
    /// Without a good session, they are a guest.
    pub async fn admit_person(&self, session: Option<&str>, unlocks: Vec<String>) -> Result<Door> {
        let guest = || {
            self.access
                .guest_visitor
                .get_or_init(|| Actor::guest(&self.access, "web").into())
                .clone()
        };
        let actor = match session {
            Some(secret) => self.session_actor(secret).await?.unwrap_or_else(guest),
            None => guest(),
        };
        self.admit(if unlocks.is_empty() { actor } else { actor.with_unlocks(unlocks).into() })
            .await
    }

    /// Gives the new session's secret.
    pub async fn sign_in(&self, name: &str, password: &str, address: IpAddr) -> Result<String> {
        let account = self
            .access
            .account_named(name)
            .ok()
            .map(|(account, _)| account)
            .filter(|account| account.disabled == 0);
        let hash = account.and_then(|account| account.password_hash.as_deref());
        match (
            self.site.is_password(password, hash, &name.trim().to_lowercase(), address).await?,
            account,
        ) {
            (true, Some(account)) => {
                start(self.site.write().await?, account, Proof::Password).await
            }
            _ => Code::Forbidden.refuse("That name and password do not match."),
        }
    }

    /// Gives the new session's secret.
    pub async fn sign_in_by_link(&self, link: &str) -> Result<String> {
        let mut tx = self.site.write().await?;
        match Ticket::Link
            .spend(&mut tx, link)
            .await?
            .filter(|link| Actor::of_account(&self.access, &link.account_id).is_some())
        {
            Some(link) => start(tx, &self.access.accounts[&link.account_id].0, Proof::Link).await,
            None => Code::Forbidden.refuse(
                "This link has been used, or has expired. Ask an administrator for a new one.",
            ),
        }
    }

    pub async fn sign_out(&self, session: &str) -> Result<()> {
        let mut tx = self.site.write().await?;
        tx.counters.access += i64::from(Ticket::Session.spend(&mut tx, session).await?.is_some());
        Ok(tx.commit().await?)
    }

    /// Whether the session's person has to give their password to set another.
    pub async fn asks_old_password(&self, session: &str) -> Result<bool> {
        let Some(ticket) = Ticket::Session.find(&mut self.site.db().await?, session).await? else {
            return Ok(true);
        };
        Ok(self.has_password(&ticket.account_id)
            && serde_json::from_str::<i64>(&ticket.details)? < time::now())
    }

    /// A first password would outlast what the provider says of its person, so it takes a
    /// one-time link from an administrator.
    pub async fn may_set_password(&self, session: &str) -> Result<bool> {
        let mut db = self.site.db().await?;
        let Some(ticket) = Ticket::Session.find(&mut db, session).await? else { return Ok(false) };
        Ok(self.has_password(&ticket.account_id)
            || serde_json::from_str::<i64>(&ticket.details)? >= time::now()
            || db.identities_of(&ticket.account_id).await?.is_empty())
    }

    pub fn has_password(&self, account_id: &str) -> bool {
        self.access
            .accounts
            .get(account_id)
            .is_some_and(|(account, _)| account.password_hash.is_some())
    }

    /// Ends all of the person's sessions, and gives the secret of a new one.
    pub async fn set_password(
        &self,
        session: &str,
        old: &str,
        new: &str,
        address: IpAddr,
    ) -> Result<String> {
        let person = self
            .session_actor(session)
            .await?
            .and_then(|actor| self.access.accounts.get(actor.account_id.as_ref()?));
        let Some((account, _)) = person else { return Code::Forbidden.refuse("Sign in first.") };
        if !self.may_set_password(session).await? {
            return Code::Forbidden.refuse("This account signs in through a provider. To set a password, ask an administrator for a one-time link.");
        }
        if self.asks_old_password(session).await?
            && !self
                .site
                .is_password(
                    old,
                    account.password_hash.as_deref(),
                    &account.name.to_lowercase(),
                    address,
                )
                .await?
        {
            return Code::Forbidden.refuse("The current password is wrong.");
        }
        let (password_hash, mut tx) =
            (self.site.hash_password(new, SHORTEST_PASSWORD).await?, self.site.write().await?);
        tx.set_password(&account.id, &password_hash).await?;
        tx.remove_tickets(Ticket::Session.into(), &account.id).await?;
        tx.audit(&[audit_row(&account.name, "user.password", &account.name, json!({}))]).await?;
        tx.counters.access += 1;
        start(tx, account, Proof::Password).await
    }

    async fn session_actor(&self, secret: &str) -> Result<Option<Arc<Actor>>> {
        let key = hash_token(&format!("session {secret}"));
        let mut actor = self.access.token_actors.get(&key);
        if actor.is_none()
            && let Some(ticket) = Ticket::Session.find(&mut self.site.db().await?, secret).await?
            && let Some(mut person) = Actor::of_account(&self.access, &ticket.account_id)
        {
            person.expires_at = ticket.expires_at;
            self.access.token_actors.insert(key, actor.insert(person.into()).clone());
        }
        Ok(actor.filter(|actor| time::now() < actor.expires_at))
    }
}

impl Page {
    /// What a browser keeps in place of the password. It changes when that does.
    pub fn unlock(&self) -> String {
        derived_token(self.password_hash.as_deref().unwrap_or_default(), &self.id)
    }
}

impl Door {
    /// Gives what to pass to [`Entrance::admit_person`] from now on.
    pub async fn unlock(&self, page: &Seen, password: &str, address: IpAddr) -> Result<String> {
        match self
            .site
            .is_password(
                password,
                page.page.password_hash.as_deref(),
                &format!("page {}", page.id()),
                address,
            )
            .await?
        {
            true => Ok(page.page.unlock()),
            false => Code::Forbidden.refuse("That is not the page's password."),
        }
    }
}
