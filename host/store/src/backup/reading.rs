use std::io::{BufRead, BufReader, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::MultiGzDecoder;
use serde_json::{Value, json};
use sqlx::any::AnyArguments;
use sqlx::{AnyConnection, Arguments, AssertSqlSafe};

use super::{FORMAT, FORMAT_FIELD};
use crate::insert::{PARAMETERS_PER_STATEMENT, parameters};
use crate::migrations::{self, KNOWN};
use crate::schema::{self, Kind, Table};
use crate::{Error, Location, Result, Store};

const LONGEST_HEADER: u64 = 4096;
/// Beyond the largest row, with every byte of it escaped.
const LONGEST_LINE: u64 = 512 << 20;
const BYTES_PER_STATEMENT: usize = 1 << 20;
const PAUSED: &str =
    "paused by a restore. Syncing now resumes it, and makes the push branch match this wiki";

/// Fills an empty database in one transaction, and gives the number of rows.
pub async fn restore(location: &Location, input: impl Read) -> Result<u64> {
    let mut lines = Lines { input: BufReader::new(MultiGzDecoder::new(input)), bytes_read: 0 };
    let version = lines.schema_version()?;
    let store = Store::open_as_it_is(location).await?;
    let fill = async {
        let mut transaction = store.begin_alone().await?;
        if store.has_tables(&mut transaction).await? {
            return Err(Error::NotEmpty(location.describe()));
        }
        // The rows go into the schema that they came from, and are migrated like any others.
        migrations::apply(&mut transaction, store.is_sqlite, version).await?;
        let rows = load(&mut transaction, &schema::tables(version).await?, &mut lines).await?;
        migrations::apply(&mut transaction, store.is_sqlite, KNOWN).await?;
        // The wiki that it came from may still be running, and the two would undo each other's pushes.
        sqlx::query(
            "UPDATE remotes SET claim = '', claimed_until = 0, due_at = NULL, problem = $1",
        )
        .bind(PAUSED)
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok(rows)
    };
    let outcome = fill.await;
    store.close().await;
    outcome
}

async fn load(
    connection: &mut AnyConnection,
    tables: &[Table],
    lines: &mut Lines<impl BufRead>,
) -> Result<u64> {
    let (mut count, mut line) = (0, lines.next()?);
    for table in tables {
        if line != Some(json!({"table": table.name, "columns": table.column_names()})) {
            return Err(damaged(format!(
                "the table {} is missing or has other columns",
                table.name
            )));
        }
        let most = PARAMETERS_PER_STATEMENT / table.columns.len();
        line = lines.next()?;
        while line.as_ref().is_some_and(Value::is_array) {
            let (mut rows, until) = (Vec::new(), lines.bytes_read + BYTES_PER_STATEMENT);
            while rows.len() < most
                && lines.bytes_read < until
                && let Some(Value::Array(row)) = line.take_if(|line| line.is_array())
            {
                rows.push(row);
                line = lines.next()?;
            }
            count += rows.len() as u64;
            insert(connection, table, rows).await?;
        }
    }
    // Reading to the end is what checks the checksum.
    match line == Some(json!({ "rows": count })) && lines.next()?.is_none() {
        true => Ok(count),
        false => Err(damaged("it does not end with the number of its rows")),
    }
}

async fn insert(
    connection: &mut AnyConnection,
    table: &Table,
    rows: Vec<Vec<Value>>,
) -> Result<()> {
    let (width, mut arguments) = (table.columns.len(), AnyArguments::default());
    let tuples = Vec::from_iter(
        (0..rows.len()).map(|at| format!("({})", parameters(1 + at * width, width))),
    );
    for row in rows {
        let is_bound = row.len() == width
            && row
                .into_iter()
                .zip(&table.columns)
                .all(|(value, (_, kind))| bind(&mut arguments, *kind, value).is_some());
        if !is_bound {
            return Err(damaged(format!("a row does not fit the table {}", table.name)));
        }
    }
    let sql = format!(
        "INSERT INTO {} ({}) VALUES {}",
        table.name,
        table.column_names().join(", "),
        tuples.join(", ")
    );
    match sqlx::query_with(AssertSqlSafe(sql), arguments).execute(connection).await {
        Err(sqlx::Error::Database(cause)) if cause.kind() != sqlx::error::ErrorKind::Other => {
            Err(damaged(format!("a row does not fit the table {}: {cause}", table.name)))
        }
        inserted => Ok(inserted.map(drop)?),
    }
}

fn bind(arguments: &mut AnyArguments, kind: Kind, value: Value) -> Option<()> {
    let added = match (kind, value) {
        (Kind::Integer, Value::Null) => arguments.add(None::<i64>),
        (Kind::Text, Value::Null) => arguments.add(None::<String>),
        (Kind::Bytes, Value::Null) => arguments.add(None::<Vec<u8>>),
        (Kind::Integer, value) => arguments.add(value.as_i64()?),
        (Kind::Text, Value::String(text)) => arguments.add(text),
        (Kind::Text, _) => return None,
        (Kind::Bytes, Value::String(text)) => arguments.add(text.into_bytes()),
        (Kind::Bytes, value) => arguments.add(STANDARD.decode(value["base64"].as_str()?).ok()?),
    };
    added.ok()
}

struct Lines<R> {
    input: R,
    bytes_read: usize,
}

impl<R: BufRead> Lines<R> {
    fn schema_version(&mut self) -> Result<i64> {
        let header = self.next_within(LONGEST_HEADER).ok().flatten().ok_or(Error::NoBackup)?;
        let format = header[FORMAT_FIELD].as_i64().ok_or(Error::NoBackup)?;
        match header["schema"].as_i64().unwrap_or_default() {
            schema if format > FORMAT || schema > KNOWN => {
                Err(Error::NewerBackup(header["madeBy"].as_str().unwrap_or("?").to_owned()))
            }
            schema @ 1.. => Ok(schema),
            _ => Err(damaged("it names no schema")),
        }
    }

    fn next(&mut self) -> Result<Option<Value>> {
        self.next_within(LONGEST_LINE)
    }

    fn next_within(&mut self, longest: u64) -> Result<Option<Value>> {
        let mut line = Vec::new();
        self.bytes_read +=
            (&mut self.input).take(longest).read_until(b'\n', &mut line).map_err(damaged)?;
        (!line.is_empty()).then(|| serde_json::from_slice(&line).map_err(damaged)).transpose()
    }
}

fn damaged(cause: impl ToString) -> Error {
    Error::DamagedBackup(cause.to_string())
}
