use crate::insert::row;
use crate::transaction::values;
use crate::{Db, Result, Tx};

row!(TokenRow {
    id: String,
    account_id: String,
    name: String,
    secret_hash: String,
    scopes: String,
    paths: String,
    write_paths: String,
    created_at: i64,
    expires_at: i64,
    last_used_at: Option<i64>,
    client_id: Option<String>,
});

impl Db {
    pub async fn tokens(&mut self) -> Result<Vec<TokenRow>> {
        self.all("SELECT * FROM tokens WHERE site_id = $1 ORDER BY created_at", values![]).await
    }

    pub async fn has_had_tokens(&mut self) -> Result<bool> {
        let sql = "SELECT has_had_tokens FROM sites WHERE id = $1";
        Ok(self.first::<(i64,)>(sql, values![]).await? == Some((1,)))
    }

    pub async fn token_by_hash(&mut self, hash: &str) -> Result<Option<TokenRow>> {
        self.first("SELECT * FROM tokens WHERE site_id = $1 AND secret_hash = $2", values![hash])
            .await
    }

    pub async fn token(&mut self, id: &str) -> Result<Option<TokenRow>> {
        self.first("SELECT * FROM tokens WHERE site_id = $1 AND id = $2", values![id]).await
    }
}

impl Tx {
    pub async fn add_token(&mut self, token: TokenRow) -> Result<()> {
        self.run("UPDATE sites SET has_had_tokens = 1 WHERE id = $1", values![]).await?;
        self.insert("tokens", &[token]).await
    }

    pub async fn touch_token(&mut self, id: &str, now: i64) -> Result<bool> {
        let sql = "UPDATE tokens SET last_used_at = $3 WHERE site_id = $1 AND id = $2";
        self.run(sql, values![id, now]).await
    }

    pub async fn remove_token(&mut self, id: &str) -> Result<bool> {
        self.run("DELETE FROM tokens WHERE site_id = $1 AND id = $2", values![id]).await
    }
}
