//! People in a browser: signing in and out, and unlocking pages.

use std::net::IpAddr;
use std::sync::Arc;

use serde_json::json;
use wikicell_store::Tx;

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
                self.start_session(self.site.write().await?, &account.id, 0).await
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
            Some(link) => self.start_session(tx, &link.account_id, time::now() + RESET_TIME).await,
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
        let has_one = self
            .access
            .accounts
            .get(&ticket.account_id)
            .is_some_and(|(account, _)| account.password_hash.is_some());
        Ok(has_one && serde_json::from_str::<i64>(&ticket.details)? < time::now())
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
        self.start_session(tx, &account.id, 0).await
    }

    async fn start_session(
        &self,
        mut tx: Tx,
        account: &str,
        may_reset_until: i64,
    ) -> Result<String> {
        let secret = Ticket::Session.issue(&mut tx, account, &may_reset_until).await?;
        let name = &self.access.accounts[account].0.name;
        tx.audit(&[audit_row(name, "user.sign-in", name, json!({"byLink": may_reset_until > 0}))])
            .await?;
        Ok(tx.commit().await.map(|()| secret)?)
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
