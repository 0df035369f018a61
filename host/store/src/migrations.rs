//! Applies the schema in one transaction, under a lock, so that processes can start together.

use sqlx::{AnyConnection, AssertSqlSafe};

use crate::{Error, Result, Store};

const MIGRATIONS: &[&str] = &[include_str!("../migrations/0001_initial.sql")];
const KNOWN: i64 = MIGRATIONS.len() as i64;

pub(crate) async fn run(store: &Store) -> Result<()> {
    // The usual case takes no lock, so a command never waits for a long import.
    if applied(&mut *store.pool.acquire().await?).await.is_ok_and(|found| found == KNOWN) {
        return Ok(());
    }
    let mut transaction = store.begin_alone().await?;
    sqlx::raw_sql("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")
        .execute(&mut *transaction)
        .await?;
    let found = applied(&mut transaction).await?;
    if found > KNOWN {
        return Err(Error::Newer { found, known: KNOWN });
    }
    for (version, sql) in (1_i64..).zip(MIGRATIONS).filter(|(version, _)| *version > found) {
        let sql = sql.replace(" BLOB ", if store.is_sqlite { " BLOB " } else { " BYTEA " });
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut *transaction).await?;
        sqlx::query("INSERT INTO migrations (version) VALUES ($1)")
            .bind(version)
            .execute(&mut *transaction)
            .await?;
    }
    Ok(transaction.commit().await?)
}

async fn applied(connection: &mut AnyConnection) -> Result<i64> {
    let sql = "SELECT COALESCE(MAX(version), 0) FROM migrations";
    Ok(sqlx::query_scalar(sql).fetch_one(connection).await?)
}
