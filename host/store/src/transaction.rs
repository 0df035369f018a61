//! Handles that are bound to one site. In every query, `$1` is that site.

use std::ops::{Deref, DerefMut};

use sqlx::any::{AnyArguments, AnyRow};
use sqlx::pool::PoolConnection;
use sqlx::{Any, AnyConnection, FromRow, SqlSafeStr, Transaction};

use crate::turns::Turn;
use crate::{Counters, Error, Result, Store};

/// The values of `$2` and onwards.
macro_rules! values {
    ($($value:expr),* $(,)?) => {
        |_arguments: &mut sqlx::any::AnyArguments| {
            $(sqlx::Arguments::add(_arguments, $value)?;)*
            Ok(())
        }
    };
}
pub(crate) use values;

pub(crate) type Bound = Result<(), sqlx::error::BoxDynError>;

/// Reads one site.
pub struct Db {
    site: i64,
    connection: Connection,
    _turn: Option<Turn>,
}

enum Connection {
    Pooled(PoolConnection<Any>),
    Writing(Transaction<'static, Any>),
}

/// Reads and writes one site. It holds the site's lock, and rolls back when dropped.
pub struct Tx {
    db: Db,
    /// The site's counters, with what this transaction has added.
    pub counters: Counters,
}

impl Store {
    pub async fn read(&self, site: i64) -> Result<Db> {
        let turn = self.turns.to_read(site).await?;
        Ok(Db {
            site,
            connection: Connection::Pooled(self.pool.acquire().await?),
            _turn: Some(turn),
        })
    }

    pub async fn write(&self, site: i64) -> Result<Tx> {
        let turn = self.turns.to_write(site).await?;
        Tx::lock(self.begin().await?, site, Some(turn)).await
    }
}

impl Db {
    pub(crate) async fn all<Row: Send + Unpin + for<'r> FromRow<'r, AnyRow>>(
        &mut self,
        sql: impl SqlSafeStr,
        values: impl FnOnce(&mut AnyArguments) -> Bound,
    ) -> Result<Vec<Row>> {
        let query = sqlx::query_as_with(sql, self.arguments(values)?);
        Ok(query.fetch_all(self.connection()).await?)
    }

    pub(crate) async fn first<Row: Send + Unpin + for<'r> FromRow<'r, AnyRow>>(
        &mut self,
        sql: impl SqlSafeStr,
        values: impl FnOnce(&mut AnyArguments) -> Bound,
    ) -> Result<Option<Row>> {
        let query = sqlx::query_as_with(sql, self.arguments(values)?);
        Ok(query.fetch_optional(self.connection()).await?)
    }

    /// Says whether any row was affected.
    pub(crate) async fn run(
        &mut self,
        sql: impl SqlSafeStr,
        values: impl FnOnce(&mut AnyArguments) -> Bound,
    ) -> Result<bool> {
        let query = sqlx::query_with(sql, self.arguments(values)?);
        Ok(query.execute(self.connection()).await?.rows_affected() > 0)
    }

    fn arguments(&self, values: impl FnOnce(&mut AnyArguments) -> Bound) -> Result<AnyArguments> {
        let mut arguments = AnyArguments::default();
        sqlx::Arguments::add(&mut arguments, self.site)
            .and_then(|()| values(&mut arguments))
            .map_err(sqlx::Error::Encode)?;
        Ok(arguments)
    }

    fn connection(&mut self) -> &mut AnyConnection {
        match &mut self.connection {
            Connection::Pooled(connection) => connection,
            Connection::Writing(transaction) => transaction,
        }
    }
}

impl Tx {
    /// Sequences commit out of order, so writers take turns on the site's row instead.
    pub(crate) async fn lock(
        transaction: Transaction<'static, Any>,
        site: i64,
        turn: Option<Turn>,
    ) -> Result<Self> {
        let mut db = Db { site, connection: Connection::Writing(transaction), _turn: turn };
        let sql = "UPDATE sites SET page_count = page_count WHERE id = $1 \
            RETURNING content_counter, access_counter, page_count";
        let counters = db.all(sql, values![]).await?.pop().ok_or(Error::NoSite)?;
        Ok(Self { db, counters })
    }

    pub async fn commit(mut self) -> Result<()> {
        let Counters { content, access, page_count } = self.counters;
        let sql = "UPDATE sites SET content_counter = $2, access_counter = $3, page_count = $4 \
            WHERE id = $1";
        self.run(sql, values![content, access, page_count]).await?;
        if let Connection::Writing(transaction) = self.db.connection {
            transaction.commit().await?;
        }
        Ok(())
    }
}

impl Deref for Tx {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.db
    }
}

impl DerefMut for Tx {
    fn deref_mut(&mut self) -> &mut Db {
        &mut self.db
    }
}
