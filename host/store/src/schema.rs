//! The tables and columns that the migrations make, for work that must not miss any.

use sqlx::{AnyConnection, Connection};

use crate::{Result, migrations};

pub(crate) struct Table {
    pub name: String,
    pub columns: Vec<(String, Kind)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Kind {
    Integer,
    Text,
    Bytes,
}

impl Table {
    pub fn column_names(&self) -> Vec<&str> {
        self.columns.iter().map(|(name, _)| &**name).collect()
    }
}

/// The tables of one version of the schema, each after those that it refers to.
pub(crate) async fn tables(version: i64) -> Result<Vec<Table>> {
    let sql = "SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c \
               WHERE t.type = 'table' AND t.name <> 'migrations' ORDER BY t.rowid, c.cid";
    let columns: Vec<(String, String, String)> =
        sqlx::query_as(sql).fetch_all(&mut model(version).await?).await?;
    let column = |(_, name, kind): &(String, String, String)| match &**kind {
        "BIGINT" => (name.clone(), Kind::Integer),
        "TEXT" => (name.clone(), Kind::Text),
        "BLOB" => (name.clone(), Kind::Bytes),
        other => unreachable!("{name} is {other}, and the schema has only BIGINT, TEXT and BLOB"),
    };
    let tables = columns.chunk_by(|one, next| one.0 == next.0);
    Ok(tables
        .map(|all| Table { name: all[0].0.clone(), columns: all.iter().map(column).collect() })
        .collect())
}

/// An empty database in memory. The real one may also hold another program's tables.
async fn model(version: i64) -> Result<AnyConnection> {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect("sqlite::memory:").await?;
    migrations::apply(&mut connection, true, version).await?;
    Ok(connection)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Restoring fills the tables in this order, and removing a site empties them in reverse.
    #[tokio::test]
    async fn every_table_knows_its_site_and_refers_only_to_earlier_ones() {
        let tables = tables(migrations::KNOWN).await.unwrap();
        let mut without_site = Vec::from_iter(&tables);
        without_site.retain(|table| !table.column_names().contains(&"site_id"));
        assert_eq!(
            Vec::from_iter(without_site.iter().map(|table| &table.name)),
            ["instance", "sites"]
        );

        let sql =
            r#"SELECT t.name, k."table" FROM sqlite_master t, pragma_foreign_key_list(t.name) k"#;
        let mut model = model(migrations::KNOWN).await.unwrap();
        let references: Vec<(String, String)> =
            sqlx::query_as(sql).fetch_all(&mut model).await.unwrap();
        let place = |name: &str| tables.iter().position(|table| table.name == name).unwrap();
        assert!(!references.is_empty());
        for (from, to) in references {
            assert!(place(&to) < place(&from), "{from} refers to {to}");
        }
    }
}
