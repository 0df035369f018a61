//! Sessions, sign-in links, requests for consent and authorization codes.

use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(TicketRow {
    secret_hash: String,
    kind: String,
    account_id: String,
    details: String,
    expires_at: i64
});

impl Db {
    pub async fn ticket(&mut self, kind: &str, hash: &str, now: i64) -> Result<Option<TicketRow>> {
        let sql = "SELECT * FROM tickets WHERE site_id = $1 AND kind = $2 AND secret_hash = $3 AND expires_at > $4";
        self.first(sql, values![kind, hash, now]).await
    }
}

impl Tx {
    pub async fn add_ticket(&mut self, ticket: TicketRow) -> Result<()> {
        self.insert("tickets", &[ticket]).await
    }

    pub async fn remove_ticket(&mut self, hash: &str) -> Result<bool> {
        self.run("DELETE FROM tickets WHERE site_id = $1 AND secret_hash = $2", values![hash]).await
    }

    pub async fn remove_tickets(&mut self, kind: &str, account: &str) -> Result<bool> {
        self.run(
            "DELETE FROM tickets WHERE site_id = $1 AND kind = $2 AND account_id = $3",
            values![kind, account],
        )
        .await
    }

    pub async fn remove_expired(&mut self, now: i64) -> Result<bool> {
        self.run("DELETE FROM tickets WHERE site_id = $1 AND expires_at <= $2", values![now])
            .await?;
        self.run("DELETE FROM leases WHERE site_id = $1 AND expires_at <= $2", values![now])
            .await?;
        self.run(
            "DELETE FROM tokens WHERE site_id = $1 AND expires_at <= $2 AND client_id IS NOT NULL",
            values![now],
        )
        .await
    }
}
