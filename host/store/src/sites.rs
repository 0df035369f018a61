use sqlx::AssertSqlSafe;

use crate::transaction::values;
use crate::{Db, Error, Result, Store, Tx, migrations, schema};

pub(crate) const COUNTERS: &str =
    "SELECT content_counter, access_counter, page_count FROM sites WHERE id = $1";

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

/// A site, and what is due there.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct SurveyRow {
    #[sqlx(flatten)]
    pub site: SiteRow,
    #[sqlx(flatten)]
    pub counters: Counters,
    pub has_due_release: i64,
    pub has_due_webhook: i64,
    pub has_due_remote: i64,
}

impl Store {
    /// The one query that an idle server makes, however many sites it has.
    pub async fn survey(&self, now: i64) -> Result<Vec<SurveyRow>> {
        let sql = "SELECT id, host, content_counter, access_counter, page_count, \
            CASE WHEN id IN (SELECT site_id FROM releases \
                WHERE standing = 'scheduled' AND publish_at <= $1) \
                THEN 1 ELSE 0 END AS has_due_release, \
            CASE WHEN id IN (SELECT w.site_id FROM webhooks w WHERE w.next_try_at <= $1 \
                AND w.done < (SELECT MAX(e.ordinal) FROM events e WHERE e.site_id = w.site_id)) \
                THEN 1 ELSE 0 END AS has_due_webhook, \
            CASE WHEN id IN (SELECT site_id FROM remotes \
                WHERE due_at <= $1 AND claimed_until <= $1) \
                THEN 1 ELSE 0 END AS has_due_remote \
            FROM sites ORDER BY id";
        Ok(sqlx::query_as(sql).bind(now).fetch_all(&self.pool).await?)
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
        let sql = "INSERT INTO instance (id, signing_key, last_site_id) SELECT $1, $2, 0 \
                   WHERE NOT EXISTS (SELECT 1 FROM instance)";
        sqlx::query(sql).bind(instance_id).bind(signing_key).execute(&mut *transaction).await?;
        sqlx::query("UPDATE instance SET last_site_id = last_site_id + 1")
            .execute(&mut *transaction)
            .await?;
        let sql = "INSERT INTO sites \
                   (id, host, content_counter, access_counter, page_count, has_had_tokens) \
                   SELECT last_site_id, $1, 0, 0, 0, 0 FROM instance WHERE 1 = 1 \
                   ON CONFLICT (host) DO NOTHING RETURNING id";
        match sqlx::query_scalar(sql).bind(host).fetch_all(&mut *transaction).await?.pop() {
            Some(site) => Ok(Some(Tx::lock(transaction, site, None).await?)),
            None => Ok(None),
        }
    }

    /// With its rows in every table.
    pub async fn remove_site(&self, site: i64) -> Result<()> {
        let mut tables = schema::tables(migrations::KNOWN).await?;
        tables.retain(|table| table.column_names().contains(&"site_id"));
        let mut tx = self.write(site).await?;
        for table in tables.iter().rev() {
            tx.run(
                AssertSqlSafe(format!("DELETE FROM {} WHERE site_id = $1", table.name)),
                values![],
            )
            .await?;
        }
        tx.run("DELETE FROM sites WHERE id = $1", values![]).await?;
        tx.commit().await
    }
}

impl Db {
    pub async fn counters(&mut self) -> Result<Counters> {
        self.first(COUNTERS, values![]).await?.ok_or(Error::NoSite)
    }
}
