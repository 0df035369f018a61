//! Connection set-up and locking: all that differs between the two databases.

use std::path::PathBuf;
use std::time::Duration;

use sqlx::any::AnyPoolOptions;
use sqlx::{Any, AnyConnection, AnyPool, Connection, Transaction};
use url::Url;

use crate::{Error, Result, migrations};

/// How long a request waits for a connection before it is told that the database is down.
const CONNECTION_WAIT: Duration = Duration::from_secs(3);

/// `synchronous = FULL` is what makes an acknowledged write survive a power cut.
const SQLITE_SET_UP: &str = "PRAGMA busy_timeout = 30000; PRAGMA journal_mode = WAL; \
    PRAGMA synchronous = FULL; PRAGMA cache_size = -1000; PRAGMA journal_size_limit = 16777216";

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
    fn describe(&self) -> String {
        match self {
            Self::Sqlite(file) => file.display().to_string(),
            Self::Postgres(url) => url[url::Position::BeforeHost..url::Position::AfterPath].into(),
        }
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
    pub(crate) pool: AnyPool,
    pub(crate) is_sqlite: bool,
}

impl Store {
    /// Connects, and brings the schema up to date.
    pub async fn open(location: &Location) -> Result<Self> {
        let failed = |cause: String| Error::Open { place: location.describe(), cause };
        let store = tokio::time::timeout(CONNECTION_WAIT * 3, Self::connect(location))
            .await
            .map_err(|_| failed("it did not answer in time".to_owned()))?
            .map_err(|error| failed(error.to_string()))?;
        migrations::run(&store).await?;
        Ok(store)
    }

    async fn connect(location: &Location) -> Result<Self, sqlx::Error> {
        sqlx::any::install_default_drivers();
        let (url, is_sqlite) = (location.url()?, matches!(location, Location::Sqlite(_)));
        // A pool retries until it times out and then drops the cause, so ask once without one.
        let mut first = AnyConnection::connect(&url).await?;
        if is_sqlite {
            sqlx::raw_sql("PRAGMA schema_version").execute(&mut first).await?;
        }
        first.close().await?;
        let pool = AnyPoolOptions::new()
            .max_connections(if is_sqlite { 6 } else { 12 })
            .acquire_timeout(CONNECTION_WAIT)
            .test_before_acquire(false)
            // Only a connection that has been resting is worth a ping: its server may be gone.
            .before_acquire(move |connection, resting| {
                Box::pin(async move {
                    if !is_sqlite && resting.idle_for > Duration::from_millis(500) {
                        connection.ping().await?;
                    }
                    Ok(true)
                })
            })
            .after_connect(move |connection, _| {
                Box::pin(async move {
                    if is_sqlite {
                        sqlx::raw_sql(SQLITE_SET_UP).execute(connection).await?;
                    }
                    Ok(())
                })
            })
            .connect_lazy(&url)?;
        Ok(Self { pool, is_sqlite })
    }

    pub async fn close(&self) {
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
}
