//! OAuth clients and refresh tokens.

use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(ClientRow {
    id: String,
    name: String,
    redirect_uris: String,
    address: String,
    registered_at: i64,
    wanted_at: i64
});
row!(RefreshRow { secret_hash: String, token_id: String, used_at: Option<i64> });

impl Db {
    pub async fn client(&mut self, id: &str) -> Result<Option<ClientRow>> {
        self.first("SELECT * FROM oauth_clients WHERE site_id = $1 AND id = $2", values![id]).await
    }

    /// The newest first.
    pub async fn clients(&mut self) -> Result<Vec<ClientRow>> {
        self.all(
            "SELECT * FROM oauth_clients WHERE site_id = $1 ORDER BY registered_at DESC",
            values![],
        )
        .await
    }

    pub async fn count_clients(&mut self, address: &str, since: i64) -> Result<i64> {
        let sql = "SELECT COUNT(*) FROM oauth_clients WHERE site_id = $1 AND address = $2 AND registered_at >= $3";
        Ok(self.first::<(i64,)>(sql, values![address, since]).await?.map_or(0, |(count,)| count))
    }

    pub async fn refresh_token(&mut self, hash: &str) -> Result<Option<RefreshRow>> {
        self.first(
            "SELECT * FROM refresh_tokens WHERE site_id = $1 AND secret_hash = $2",
            values![hash],
        )
        .await
    }
}

impl Tx {
    pub async fn put_client(&mut self, client: ClientRow) -> Result<()> {
        self.upsert("oauth_clients", "site_id, id", &[client]).await
    }

    /// Its grants go with it.
    pub async fn remove_client(&mut self, id: &str) -> Result<bool> {
        self.run("DELETE FROM oauth_clients WHERE site_id = $1 AND id = $2", values![id]).await
    }

    /// Those that have had no grant since `since`.
    pub async fn remove_unused_clients(&mut self, now: i64, since: i64) -> Result<bool> {
        let sql = "UPDATE oauth_clients SET wanted_at = $2 WHERE site_id = $1 \
                   AND id IN (SELECT client_id FROM tokens WHERE site_id = $1)";
        self.run(sql, values![now]).await?;
        self.run("DELETE FROM oauth_clients WHERE site_id = $1 AND wanted_at < $2", values![since])
            .await
    }

    pub async fn put_refresh_token(&mut self, row: RefreshRow) -> Result<()> {
        self.upsert("refresh_tokens", "secret_hash", &[row]).await
    }
}
