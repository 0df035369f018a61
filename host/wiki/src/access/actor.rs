//! Someone who acts on a site, with all that bounds them.

use std::sync::Arc;
use std::sync::atomic::AtomicI64;

use parking_lot::Mutex;
use wikicell_search::Reach;
use wikicell_store::TokenRow;

use super::{AccessState, GUESTS, Permissions, RuleSet, Scope, Scopes, SitePermission, Target};
use crate::{Result, path};

pub(crate) struct Actor {
    pub name: String,
    pub account_id: Option<String>,
    pub token: Option<TokenUse>,
    pub scopes: Scopes,
    pub may_use_mcp: bool,
    /// `None` for an administrator, who passes every rule.
    rules: Option<RuleSet>,
    /// The prefixes that a token is confined to; none means the whole site.
    paths: Vec<String>,
    /// What search may show of each page, with the catalog position that it was worked out at.
    pub reach: Mutex<Option<(i64, Arc<[Reach]>)>>,
}

pub(crate) struct TokenUse {
    pub id: String,
    pub name: String,
    pub expires_at: i64,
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
            rules: None,
            paths: Vec::new(),
            reach: Mutex::default(),
        }
    }

    pub fn guest(state: &AccessState) -> Self {
        Self {
            name: "a guest".to_owned(),
            scopes: Scope::reading(),
            // `mcp.allowAnonymous` is what lets guests in.
            may_use_mcp: true,
            rules: Some(RuleSet::new(state.rules(&[GUESTS.to_owned()]))),
            ..Self::operator()
        }
    }

    /// `None` when the token's owner is disabled.
    pub fn of_token(state: &AccessState, token: TokenRow) -> Result<Option<Self>> {
        let owner =
            state.accounts.get(&token.account_id).filter(|(account, _)| account.disabled == 0);
        let Some((account, groups)) = owner else { return Ok(None) };
        let permissions = state.site_permissions(groups);
        let is_administrator = permissions.contains(SitePermission::ManageSite);
        let scopes: Vec<Scope> = serde_json::from_str(&token.scopes)?;
        Ok(Some(Self {
            name: account.name.clone(),
            account_id: Some(token.account_id),
            scopes: Scope::effective(scopes.into_iter().collect(), is_administrator),
            may_use_mcp: permissions.contains(SitePermission::UseMcp),
            rules: (!is_administrator).then(|| RuleSet::new(state.rules(groups))),
            paths: serde_json::from_str(&token.paths)?,
            reach: Mutex::default(),
            token: Some(TokenUse {
                id: token.id,
                name: token.name,
                expires_at: token.expires_at,
                last_used_at: token.last_used_at.unwrap_or(0).into(),
            }),
        }))
    }

    /// What the person may do at `target`; nothing outside the token's confinement.
    pub fn permissions(&self, target: Target) -> Permissions {
        if !self.paths.is_empty()
            && !self.paths.iter().any(|prefix| path::is_under(target.path, prefix))
        {
            return Permissions::empty();
        }
        self.rules.as_ref().map_or(Permissions::all(), |rules| rules.permissions(target))
    }
}
