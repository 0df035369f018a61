//! What all sites share.

use crate::transaction::values;
use crate::{AuditRow, Db, Result, Store};

impl Store {
    pub async fn instance_id(&self) -> Result<String> {
        Ok(sqlx::query_scalar("SELECT id FROM instance").fetch_one(&self.pool).await?)
    }

    pub async fn last_site_id(&self) -> Result<i64> {
        Ok(sqlx::query_scalar("SELECT last_site_id FROM instance").fetch_one(&self.pool).await?)
    }

    pub async fn origin(&self) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT origin FROM instance").fetch_one(&self.pool).await?)
    }

    pub async fn set_origin(&self, origin: &str) -> Result<()> {
        // Writing nothing when nothing has changed lets a server start on a full disk.
        let sql = "UPDATE instance SET origin = $1 WHERE COALESCE(origin, '') <> $1";
        Ok(sqlx::query(sql).bind(origin).execute(&self.pool).await.map(drop)?)
    }

    /// It counts as a change of access on every site, and each one's audit log gets `entry`.
    pub async fn set_signing_key(&self, key: &str, entry: AuditRow) -> Result<()> {
        let mut transaction = self.begin_alone().await?;
        sqlx::query("UPDATE instance SET signing_key = $1")
            .bind(key)
            .execute(&mut *transaction)
            .await?;
        sqlx::query("UPDATE sites SET access_counter = access_counter + 1")
            .execute(&mut *transaction)
            .await?;
        let sql = "INSERT INTO audit (site_id, at, actor, action, subject, details) \
                   SELECT id, $1, $2, $3, $4, $5 FROM sites";
        let AuditRow { at, actor, action, subject, details } = entry;
        sqlx::query(sql)
            .bind(at)
            .bind(actor)
            .bind(action)
            .bind(subject)
            .bind(details)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
    }
}

impl Db {
    pub async fn signing_key(&mut self) -> Result<String> {
        let sql = "SELECT signing_key FROM instance, sites WHERE sites.id = $1";
        Ok(self.first::<(String,)>(sql, values![]).await?.ok_or(crate::Error::NoSite)?.0)
    }
}
