use serde::Serialize;
use serde_json::json;
use wikicell_store::GroupRow;

use super::Right;
use super::{Admin, Change, checked_name, same_name};
use crate::access::{AccessState, GUESTS};
use crate::{Code, Result, SitePermission};

#[derive(Serialize)]
pub struct Group {
    pub name: String,
    pub permissions: Vec<SitePermission>,
    pub members: usize,
}

impl AccessState {
    /// The group's name as it is stored.
    pub(crate) fn group_named(&self, name: &str) -> Result<&str> {
        self.groups
            .keys()
            .find(|known| same_name(known, name))
            .map(|known| Ok(&**known))
            .unwrap_or_else(|| {
                let mut names: Vec<&str> = self.groups.keys().map(String::as_str).collect();
                names.sort_unstable();
                Code::NotFound.refuse(format!(
                    "There is no group {name:?}. The groups are: {}.",
                    names.join(", ")
                ))
            })
    }
}

impl Admin {
    pub async fn groups(&self) -> Result<Vec<Group>> {
        self.require(Right::View)?;
        let state = self.state().await?;
        let groups = state.groups.iter().map(|(name, group)| Group {
            name: name.clone(),
            permissions: group.permissions.iter().collect(),
            members: state.accounts.values().filter(|(_, groups)| groups.contains(name)).count(),
        });
        let mut groups: Vec<_> = groups.collect();
        groups.sort_by(|one, other| one.name.cmp(&other.name));
        Ok(groups)
    }

    pub async fn add_group(&self, name: &str, permissions: &[SitePermission]) -> Result<()> {
        let (name, change) = (checked_name("group", name)?, self.change(Right::Site).await?);
        if change.state.group_named(&name).is_ok() {
            return Code::Exists.refuse(format!("There is a group {name:?} already."));
        }
        put_group(change, "group.add", name, permissions).await
    }

    /// Replaces the group's site permissions.
    pub async fn set_group(&self, name: &str, permissions: &[SitePermission]) -> Result<()> {
        let change = self.change(Right::Site).await?;
        let name = change.state.group_named(name)?.to_owned();
        if !permissions.contains(&SitePermission::ManageSite) {
            self.require_may_demote(&change.state, &name)?;
        }
        put_group(change, "group.set", name, permissions).await
    }

    /// Before a group loses `manage:site`. The operator can always give that back.
    fn require_may_demote(&self, state: &AccessState, name: &str) -> Result<()> {
        let manages =
            |group: &str| state.groups[group].permissions.contains(SitePermission::ManageSite);
        if !manages(name) || self.actor.account_id.is_none() {
            return Ok(());
        }
        let mut is_managed = false;
        for (account, groups) in state.accounts.values() {
            if groups.iter().any(|group| group == name) {
                self.require_above(state, groups, account.manages_system != 0)?;
            }
            is_managed |=
                account.disabled == 0 && groups.iter().any(|group| group != name && manages(group));
        }
        if is_managed {
            Ok(())
        } else {
            Code::Invalid.refuse("That would leave no one who can manage this site.")
        }
    }

    pub async fn remove_group(&self, name: &str) -> Result<()> {
        let mut change = self.change(Right::Site).await?;
        let name = change.state.group_named(name)?.to_owned();
        if name == GUESTS {
            return Code::Invalid
                .refuse("The group guests stands for anonymous callers, and cannot be removed.");
        }
        self.require_may_demote(&change.state, &name)?;
        change.tx.remove_group(&name).await?;
        change.commit("group.remove", &name, json!({})).await
    }
}

async fn put_group(
    mut change: Change,
    action: &str,
    name: String,
    permissions: &[SitePermission],
) -> Result<()> {
    change
        .tx
        .put_group(GroupRow {
            name: name.clone(),
            permissions: serde_json::to_string(permissions)?,
        })
        .await?;
    change.commit(action, &name, json!({ "permissions": permissions })).await
}
