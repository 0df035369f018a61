use crate::transaction::values;
use crate::{Db, Result, Store, Tx};

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct SiteRow {
    pub id: i64,
    pub host: String,
}

/// While these stand still, everything cached for the site is current.
#[derive(Clone, Copy, Debug, Default, PartialEq, sqlx::FromRow)]
pub struct Counters {
    #[sqlx(rename = "content_counter")]
    pub content: i64,
    #[sqlx(rename = "access_counter")]
    pub access: i64,
    pub page_count: i64,
}

impl Store {
    pub async fn instance_id(&self) -> Result<String> {
        Ok(sqlx::query_scalar("SELECT id FROM instance").fetch_one(&self.pool).await?)
    }

    pub async fn signing_key(&self) -> Result<String> {
        Ok(sqlx::query_scalar("SELECT signing_key FROM instance").fetch_one(&self.pool).await?)
    }

    pub async fn origin(&self) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT origin FROM instance").fetch_one(&self.pool).await?)
    }

    pub async fn set_origin(&self, origin: &str) -> Result<()> {
        Ok(sqlx::query("UPDATE instance SET origin = $1")
            .bind(origin)
            .execute(&self.pool)
            .await
            .map(drop)?)
    }

    pub async fn sites(&self) -> Result<Vec<SiteRow>> {
        Ok(sqlx::query_as("SELECT id, host FROM sites ORDER BY id").fetch_all(&self.pool).await?)
    }

    pub async fn site(&self, host: &str) -> Result<Option<SiteRow>> {
        let query = sqlx::query_as("SELECT id, host FROM sites WHERE host = $1").bind(host);
        Ok(query.fetch_optional(&self.pool).await?)
    }

    /// Starts a site, for the caller to furnish and commit; `None` when the host is taken.
    /// The first site gives the database `instance_id` and `signing_key`.
    pub async fn add_site(
        &self,
        host: &str,
        instance_id: &str,
        signing_key: &str,
    ) -> Result<Option<Tx>> {
        let mut transaction = self.begin_alone().await?;
        sqlx::query(
            "INSERT INTO instance (id, signing_key) SELECT $1, $2 WHERE NOT EXISTS (SELECT 1 FROM instance)",
        )
        .bind(instance_id).bind(signing_key)
        .execute(&mut *transaction)
        .await?;
        let sql = "INSERT INTO sites (id, host, content_counter, access_counter, page_count) \
            SELECT COALESCE(MAX(id), 0) + 1, $1, 0, 0, 0 FROM sites WHERE 1 = 1 \
            ON CONFLICT (host) DO NOTHING RETURNING id";
        match sqlx::query_scalar(sql).bind(host).fetch_all(&mut *transaction).await?.pop() {
            Some(site) => Ok(Some(Tx::lock(transaction, site).await?)),
            None => Ok(None),
        }
    }
}

impl Db {
    pub async fn counters(&mut self) -> Result<Counters> {
        let sql = "SELECT content_counter, access_counter, page_count FROM sites WHERE id = $1";
        Ok(self.first(sql, values![]).await?.ok_or(sqlx::Error::RowNotFound)?)
    }
}
