//! Which account an identity at the provider is. Only the issuer and the subject decide that: a
//! name or an e-mail address is something that people can often choose.

use std::collections::BTreeSet;

use serde_json::json;
use wikicell_store::{AccountRow, IdentityRow, Tx};

use super::Claims;
use crate::access::{AccessState, Actor};
use crate::ids::new_id;
use crate::journal::audit_row;
use crate::sessions::Proof;
use crate::tickets::Ticket;
use crate::{Code, Door, Entrance, Result, time};

const UNNAMED: &str = "Person";
/// The audit log's name for what a provider's claims bring about.
const PROVIDER: &str = "single sign-on";

impl Entrance {
    /// Gives the new session's secret. `linking` is the id of a signed-in account that has asked
    /// for this identity.
    pub async fn sign_in_by_provider(
        &self,
        claims: &Claims,
        linking: Option<&str>,
    ) -> Result<String> {
        if !(1..=255).contains(&claims.subject.len()) || claims.subject.contains(char::is_control) {
            return Code::Invalid.refuse("The provider gave no usable subject.");
        }
        let (issuer, mut tx) = (&self.settings().sso_issuer, self.site.write().await?);
        let state = AccessState::load(&mut tx, &self.site.shared.built_in).await?;
        let groups = claims.groups(self.settings()).filter_map(|group| {
            state
                .group_named(group)
                .inspect_err(|_| tracing::warn!(group, "sso.groups names no such group"))
                .ok()
        });
        let groups = BTreeSet::from_iter(groups.map(str::to_owned));
        let known = tx.identity(issuer, &claims.subject).await?;
        let (account, held) = match (known.as_ref().map(|known| &*known.account_id), linking) {
            (Some(owner), Some(asker)) if owner != asker => {
                return Code::Exists.refuse("That identity belongs to another account here.");
            }
            (Some(id), _) => state.accounts[id].clone(),
            (None, Some(id)) => {
                let name = &state.accounts[id].0.name;
                tx.audit(&[audit_row(
                    name,
                    "user.link-identity",
                    name,
                    json!({ "issuer": issuer }),
                )])
                .await?;
                state.accounts[id].clone()
            }
            (None, None) if groups.is_empty() => {
                return Code::Forbidden.refuse("The provider knows you, but has you in no group that this wiki admits. Ask an administrator.");
            }
            (None, None) => (add_account(&mut tx, &state, claims).await?, Vec::new()),
        };
        if account.disabled != 0 {
            return Code::Forbidden.refuse("Your account here is disabled. Ask an administrator.");
        }
        let granted = known
            .map(|known| serde_json::from_str(&known.granted_groups))
            .transpose()?
            .unwrap_or_default();
        let granted =
            regroup(&mut tx, &account, &held.into_iter().collect(), &granted, &groups).await?;
        tx.put_identity(IdentityRow {
            issuer: issuer.clone(),
            subject: claims.subject.clone(),
            account_id: account.id.clone(),
            granted_groups: serde_json::to_string(&granted)?,
        })
        .await?;
        crate::sessions::start(tx, &account, Proof::Provider).await
    }
}

impl Door {
    /// Whether the actor's account has an identity at any provider.
    pub async fn has_identity(&self) -> Result<bool> {
        let account = self.account_id().unwrap_or_default();
        Ok(!self.site.db().await?.identities_of(account).await?.is_empty())
    }
}

impl crate::Admin {
    /// Parts the actor's own account from its identities, and from the groups that those gave it.
    /// That ends its sessions, since some may have come from the provider.
    pub async fn unlink_identities(&self) -> Result<()> {
        let mut change = self.change(crate::Right::Own).await?;
        let account = self.actor.account_id.as_ref().and_then(|id| change.state.accounts.get(id));
        let Some((account, _)) =
            account.filter(|(account, _)| account.password_hash.is_some()).cloned()
        else {
            return Code::Invalid
                .refuse("This account has no password, so it could not sign in again.");
        };
        let mut left = BTreeSet::new();
        for identity in change.tx.identities_of(&account.id).await? {
            left.append(&mut serde_json::from_str::<BTreeSet<String>>(&identity.granted_groups)?);
        }
        for group in &left {
            change.tx.leave_group(&account.id, group).await?;
        }
        change.tx.remove_identities(&account.id).await?;
        change.tx.remove_tickets(Ticket::Session.into(), &account.id).await?;
        change.commit("user.unlink-identity", &account.name, json!({ "left": left })).await
    }
}

/// Once an administrator has put the account in a group, no provider takes it out.
pub(crate) async fn disown_group(tx: &mut Tx, account: &str, group: &str) -> Result<()> {
    for identity in tx.identities_of(account).await? {
        let mut granted: BTreeSet<String> = serde_json::from_str(&identity.granted_groups)?;
        if granted.remove(group) {
            tx.put_identity(IdentityRow {
                granted_groups: serde_json::to_string(&granted)?,
                ..identity
            })
            .await?;
        }
    }
    Ok(())
}

async fn add_account(tx: &mut Tx, state: &AccessState, claims: &Claims) -> Result<AccountRow> {
    let wanted = claims.name().unwrap_or_else(|| UNNAMED.to_owned());
    let reserved = [Actor::operator().name, Actor::guest(state, "web").name, PROVIDER.to_owned()];
    let taken = state.accounts.values().map(|(account, _)| &account.name).chain(&reserved);
    let taken = BTreeSet::from_iter(taken.map(|name| name.to_lowercase()));
    let mut names =
        std::iter::once(wanted.clone()).chain((2..).map(|number| format!("{wanted} {number}")));
    let name = names.find(|name| !taken.contains(&name.to_lowercase())).expect("numbers go on");
    let account = AccountRow {
        id: new_id(),
        name,
        password_hash: None,
        manages_system: 0,
        disabled: 0,
        created_at: time::now(),
    };
    tx.put_account(account.clone()).await?;
    tx.audit(&[audit_row(PROVIDER, "user.add", &account.name, json!({}))]).await?;
    tx.counters.access += 1;
    Ok(account)
}

/// Gives the groups that the account now owes to the provider. It keeps those that an
/// administrator put it in, whatever is claimed.
async fn regroup(
    tx: &mut Tx,
    account: &AccountRow,
    held: &BTreeSet<String>,
    granted: &BTreeSet<String>,
    claimed: &BTreeSet<String>,
) -> Result<BTreeSet<String>> {
    let by_hand = held - granted;
    let row = |action, group: &str| {
        [audit_row(PROVIDER, action, &account.name, json!({ "group": group }))]
    };
    for group in claimed - held {
        tx.join_group(&account.id, &group).await?;
        tx.audit(&row("user.join", &group)).await?;
        tx.counters.access += 1;
    }
    for group in &(held & granted) - claimed {
        tx.leave_group(&account.id, &group).await?;
        tx.audit(&row("user.leave", &group)).await?;
        tx.counters.access += 1;
    }
    Ok(claimed - &by_hand)
}
