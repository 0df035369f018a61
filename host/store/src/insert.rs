//! Row types, and inserting many of them in few statements.

use sqlx::AssertSqlSafe;
use sqlx::any::AnyArguments;

use crate::transaction::Bound;
use crate::{Result, Tx};

/// SQLite finds a numbered parameter by a linear search, so larger statements get slower.
pub(crate) const PARAMETERS_PER_STATEMENT: usize = 160;

pub(crate) trait Row: Sync {
    const COLUMNS: &[&str];

    fn bind(&self, arguments: &mut AnyArguments) -> Bound;
}

/// Declares a struct whose fields are the columns of a table, less `site_id`.
macro_rules! row {
    ($(#[$meta:meta])* $name:ident { $($(#[$note:meta])* $field:ident: $type:ty),* $(,)? }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, sqlx::FromRow)]
        pub struct $name {
            $($(#[$note])* pub $field: $type,)*
        }

        impl $crate::insert::Row for $name {
            const COLUMNS: &[&str] = &[$(stringify!($field)),*];

            fn bind(&self, arguments: &mut sqlx::any::AnyArguments) -> $crate::transaction::Bound {
                $(sqlx::Arguments::add(arguments, &self.$field)?;)*
                Ok(())
            }
        }
    };
}
pub(crate) use row;

/// The columns of `R`, for a `SELECT` in which its table goes by the name `table`.
pub(crate) fn columns<R: Row>(table: &str) -> String {
    R::COLUMNS.iter().map(|column| format!("{table}.{column}")).collect::<Vec<_>>().join(", ")
}

/// `$from, $from + 1, ...`
pub(crate) fn parameters(from: usize, count: usize) -> String {
    (from..from + count).map(|number| format!("${number}")).collect::<Vec<_>>().join(", ")
}

impl Tx {
    pub(crate) async fn insert<R: Row>(&mut self, table: &'static str, rows: &[R]) -> Result<()> {
        self.insert_with(table, R::COLUMNS, "", rows, R::bind).await
    }

    /// Inserts rows, or overwrites those that have the same `key` columns.
    pub(crate) async fn upsert<R: Row>(
        &mut self,
        table: &'static str,
        key: &'static str,
        rows: &[R],
    ) -> Result<()> {
        self.insert_with(table, R::COLUMNS, key, rows, R::bind).await
    }

    /// `bind` gives a value for each of `columns`. An empty `key` overwrites nothing.
    pub(crate) async fn insert_with<R: Sync>(
        &mut self,
        table: &'static str,
        columns: &[&'static str],
        key: &'static str,
        rows: &[R],
        bind: impl Fn(&R, &mut AnyArguments) -> Bound,
    ) -> Result<()> {
        let mut conflict = String::new();
        if !key.is_empty() {
            let changed =
                columns.iter().filter(|column| !key.split(", ").any(|part| part == **column));
            let updates: Vec<_> =
                changed.map(|column| format!("{column} = excluded.{column}")).collect();
            conflict = format!("ON CONFLICT ({key}) DO UPDATE SET {}", updates.join(", "));
        }
        let (width, names) = (columns.len(), columns.join(", "));
        for chunk in rows.chunks(PARAMETERS_PER_STATEMENT / width) {
            let tuples: Vec<_> = (0..chunk.len())
                .map(|at| format!("($1, {})", parameters(2 + at * width, width)))
                .collect();
            let tuples = tuples.join(", ");
            let sql = format!("INSERT INTO {table} (site_id, {names}) VALUES {tuples} {conflict}");
            let values = |arguments: &mut _| chunk.iter().try_for_each(|row| bind(row, arguments));
            self.run(AssertSqlSafe(sql), values).await?;
        }
        Ok(())
    }
}
