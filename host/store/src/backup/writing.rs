use std::io::{BufWriter, Write};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{
    AssertSqlSafe, ColumnIndex, Connection, Database, Decode, Executor, IntoArguments,
    PgConnection, Postgres, Row, Sqlite, SqliteConnection, Type,
};

use super::{FORMAT, FORMAT_FIELD};
use crate::schema::{self, Kind};
use crate::{Error, Location, Result, migrations};

/// Writes the database as it stands at one moment, and gives the number of rows. It changes
/// nothing, not even an old schema, and holds up no write.
pub async fn back_up(location: &Location, output: impl Write) -> Result<u64> {
    let mut output = BufWriter::new(GzEncoder::new(output, Compression::new(3)));
    // Not through the pool: its SQLite connections read fifty rows ahead, and a row can be 25 MB.
    let rows = match location {
        Location::Sqlite(file) if !file.exists() => None,
        Location::Sqlite(file) => {
            let options = SqliteConnectOptions::new().filename(file).row_buffer_size(1);
            let connection = SqliteConnection::connect_with(&options).await;
            let connection = connection.map_err(|error| location.cannot_open(error))?;
            write_snapshot::<Sqlite>(connection, "BEGIN", &mut output).await?
        }
        Location::Postgres(url) => {
            let connection = PgConnection::connect(url.as_str()).await;
            let connection = connection.map_err(|error| location.cannot_open(error))?;
            let begin = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
            write_snapshot::<Postgres>(connection, begin, &mut output).await?
        }
    };
    let rows = rows.ok_or_else(|| Error::NoWiki(location.describe()))?;
    write_line(&mut output, &json!({ "rows": rows }))?;
    let gzip = output.into_inner().map_err(|error| Error::Output(error.into_error()))?;
    gzip.finish().map(|_| rows).map_err(Error::Output)
}

/// `None` when the database has no schema of ours.
async fn write_snapshot<D: Database>(
    mut connection: D::Connection,
    begin: &'static str,
    output: &mut impl Write,
) -> Result<Option<u64>>
where
    for<'c> &'c mut D::Connection: Executor<'c, Database = D>,
    D::Arguments: IntoArguments<D>,
    usize: ColumnIndex<D::Row>,
    i64: Type<D> + for<'r> Decode<'r, D>,
    String: Type<D> + for<'r> Decode<'r, D>,
    Vec<u8>: Type<D> + for<'r> Decode<'r, D>,
{
    sqlx::raw_sql(begin).execute(&mut connection).await?;
    let version = match sqlx::query(migrations::APPLIED).fetch_one(&mut connection).await {
        Ok(row) => migrations::readable(row.try_get::<i64, _>(0)?)?,
        Err(error) if is_missing_table(&error) => return Ok(None),
        Err(error) => return Err(error.into()),
    };
    write_line(
        output,
        &json!({FORMAT_FIELD: FORMAT, "schema": version, "madeBy": env!("CARGO_PKG_VERSION")}),
    )?;

    let mut count = 0;
    for table in schema::tables(version).await? {
        let names = table.column_names();
        write_line(output, &json!({"table": table.name, "columns": names}))?;
        let sql = format!("SELECT {} FROM {}", names.join(", "), table.name);
        let mut rows = sqlx::query(AssertSqlSafe(sql)).fetch(&mut connection);
        while let Some(row) = std::future::poll_fn(|context| rows.as_mut().poll_next(context)).await
        {
            let row = row?;
            let values = table.columns.iter().enumerate().map(|(at, (_, kind))| {
                Ok(match kind {
                    Kind::Integer => row.try_get::<Option<i64>, _>(at)?.into(),
                    Kind::Text => row.try_get::<Option<String>, _>(at)?.into(),
                    Kind::Bytes => row.try_get::<Option<Vec<u8>>, _>(at)?.map(bytes).into(),
                })
            });
            write_line(output, &values.collect::<Result<Vec<Value>>>()?.into())?;
            count += 1;
        }
    }
    connection.close().await?;
    Ok(Some(count))
}

fn is_missing_table(error: &sqlx::Error) -> bool {
    error.as_database_error().is_some_and(|cause| {
        cause.code().as_deref() == Some("42P01") || cause.message().starts_with("no such table")
    })
}

fn bytes(bytes: Vec<u8>) -> Value {
    String::from_utf8(bytes)
        .map_or_else(|error| json!({ "base64": STANDARD.encode(error.as_bytes()) }), Value::from)
}

fn write_line(output: &mut impl Write, value: &Value) -> Result<()> {
    serde_json::to_writer(&mut *output, value).map_err(|error| Error::Output(error.into()))?;
    output.write_all(b"\n").map_err(Error::Output)
}
