//! Someone who acts on a site, with all that bounds them.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::AtomicI64;

use enumset::EnumSet;
use parking_lot::Mutex;

use wikicell_store::TokenRow;

use super::{
    AccessState, GUESTS, Permission, Permissions, RuleSet, Scope, Scopes, SitePermission, Target,
};
use crate::plugins::{Plugin, PluginSettings};
use crate::read::Sight;
use crate::{Result, path};

pub(crate) struct Actor {
    pub name: String,
    pub account_id: Option<String>,
    pub token: Option<Arc<TokenUse>>,
    pub scopes: Scopes,
    pub may_use_mcp: bool,
    /// A token has neither: it can administer nothing.
    pub site_permissions: EnumSet<SitePermission>,
    pub manages_system: bool,
    /// When their session or their token ends.
    pub expires_at: i64,
    /// What their browser holds for the protected pages that they have unlocked.
    pub unlocks: Vec<String>,
    /// What history says of how their changes were made.
    pub via: &'static str,
    /// `None` for an administrator, who passes every rule.
    rules: Option<RuleSet>,
    /// The prefixes that they are confined to, the empty one being the whole site.
    paths: Vec<String>,
    /// The same for their writes.
    write_paths: Vec<String>,
    /// The same actor within each confined plugin, by its name.
    in_plugins: Mutex<HashMap<String, Arc<Actor>>>,
    pub sight: Sight,
}

pub(crate) struct TokenUse {
    pub id: String,
    pub name: String,
    /// Whether a consent screen made it.
    pub is_grant: bool,
    pub last_used_at: AtomicI64,
}

impl Actor {
    /// Whoever runs a command, and so holds the database anyway.
    pub fn operator() -> Self {
        Self {
            name: "operator".to_owned(),
            account_id: None,
            token: None,
            scopes: Scopes::all(),
            may_use_mcp: false,
            site_permissions: EnumSet::all(),
            manages_system: true,
            expires_at: i64::MAX,
            unlocks: Vec::new(),
            via: "cli",
            rules: None,
            paths: prefixes(Vec::new()),
            write_paths: prefixes(Vec::new()),
            in_plugins: Mutex::default(),
            sight: Sight::default(),
        }
    }

    pub fn guest(state: &AccessState, via: &'static str) -> Self {
        Self {
            name: "a guest".to_owned(),
            scopes: Scope::reading(),
            // `mcp.allowAnonymous` is what lets guests in.
            may_use_mcp: true,
            site_permissions: EnumSet::empty(),
            manages_system: false,
            via,
            rules: Some(RuleSet::new(state.rules(&[GUESTS.to_owned()]))),
            ..Self::operator()
        }
    }

    /// Anyone who is in this group and in no other.
    pub fn of_group(state: &AccessState, group: &str) -> Self {
        let groups = [group.to_owned()];
        let is_administrator = state.site_permissions(&groups).contains(SitePermission::ManageSite);
        Self {
            rules: (!is_administrator).then(|| RuleSet::new(state.rules(&groups))),
            ..Self::guest(state, "mcp")
        }
    }

    /// Someone in a browser. `None` when their account is disabled.
    pub fn of_account(state: &AccessState, id: &str) -> Option<Self> {
        let (account, groups) =
            state.accounts.get(id).filter(|(account, _)| account.disabled == 0)?;
        let site_permissions = state.site_permissions(groups);
        Some(Self {
            name: account.name.clone(),
            account_id: Some(id.to_owned()),
            may_use_mcp: site_permissions.contains(SitePermission::UseMcp),
            site_permissions,
            manages_system: account.manages_system != 0,
            via: "web",
            rules: (!site_permissions.contains(SitePermission::ManageSite))
                .then(|| RuleSet::new(state.rules(groups))),
            ..Self::operator()
        })
    }

    /// `None` when the token's owner is disabled.
    pub fn of_token(state: &AccessState, token: TokenRow) -> Result<Option<Self>> {
        let Some(owner) = Self::of_account(state, &token.account_id) else { return Ok(None) };
        let scopes: Vec<Scope> = serde_json::from_str(&token.scopes)?;
        Ok(Some(Self {
            scopes: Scope::effective(scopes.into_iter().collect(), owner.is_administrator()),
            site_permissions: EnumSet::empty(),
            manages_system: false,
            expires_at: token.expires_at,
            via: "mcp",
            paths: prefixes(serde_json::from_str(&token.paths)?),
            write_paths: prefixes(serde_json::from_str(&token.write_paths)?),
            token: Some(Arc::new(TokenUse {
                id: token.id,
                name: token.name,
                is_grant: token.client_id.is_some(),
                last_used_at: token.last_used_at.unwrap_or(0).into(),
            })),
            ..owner
        }))
    }

    pub fn is_agent(&self) -> bool {
        self.via == "mcp"
    }

    /// Also of their tokens.
    pub fn is_administrator(&self) -> bool {
        self.rules.is_none()
    }

    /// What the person may do at `target`; nothing outside the token's confinement.
    pub fn permissions(&self, target: Target) -> Permissions {
        if !confines(&self.paths, target.path) {
            return Permissions::empty();
        }
        self.rules.as_ref().map_or(Permissions::all(), |rules| rules.permissions(target))
    }

    /// Whether the person may do `permission` at `target`, and the token may write there.
    pub fn may_change(&self, permission: Permission, target: Target) -> bool {
        confines(&self.write_paths, target.path) && self.permissions(target).contains(permission)
    }

    /// Whether a rule says no, which is more than that none says yes.
    pub fn denies(&self, permission: Permission, target: Target) -> bool {
        let is_denied = |rules: &RuleSet| {
            !rules.decide(target).1.is_disjoint(permission | Permission::ReadPages)
        };
        self.rules.as_ref().is_some_and(is_denied)
    }

    pub fn sees_everything(&self) -> bool {
        self.rules.is_none() && confines(&self.paths, "")
    }

    pub fn with_unlocks(&self, unlocks: Vec<String>) -> Self {
        Self { unlocks, ..self.duplicate() }
    }

    /// Without what is cached for it.
    fn duplicate(&self) -> Self {
        Self {
            name: self.name.clone(),
            account_id: self.account_id.clone(),
            token: self.token.clone(),
            unlocks: self.unlocks.clone(),
            rules: self.rules.clone(),
            paths: self.paths.clone(),
            write_paths: self.write_paths.clone(),
            in_plugins: Mutex::default(),
            sight: Sight::default(),
            ..*self
        }
    }

    pub fn within(self: &Arc<Self>, plugin: &Plugin) -> Arc<Self> {
        let PluginSettings { paths, write_paths, .. } = &plugin.settings;
        if paths.is_empty() && write_paths.is_empty() {
            return self.clone();
        }
        let confined = || Self {
            paths: overlap(&self.paths, &prefixes(paths.clone())),
            write_paths: overlap(&self.write_paths, &prefixes(write_paths.clone())),
            ..self.duplicate()
        };
        self.in_plugins
            .lock()
            .entry(plugin.name().to_owned())
            .or_insert_with(|| confined().into())
            .clone()
    }
}

/// A token or a plugin that names none has the whole site.
fn prefixes(named: Vec<String>) -> Vec<String> {
    if named.is_empty() { vec![String::new()] } else { named }
}

fn confines(prefixes: &[String], path: &str) -> bool {
    prefixes.iter().any(|prefix| path::is_under(path, prefix))
}

fn overlap(one: &[String], other: &[String]) -> Vec<String> {
    one.iter()
        .chain(other)
        .filter(|prefix| confines(one, prefix) && confines(other, prefix))
        .cloned()
        .collect()
}
