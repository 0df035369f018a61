//! Applies the schema in one transaction, under a lock, so that processes can start together.

use sqlx::{AnyConnection, AssertSqlSafe};

use crate::{Error, Result, Store};

const MIGRATIONS: &[&str] = &[include_str!("../migrations/0001_initial.sql")];
pub(crate) const KNOWN: i64 = MIGRATIONS.len() as i64;
pub(crate) const APPLIED: &str = "SELECT COALESCE(MAX(version), 0) FROM migrations";

pub(crate) async fn run(store: &Store) -> Result<()> {
    // The usual case takes no lock, so a command never waits for a long import.
    if let Ok(found) = sqlx::query_scalar(APPLIED).fetch_one(&store.pool).await
        && readable(found)? == KNOWN
    {
        return Ok(());
    }
    let mut transaction = store.begin_alone().await?;
    apply(&mut transaction, store.is_sqlite, KNOWN).await?;
    Ok(transaction.commit().await?)
}

/// Brings the schema to version `until`.
pub(crate) async fn apply(
    connection: &mut AnyConnection,
    is_sqlite: bool,
    until: i64,
) -> Result<()> {
    sqlx::raw_sql("CREATE TABLE IF NOT EXISTS migrations (version BIGINT PRIMARY KEY)")
        .execute(&mut *connection)
        .await?;
    let found = readable(sqlx::query_scalar(APPLIED).fetch_one(&mut *connection).await?)?;
    for (version, sql) in (1..=until).zip(MIGRATIONS).filter(|(version, _)| *version > found) {
        let sql = sql.replace(" BLOB ", if is_sqlite { " BLOB " } else { " BYTEA " });
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut *connection).await?;
        sqlx::query("INSERT INTO migrations (version) VALUES ($1)")
            .bind(version)
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}

pub(crate) fn readable(found: i64) -> Result<i64> {
    if found > KNOWN { Err(Error::Newer { found, known: KNOWN }) } else { Ok(found) }
}
