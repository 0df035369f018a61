//! A PostgreSQL database of a test's own.

use sqlx::{AssertSqlSafe, Connection, PgConnection};

pub struct Database {
    server: String,
    name: String,
}

impl Database {
    /// `None` when the suite runs on SQLite.
    pub fn new() -> Option<Self> {
        std::env::var("WIKICELL_TEST_POSTGRES").ok().map(Self::on)
    }

    pub fn on(server: String) -> Self {
        let database = Self { server, name: format!("wikicell_test_{}", fastrand::u64(..)) };
        database.execute(format!("CREATE DATABASE {}", database.name)).unwrap();
        database
    }

    pub fn url(&self) -> String {
        let mut url = url::Url::parse(&self.server).unwrap();
        url.set_path(&self.name);
        url.into()
    }

    fn execute(&self, sql: String) -> sqlx::Result<()> {
        execute::<PgConnection>(&self.server, sql)
    }
}

pub fn execute<C: Connection>(url: &str, sql: String) -> sqlx::Result<()>
where
    for<'c> &'c mut C: sqlx::Executor<'c, Database = C::Database>,
{
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut C::connect(url).await?).await.map(drop)
    })
}

impl Drop for Database {
    fn drop(&mut self) {
        let _ = self.execute(format!("DROP DATABASE {} WITH (FORCE)", self.name));
    }
}
