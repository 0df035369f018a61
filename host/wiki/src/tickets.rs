//! Secrets that are good for a short while or a single use. Only their hashes are kept.

use serde::Serialize;
use wikicell_store::{Db, TicketRow, Tx};

use crate::Result;
use crate::ids::{hash_token, new_token};
use crate::time::{self, DAY, MINUTE};

#[derive(Clone, Copy, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Ticket {
    Session,
    /// For signing in once.
    Link,
    /// An OAuth request that a person has been shown.
    Consent,
    /// One that they have approved.
    Code,
}

impl Ticket {
    pub const fn lifetime(self) -> i64 {
        match self {
            Self::Session => 30 * DAY,
            Self::Link => DAY,
            Self::Consent => 30 * MINUTE,
            Self::Code => 10 * MINUTE,
        }
    }

    /// Gives its secret.
    pub async fn issue(
        self,
        tx: &mut Tx,
        account: &str,
        details: &impl Serialize,
    ) -> Result<String> {
        self.issue_for(self.lifetime(), tx, account, details).await
    }

    pub async fn issue_for(
        self,
        lifetime: i64,
        tx: &mut Tx,
        account: &str,
        details: &impl Serialize,
    ) -> Result<String> {
        let secret = new_token();
        let ticket = TicketRow {
            secret_hash: hex::encode(hash_token(&secret)),
            kind: <&str>::from(self).to_owned(),
            account_id: account.to_owned(),
            details: serde_json::to_string(details)?,
            expires_at: time::now() + lifetime,
        };
        Ok(tx.add_ticket(ticket).await.map(|()| secret)?)
    }

    pub async fn find(self, db: &mut Db, secret: &str) -> Result<Option<TicketRow>> {
        Ok(db.ticket(self.into(), &hex::encode(hash_token(secret)), time::now()).await?)
    }

    pub async fn spend(self, tx: &mut Tx, secret: &str) -> Result<Option<TicketRow>> {
        let ticket = self.find(tx, secret).await?;
        if let Some(ticket) = &ticket {
            tx.remove_ticket(&ticket.secret_hash).await?;
        }
        Ok(ticket)
    }
}
