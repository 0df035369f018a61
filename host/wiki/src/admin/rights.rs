//! Who may administer what, and why someone may or may not do something to a page.

use super::{Admin, GroupRule};
use crate::access::{AccessState, RuleSet, Target};
use crate::{Code, Door, Permission, Result, SitePermission, path};

/// Each of the first four includes those before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Right {
    /// To one's own tokens.
    Own,
    View,
    People,
    Site,
    /// To what reaches beyond the site: plugins' code, their logs and their budgets.
    System,
}

pub struct Verdict {
    pub permission: Permission,
    pub is_allowed: bool,
    /// The rule that decides it; none when no rule speaks of it, or for an administrator.
    pub rule: Option<GroupRule>,
}

impl Door {
    /// For a person who has signed in, or the operator. Each thing that it does checks their right.
    pub fn admin(&self) -> Result<Admin> {
        match self.actor.is_agent() || self.actor.account_id.is_none() && !self.actor.manages_system
        {
            true => Code::Forbidden.refuse("Sign in first."),
            false => Ok(Admin { site: self.site.clone(), actor: self.actor.clone() }),
        }
    }
}

impl Admin {
    pub fn has(&self, right: Right) -> bool {
        let holds = |permission| self.actor.site_permissions.contains(permission);
        match right {
            Right::Own => true,
            Right::View => {
                holds(SitePermission::AccessAdmin)
                    || self.has(Right::People)
                    || self.has(Right::System)
            }
            Right::People => holds(SitePermission::ManageUsers) || self.has(Right::Site),
            Right::Site => holds(SitePermission::ManageSite),
            Right::System => self.actor.manages_system,
        }
    }

    pub fn require(&self, right: Right) -> Result<()> {
        let name = match right {
            _ if self.has(right) => return Ok(()),
            Right::Own | Right::View => "access:admin",
            Right::People => "manage:users",
            Right::Site => "manage:site",
            Right::System => "manage:system",
        };
        Code::Forbidden.refuse(format!("That needs the permission {name}."))
    }

    /// Whoever manages people can neither hand out nor take over rights that they lack themselves.
    pub(super) fn require_above(
        &self,
        state: &AccessState,
        groups: &[String],
        manages_system: bool,
    ) -> Result<()> {
        let own = self
            .actor
            .account_id
            .as_ref()
            .and_then(|id| state.accounts.get(id))
            .map_or(&[][..], |(_, groups)| groups);
        let held = self.actor.site_permissions | SitePermission::AccessAdmin;
        let covers = || {
            held.is_superset(state.site_permissions(groups))
                && RuleSet::new(state.rules(own)).covers(&RuleSet::new(state.rules(groups)))
        };
        match (self.has(Right::System) || !manages_system) && (self.has(Right::Site) || covers()) {
            true => Ok(()),
            false => {
                Code::Forbidden.refuse("That account has, or would have, rights that you lack.")
            }
        }
    }

    /// What a person may do at a path, by the tags of the page there if the actor can see that.
    /// Also says whether they are an administrator.
    pub async fn explain(
        &self,
        user: &str,
        locale: &str,
        written: &str,
    ) -> Result<(bool, Vec<Verdict>)> {
        let (state, rules, door) = (self.state().await?, self.rules().await?, self.door().await?);
        let (account, groups) = state.account_named(user)?;
        let is_administrator = state.site_permissions(groups).contains(SitePermission::ManageSite);
        let (locale, path) = (path::fold_locale(locale), path::of_file(&path::normalise(written)));
        let view = door.view();
        let page = view
            .catalog
            .at(&locale, &path)
            .and_then(|page| view.see(page))
            .filter(|page| !page.is_locked());
        let target = page
            .as_ref()
            .map_or(Target { locale: &locale, path: &path, tags: &[] }, |seen| seen.page.target());
        let own = RuleSet::new(state.rules(groups));
        let verdict = |permission| {
            let deciding = own.deciding(permission, target).filter(|_| !is_administrator);
            let rule = rules
                .iter()
                .find(|each| groups.contains(&each.group) && Some(&each.rule) == deciding)
                .cloned();
            Verdict {
                permission,
                is_allowed: account.disabled == 0
                    && (is_administrator || own.permissions(target).contains(permission)),
                rule,
            }
        };
        Ok((is_administrator, Permission::each().map(verdict).collect()))
    }
}
