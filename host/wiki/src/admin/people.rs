//! Accounts, and the groups that they are in.

use serde::Serialize;
use serde_json::json;
use wikicell_store::AccountRow;

use super::{Admin, checked_name, same_name};
use crate::access::AccessState;
use crate::ids::new_id;
use crate::{Code, Result, time};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    pub name: String,
    pub groups: Vec<String>,
    pub disabled: bool,
    pub manages_system: bool,
}

impl AccessState {
    /// With the names of its groups.
    pub(super) fn account_named(&self, name: &str) -> Result<&(AccountRow, Vec<String>)> {
        match self.accounts.values().find(|(account, _)| same_name(&account.name, name)) {
            Some(found) => Ok(found),
            None => Code::NotFound
                .refuse(format!("There is no user {name:?}. `wikicell user list` shows them.")),
        }
    }
}

impl Admin {
    pub async fn accounts(&self) -> Result<Vec<Account>> {
        let state = self.state().await?;
        let accounts = state.accounts.values().map(|(row, groups)| {
            let mut groups = groups.clone();
            groups.sort();
            Account {
                name: row.name.clone(),
                groups,
                disabled: row.disabled != 0,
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
        let mut change = self.change().await?;
        if change.state.account_named(&name).is_ok() {
            return Code::Exists.refuse(format!("There is a user {name:?} already."));
        }
        let id = new_id();
        let account = AccountRow {
            id: id.clone(),
            name: name.clone(),
            manages_system: 0,
            disabled: 0,
            created_at: time::now(),
        };
        change.tx.put_account(account).await?;
        for group in groups {
            change.tx.join_group(&id, change.state.group_named(group)?).await?;
        }
        change.commit("user.add", &name, json!({ "groups": groups })).await
    }

    /// A disabled account's tokens stop working, and work again when it is enabled.
    pub async fn set_disabled(&self, name: &str, disabled: bool) -> Result<()> {
        let action = if disabled { "user.disable" } else { "user.enable" };
        self.change_account(name, action, |account| account.disabled = disabled.into()).await
    }

    pub async fn set_manages_system(&self, name: &str, manages: bool) -> Result<()> {
        let action = if manages { "user.grant-system" } else { "user.revoke-system" };
        self.change_account(name, action, |account| account.manages_system = manages.into()).await
    }

    pub async fn set_membership(&self, name: &str, group: &str, is_member: bool) -> Result<()> {
        let mut change = self.change().await?;
        let (account, group) =
            (&change.state.account_named(name)?.0.id, change.state.group_named(group)?);
        let details = json!({ "group": group });
        if is_member {
            change.tx.join_group(account, group).await?;
        } else if !change.tx.leave_group(account, group).await? {
            return Code::NotFound.refuse(format!("{name:?} is not in the group {group:?}."));
        }
        change.commit(if is_member { "user.join" } else { "user.leave" }, name, details).await
    }

    async fn change_account(
        &self,
        name: &str,
        action: &str,
        edit: impl FnOnce(&mut AccountRow),
    ) -> Result<()> {
        let mut change = self.change().await?;
        let mut account = change.state.account_named(name)?.0.clone();
        edit(&mut account);
        change.tx.put_account(account).await?;
        change.commit(action, name, json!({})).await
    }
}
