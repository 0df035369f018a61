//! Asking for a round before the next poll.

use std::net::IpAddr;

use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;

use super::has_none;
use crate::ids::hash_token;
use crate::site::Site;
use crate::{Admin, Code, Entrance, Result, Right, Wiki, time};

impl Site {
    async fn ask_for_round(&self, takes_rewritten: bool) -> Result<()> {
        let mut tx = self.write().await?;
        let mut remote = tx.remote().await?.ok_or_else(has_none)?;
        remote.due_at = Some(time::now());
        remote.takes_rewritten |= i64::from(takes_rewritten) & remote.is_rewritten;
        tx.put_remote(remote).await?;
        tx.commit().await?;
        self.shared.round_wanted.notify_one();
        Ok(())
    }
}

impl Admin {
    /// Has a server run a round soon.
    pub async fn ask_for_round(&self, takes_rewritten: bool) -> Result<()> {
        self.require(Right::Site)?;
        self.site.ask_for_round(takes_rewritten).await
    }
}

impl Entrance {
    /// `signature` is GitHub's and Gitea's `sha256=` and the body's HMAC. GitLab sends the secret
    /// itself as `token`. Nothing in the body is believed, or even read.
    pub async fn notify_of_push(
        &self,
        signature: &str,
        token: &str,
        body: &[u8],
        address: IpAddr,
    ) -> Result<()> {
        let is_signed = self.site.db().await?.remote().await?.is_some_and(|remote| {
            let mac = Hmac::<Sha256>::new_from_slice(remote.secret.as_bytes())
                .expect("any length of key will do");
            let signature =
                signature.strip_prefix("sha256=").and_then(|digits| hex::decode(digits).ok());
            signature
                .is_some_and(|signature| mac.chain_update(body).verify_slice(&signature).is_ok())
                || hash_token(token) == hash_token(&remote.secret)
        });
        if !is_signed {
            self.audit_refusal("refused.credential", address, "A push notification");
            return Code::Forbidden
                .refuse("That is not signed with the secret which `wikicell sync status` shows.");
        }
        self.site.ask_for_round(false).await
    }
}

impl Wiki {
    /// Ends when this process has been asked for a round, or a survey has found one due.
    pub async fn round_wanted(&self) {
        self.shared.round_wanted.notified().await;
    }

    /// The sites that are due for a round.
    pub async fn due_for_round(&self) -> Result<Vec<Admin>> {
        let rows = self.shared.store.survey(time::now()).await?.into_iter();
        Ok(rows
            .filter(|row| row.has_due_remote != 0)
            .map(|row| Admin::operator(self.keep(row.site)))
            .collect())
    }
}
