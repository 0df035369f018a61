//! Exchanging a code for a grant, refreshing it, and ending it.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::json;
use wikicell_store::{RefreshRow, TokenRow, Tx};

use super::access_tokens::LIFETIME_SECONDS;
use super::consent::Approved;
use crate::access::Actor;
use crate::ids::{derived_token, hash_token, new_token};
use crate::journal::audit_row;
use crate::tickets::Ticket;
use crate::{Admin, Code, Entrance, Result, Right, Scope, time};

/// Several processes of a client often share one refresh token, and refresh at once.
const GRACE: i64 = 5 * time::MINUTE;
/// RFC 7636's.
const VERIFIER_LENGTHS: std::ops::RangeInclusive<usize> = 43..=128;

pub struct Issued {
    pub access_token: String,
    pub expires_in: i64,
    pub refresh_token: String,
    pub scopes: Vec<Scope>,
}

fn hashed(secret: &str) -> String {
    hex::encode(hash_token(secret))
}

impl Entrance {
    /// For a use of a code that is refused before it comes to an exchange.
    pub async fn discard_code(&self, code: &str) -> Result<()> {
        let mut tx = self.site.write().await?;
        Ticket::Code.spend(&mut tx, code).await?;
        Ok(tx.commit().await?)
    }

    /// The code is spent whether or not the rest is right.
    pub async fn exchange_code(
        &self,
        code: &str,
        client_id: &str,
        redirect_uri: Option<&str>,
        verifier: &str,
    ) -> Result<Issued> {
        let mut tx = self.site.write().await?;
        let Some(ticket) = Ticket::Code.spend(&mut tx, code).await? else {
            return Code::Forbidden.refuse("The code is unknown, used or expired.");
        };
        tx.commit().await?;
        let Approved { request, token } = serde_json::from_str(&ticket.details)?;
        if request.client_id != client_id
            || redirect_uri.is_some_and(|uri| uri != request.redirect_uri)
            || !VERIFIER_LENGTHS.contains(&verifier.len())
            || URL_SAFE_NO_PAD.encode(hash_token(verifier)) != request.challenge
        {
            return Code::Forbidden.refuse(
                "The client, the redirect URI or the code verifier is not that of the request.",
            );
        }
        let Some(owner) = Actor::of_account(&self.access, &ticket.account_id) else {
            return Code::Forbidden.refuse("The account is disabled.");
        };
        let mut change =
            Admin { site: self.site.clone(), actor: owner.into() }.change(Right::Own).await?;
        if change.tx.client(client_id).await?.is_none() {
            return Code::NotFound.refuse("The client is unknown. Register again.");
        }
        let (grant, refresh_token) =
            (change.new_token(&token, Some(request.client_id)).await?.0, new_token());
        change.tx.add_token(grant.clone()).await?;
        change
            .tx
            .put_refresh_token(RefreshRow {
                secret_hash: hashed(&refresh_token),
                token_id: grant.id.clone(),
                used_at: None,
            })
            .await?;
        change.commit("grant.create", &grant.id, json!({"app": token.name, "returnsTo": request.redirect_uri, "scopes": token.scopes, "paths": token.paths})).await?;
        self.issue(&grant, refresh_token)
    }

    pub async fn refresh(&self, secret: &str, client_id: Option<&str>) -> Result<Issued> {
        let (now, mut tx) = (time::now(), self.site.write().await?);
        let found = self.refreshed_grant(&mut tx, secret).await?.filter(|(_, grant)| {
            now < grant.expires_at
                && client_id.is_none_or(|id| Some(id) == grant.client_id.as_deref())
                && Actor::of_account(&self.access, &grant.account_id).is_some()
        });
        let Some((row, grant)) = found else {
            return Code::Forbidden.refuse("The refresh token is unknown, expired or revoked.");
        };
        // It is derived, so that it can be given again without being stored.
        let successor = derived_token(&self.access.signing_key, secret);
        if row.used_at.is_some_and(|used_at| now - used_at > GRACE) {
            end_grant(tx, &grant, "A refresh token was used again").await?;
            return Code::Forbidden.refuse(
                "The refresh token was used before, so the grant is revoked. Connect again.",
            );
        }
        // It is new on the first use, and again if the key has been rotated since.
        let secret_hash = hashed(&successor);
        if tx.refresh_token(&secret_hash).await?.is_none() {
            tx.put_refresh_token(RefreshRow {
                secret_hash,
                token_id: grant.id.clone(),
                used_at: None,
            })
            .await?;
            tx.put_refresh_token(RefreshRow { used_at: row.used_at.or(Some(now)), ..row }).await?;
            tx.commit().await?;
        }
        self.issue(&grant, successor)
    }

    /// Takes a refresh token or an access token. Anything else does nothing.
    pub async fn revoke_grant(&self, secret: &str) -> Result<()> {
        let (by_access_token, mut tx) = (self.grant_of(secret).await?, self.site.write().await?);
        match by_access_token
            .or(self.refreshed_grant(&mut tx, secret).await?.map(|(_, grant)| grant))
        {
            Some(grant) => end_grant(tx, &grant, "The app asked for it").await,
            None => Ok(()),
        }
    }

    async fn refreshed_grant(
        &self,
        tx: &mut Tx,
        secret: &str,
    ) -> Result<Option<(RefreshRow, TokenRow)>> {
        let Some(row) = tx.refresh_token(&hashed(secret)).await? else { return Ok(None) };
        Ok(tx.token(&row.token_id).await?.map(|grant| (row, grant)))
    }

    fn issue(&self, grant: &TokenRow, refresh_token: String) -> Result<Issued> {
        Ok(Issued {
            access_token: self.access_token(grant)?,
            expires_in: LIFETIME_SECONDS,
            refresh_token,
            scopes: serde_json::from_str(&grant.scopes)?,
        })
    }
}

async fn end_grant(mut tx: Tx, grant: &TokenRow, reason: &str) -> Result<()> {
    tx.remove_token(&grant.id).await?;
    tx.audit(&[audit_row(&grant.name, "grant.revoke", &grant.id, json!({ "reason": reason }))])
        .await?;
    tx.counters.access += 1;
    Ok(tx.commit().await?)
}
