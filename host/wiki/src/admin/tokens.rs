//! Tokens. A secret is shown once, and only its hash is kept.

use serde::{Deserialize, Serialize};
use serde_json::json;
use wikicell_store::TokenRow;

use super::Right;
use super::{Admin, Change, checked_name};
use crate::ids::{hash_token, new_id, new_token};
use crate::time::{self, DAY};
use crate::{Code, Result, Scope, SitePermission, path};

const MOST_PER_ACCOUNT: usize = 50;
const LIFETIME_DAYS: std::ops::RangeInclusive<u32> = 7..=3 * 365 + 1;

#[derive(Serialize, Deserialize)]
pub struct NewToken {
    pub user: String,
    pub name: String,
    pub scopes: Vec<Scope>,
    /// The prefixes that it is confined to; none for the whole site.
    pub paths: Vec<String>,
    /// The prefixes that its writes are confined to; none for all of `paths`.
    pub write_paths: Vec<String>,
    pub days: u32,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub id: String,
    pub user: String,
    pub name: String,
    pub scopes: Vec<Scope>,
    pub paths: Vec<String>,
    pub write_paths: Vec<String>,
    pub expires_at: String,
    pub last_used_at: Option<String>,
    /// Set when it is a connected app's.
    pub client_id: Option<String>,
}

impl Token {
    fn new(row: &TokenRow, user: &str) -> Result<Self> {
        Ok(Self {
            id: row.id.clone(),
            user: user.to_owned(),
            name: row.name.clone(),
            scopes: serde_json::from_str(&row.scopes)?,
            paths: serde_json::from_str(&row.paths)?,
            write_paths: serde_json::from_str(&row.write_paths)?,
            expires_at: time::format(row.expires_at),
            last_used_at: row.last_used_at.map(time::format),
            client_id: row.client_id.clone(),
        })
    }
}

impl Admin {
    /// Everyone's, or without the right to see those, the actor's own.
    pub async fn tokens(&self) -> Result<Vec<Token>> {
        let mut rows = self.site.db().await?.tokens().await?;
        rows.retain(|row| self.has(Right::View) || self.owns(&row.account_id));
        let state = self.state().await?;
        let owner = |row: &TokenRow| {
            state.accounts.get(&row.account_id).map_or("", |(account, _)| &*account.name)
        };
        rows.iter().map(|row| Token::new(row, owner(row))).collect()
    }

    /// Whether the site has ever had a token, revoked ones included.
    pub async fn has_had_tokens(&self) -> Result<bool> {
        Ok(self.site.db().await?.has_had_tokens().await?)
    }

    /// Gives the token and its secret. Only the operator makes one for someone else.
    pub async fn create_token(&self, new: NewToken) -> Result<(Token, String)> {
        let new = self.checked_token(new).await?;
        let mut change = self.change(Right::Own).await?;
        let (row, secret) = change.new_token(&new, None).await?;
        let token = Token::new(&row, &new.user)?;
        change.tx.add_token(row).await?;
        change.commit("token.create", &token.id, json!(token)).await.map(|()| (token, secret))
    }

    pub async fn revoke_token(&self, id: &str) -> Result<()> {
        let mut change = self.change(Right::Own).await?;
        let token = change
            .tx
            .token(id)
            .await?
            .filter(|token| self.has(Right::People) || self.owns(&token.account_id));
        let Some((owner, groups)) =
            token.and_then(|token| change.state.accounts.get(&token.account_id))
        else {
            return Code::NotFound
                .refuse("There is no token with that id. `wikicell token list` shows them.");
        };
        if !self.owns(&owner.id) {
            self.require_above(&change.state, groups, false)?;
        }
        change.tx.remove_token(id).await?;
        change.commit("token.revoke", id, json!({})).await
    }

    pub(crate) async fn checked_token(&self, new: NewToken) -> Result<NewToken> {
        if !LIFETIME_DAYS.contains(&new.days) {
            return Code::Invalid.refuse("A token lives between 7 days and 3 years.");
        }
        let state = self.state().await?;
        let account = &state.account_named(&new.user)?.0;
        if self.actor.account_id.is_some()
            && !(self.owns(&account.id) && state.settings.allow_personal_tokens)
        {
            return Code::Forbidden.refuse(
                "You can make tokens only for yourself, and only while the site allows them.",
            );
        }
        let (paths, write_paths) = self.checked_confinement(&new.paths, &new.write_paths).await?;
        Ok(NewToken {
            user: account.name.clone(),
            name: checked_name("token", &new.name)?,
            paths,
            write_paths,
            ..new
        })
    }

    fn owns(&self, account: &str) -> bool {
        self.actor.account_id.as_deref() == Some(account)
    }

    pub(super) async fn checked_confinement(
        &self,
        paths: &[String],
        write_paths: &[String],
    ) -> Result<(Vec<String>, Vec<String>)> {
        let (paths, write_paths) =
            (self.checked_paths(paths).await?, self.checked_paths(write_paths).await?);
        let is_outside = |write: &&String| {
            !paths.is_empty() && !paths.iter().any(|read| path::is_under(write, read))
        };
        match write_paths.iter().find(is_outside) {
            Some(outside) => Code::Invalid.refuse(format!(
                "The write path {outside:?} lies outside the paths that may be read."
            )),
            None => Ok((paths, write_paths)),
        }
    }

    async fn checked_paths(&self, written: &[String]) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for path in written {
            // An unset variable in a script must not make a token for the whole site.
            if path.trim().is_empty() {
                return Code::Invalid
                    .refuse("A path is empty. Leave it out, or give / for the whole site.");
            }
            paths.push(self.checked_path(path).await?);
        }
        Ok(paths)
    }
}

impl Change {
    /// The row of a token that its owner may have now, and its secret.
    pub async fn new_token(
        &mut self,
        new: &NewToken,
        client_id: Option<String>,
    ) -> Result<(TokenRow, String)> {
        let (account, groups) = self.state.account_named(&new.user)?;
        if account.disabled != 0 {
            return Code::Invalid
                .refuse(format!("The user {:?} is disabled. Enable them first.", account.name));
        }
        Scope::check(
            new.scopes.iter().copied().collect(),
            self.state.site_permissions(groups).contains(SitePermission::ManageSite),
        )?;
        let (now, secret) = (time::now(), new_token());
        if self
            .tx
            .tokens()
            .await?
            .iter()
            .filter(|token| token.account_id == account.id && token.expires_at > now)
            .count()
            >= MOST_PER_ACCOUNT
        {
            return Code::TooLarge.refuse(format!("An account holds at most {MOST_PER_ACCOUNT} tokens and connections. Revoke one first."));
        }
        let row = TokenRow {
            id: new_id(),
            account_id: account.id.clone(),
            name: new.name.clone(),
            secret_hash: hex::encode(hash_token(&secret)),
            scopes: serde_json::to_string(&new.scopes)?,
            paths: serde_json::to_string(&new.paths)?,
            write_paths: serde_json::to_string(&new.write_paths)?,
            created_at: now,
            expires_at: now + i64::from(new.days) * DAY,
            last_used_at: None,
            client_id,
        };
        Ok((row, secret))
    }
}
