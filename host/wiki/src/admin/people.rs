//! Accounts, and the groups that they are in.

use serde::Serialize;
use serde_json::json;
use wikicell_store::AccountRow;

use super::Right;
use super::{Admin, checked_name, same_name};
use crate::access::AccessState;
use crate::ids::new_id;
use crate::tickets::Ticket;
use crate::{Code, Result, time};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub name: String,
    pub groups: Vec<String>,
    pub disabled: bool,
    pub has_password: bool,
    pub manages_system: bool,
}

impl AccessState {
    /// With the names of its groups.
    pub(crate) fn account_named(&self, name: &str) -> Result<&(AccountRow, Vec<String>)> {
        match self.accounts.values().find(|(account, _)| same_name(&account.name, name)) {
            Some(found) => Ok(found),
            None => Code::NotFound
                .refuse(format!("There is no user {name:?}. `wikicell user list` shows them.")),
        }
    }
}

impl Admin {
    pub async fn accounts(&self) -> Result<Vec<Account>> {
        self.require(Right::View)?;
        let state = self.state().await?;
        let accounts = state.accounts.values().map(|(row, groups)| {
            let mut groups = groups.clone();
            groups.sort();
            Account {
                name: row.name.clone(),
                groups,
                disabled: row.disabled != 0,
                has_password: row.password_hash.is_some(),
                manages_system: row.manages_system != 0,
            }
        });
        let mut accounts: Vec<_> = accounts.collect();
        accounts.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(accounts)
    }

    pub async fn add_account(&self, name: &str, groups: &[String]) -> Result<()> {
        let name = checked_name("user", name)?;
        if name.contains('@') {
            return Code::Invalid
                .refuse("A user's name is shown to agents, so it cannot be an e-mail address.");
        }
        let mut change = self.change(Right::People).await?;
        if change.state.account_named(&name).is_ok() {
            return Code::Exists.refuse(format!("There is a user {name:?} already."));
        }
        let id = new_id();
        let account = AccountRow {
            id: id.clone(),
            name: name.clone(),
            password_hash: None,
            manages_system: 0,
            disabled: 0,
            created_at: time::now(),
        };
        change.tx.put_account(account).await?;
        let groups = groups
            .iter()
            .map(|group| change.state.group_named(group).map(str::to_owned))
            .collect::<Result<Vec<_>>>()?;
        self.require_above(&change.state, &groups, false)?;
        for group in &groups {
            change.tx.join_group(&id, group).await?;
        }
        change.commit("user.add", &name, json!({ "groups": groups })).await
    }

    /// A disabled account's tokens stop working, and work again when it is enabled.
    pub async fn set_disabled(&self, name: &str, disabled: bool) -> Result<()> {
        let action = if disabled { "user.disable" } else { "user.enable" };
        self.change_account(name, action, |account| account.disabled = disabled.into()).await
    }

    pub async fn set_manages_system(&self, name: &str, manages: bool) -> Result<()> {
        self.require(Right::System)?;
        let action = if manages { "user.grant-system" } else { "user.revoke-system" };
        self.change_account(name, action, |account| account.manages_system = manages.into()).await
    }

    pub async fn set_membership(&self, name: &str, group: &str, is_member: bool) -> Result<()> {
        let mut change = self.change(Right::People).await?;
        let ((account, before), group) =
            (change.state.account_named(name)?, change.state.group_named(group)?);
        let after = Vec::from_iter(
            before
                .iter()
                .filter(|own| *own != group)
                .cloned()
                .chain(is_member.then(|| group.to_owned())),
        );
        [before, &after].into_iter().try_for_each(|groups| {
            self.require_above(&change.state, groups, account.manages_system != 0)
        })?;
        let account = &account.id;
        let details = json!({ "group": group });
        if is_member {
            change.tx.join_group(account, group).await?;
            crate::sso::disown_group(&mut change.tx, account, group).await?;
        } else if !change.tx.leave_group(account, group).await? {
            return Code::NotFound.refuse(format!("{name:?} is not in the group {group:?}."));
        }
        change.commit(if is_member { "user.join" } else { "user.leave" }, name, details).await
    }

    /// The secret of a link that signs the person in once, and lets them set a password.
    pub async fn sign_in_link(&self, name: &str) -> Result<String> {
        let mut change = self.change(Right::People).await?;
        let (account, groups) = change.state.account_named(name)?.clone();
        self.require_above(&change.state, &groups, account.manages_system != 0)?;
        if account.disabled != 0 {
            return Code::Invalid
                .refuse(format!("The user {:?} is disabled. Enable them first.", account.name));
        }
        change.tx.remove_tickets(Ticket::Link.into(), &account.id).await?;
        let secret = Ticket::Link.issue(&mut change.tx, &account.id, &()).await?;
        change.commit("user.link", &account.name, json!({})).await.map(|()| secret)
    }

    async fn change_account(
        &self,
        name: &str,
        action: &str,
        edit: impl FnOnce(&mut AccountRow),
    ) -> Result<()> {
        let mut change = self.change(Right::People).await?;
        let (mut account, groups) = change.state.account_named(name)?.clone();
        self.require_above(&change.state, &groups, account.manages_system != 0)?;
        edit(&mut account);
        change.tx.put_account(account).await?;
        change.commit(action, name, json!({})).await
    }
}
