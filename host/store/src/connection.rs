//! Connection set-up and locking: all that differs between the two databases.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{Any, AnyConnection, AnyPool, Connection, Transaction};
use url::Url;

use crate::glance::Glance;
use crate::turns::{Limits, Turns};
use crate::{Error, Result, migrations};

/// How long a request waits for a connection before it is told that the database is down.
pub(crate) const CONNECTION_WAIT: Duration = Duration::from_secs(3);

/// `synchronous = FULL` is what makes an acknowledged write survive a power cut.
const SQLITE_SET_UP: &str = "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; \
    PRAGMA synchronous = FULL; PRAGMA cache_size = -1000; PRAGMA journal_size_limit = 16777216";

/// Or a node that is cut off in the middle of a write would keep its site locked for hours.
const POSTGRES_SET_UP: &str = "SET idle_in_transaction_session_timeout = '60s'";

/// The writers and one site's readers leave connections for the other sites.
const SQLITE_LIMITS: Limits = Limits { connections: 8, writers: 1, readers_of_a_site: 5 };
const POSTGRES_LIMITS: Limits = Limits { connections: 16, writers: 4, readers_of_a_site: 10 };

/// Any number does, as long as every node uses the same.
const POSTGRES_INSTANCE_LOCK: &str = "SELECT pg_advisory_xact_lock(7769756)::text";

pub enum Location {
    Sqlite(PathBuf),
    Postgres(Url),
}

impl Location {
    pub fn postgres(url: &str) -> Result<Self> {
        let url = Url::parse(url).map_err(|_| Error::BadUrl)?;
        matches!(url.scheme(), "postgres" | "postgresql")
            .then_some(Self::Postgres(url))
            .ok_or(Error::BadUrl)
    }

    /// Names the database without its credentials.
    pub(crate) fn describe(&self) -> String {
        match self {
            Self::Sqlite(file) => file.display().to_string(),
            Self::Postgres(url) => url[url::Position::BeforeHost..url::Position::AfterPath].into(),
        }
    }

    pub(crate) fn cannot_open(&self, cause: impl ToString) -> Error {
        // PostgreSQL's errors end with a line of its own source.
        let cause = cause.to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(start, _)| start).to_owned();
        Error::Open { place: self.describe(), cause }
    }

    fn url(&self) -> Result<String, sqlx::Error> {
        Ok(match self {
            Self::Sqlite(file) => {
                let url = Url::from_file_path(std::path::absolute(file)?);
                format!("sqlite://{}?mode=rwc", url.expect("the path is absolute").path())
            }
            Self::Postgres(url) => url.to_string(),
        })
    }
}

#[derive(Clone)]
pub struct Store {
    pub(crate) glance: Arc<Glance>,
    pub(crate) pool: AnyPool,
    pub(crate) is_sqlite: bool,
    pub(crate) turns: Arc<Turns>,
}

impl Store {
    /// Connects, and brings the schema up to date.
    pub async fn open(location: &Location) -> Result<Self> {
        let store = Self::open_as_it_is(location).await?;
        if let Err(error) = migrations::run(&store).await {
            store.close().await;
            return Err(error);
        }
        Ok(store)
    }

    pub(crate) async fn open_as_it_is(location: &Location) -> Result<Self> {
        tokio::time::timeout(CONNECTION_WAIT * 3, Self::connect(location))
            .await
            .map_err(|_| location.cannot_open("it did not answer in time"))?
            .map_err(|error| location.cannot_open(error))
    }

    async fn connect(location: &Location) -> Result<Self, sqlx::Error> {
        sqlx::any::install_default_drivers();
        stop_counting_sqlite_memory();
        let (url, is_sqlite) = (location.url()?, matches!(location, Location::Sqlite(_)));
        // A pool retries until it times out and then drops the cause, so ask once without one.
        let mut first = AnyConnection::connect(&url).await?;
        if is_sqlite {
            sqlx::raw_sql("PRAGMA schema_version").execute(&mut first).await?;
        }
        first.close().await?;
        let (limits, set_up) = match is_sqlite {
            true => (SQLITE_LIMITS, SQLITE_SET_UP),
            false => (POSTGRES_LIMITS, POSTGRES_SET_UP),
        };
        let pool = AnyPoolOptions::new()
            .max_connections(limits.connections)
            .acquire_timeout(CONNECTION_WAIT)
            .test_before_acquire(false)
            // Only a connection that has been resting is worth a ping: its server may be gone.
            .before_acquire(move |connection, resting| {
                Box::pin(async move {
                    if !is_sqlite && resting.idle_for > Duration::from_millis(500) {
                        connection.ping().await?;
                    }
                    // On a full disk SQLite rolls back by itself, and sqlx never learns of it.
                    Ok(!connection.is_in_transaction())
                })
            })
            .after_connect(move |connection, _| {
                Box::pin(async move { sqlx::raw_sql(set_up).execute(connection).await.map(drop) })
            })
            .connect_lazy(&url)?;
        Ok(Self {
            glance: Glance::at(location).into(),
            pool,
            is_sqlite,
            turns: Turns::new(limits).into(),
        })
    }

    pub async fn close(&self) {
        self.glance.close();
        self.pool.close().await;
    }

    pub(crate) async fn begin(&self) -> Result<Transaction<'static, Any>> {
        // A deferred SQLite transaction fails, rather than waits, when it later needs to write.
        Ok(self.pool.begin_with(if self.is_sqlite { "BEGIN IMMEDIATE" } else { "BEGIN" }).await?)
    }

    /// Begins a transaction that no other of its kind runs beside, on any node.
    pub(crate) async fn begin_alone(&self) -> Result<Transaction<'static, Any>> {
        let mut transaction = self.begin().await?;
        if !self.is_sqlite {
            sqlx::query(POSTGRES_INSTANCE_LOCK).execute(&mut *transaction).await?;
        }
        Ok(transaction)
    }

    /// Whether the database has any table, ours or another program's.
    pub(crate) async fn has_tables(&self, connection: &mut AnyConnection) -> Result<bool> {
        let sql = match self.is_sqlite {
            true => "SELECT COUNT(*) FROM sqlite_master",
            false => "SELECT COUNT(*) FROM pg_tables WHERE schemaname = current_schema()",
        };
        Ok(sqlx::query_scalar::<_, i64>(sql).fetch_one(connection).await? > 0)
    }
}

/// Counting takes one lock, shared by all connections, for every value that a query returns.
#[allow(
    unsafe_code,
    reason = "it runs once, before the process's first connection; later it would only fail"
)]
fn stop_counting_sqlite_memory() {
    use rusqlite::ffi::{SQLITE_CONFIG_MEMSTATUS, sqlite3_config};
    static ONCE: std::sync::Once = std::sync::Once::new();
    ONCE.call_once(|| _ = unsafe { sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0) });
}
