//! Reading a site's counters from SQLite on the calling thread.
//!
//! Every request reads them. That takes microseconds, but sqlx hands each query to another thread,
//! and waiting for that left a third of a busy server's time unused.

use std::path::PathBuf;
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::{Connection, OpenFlags};

use crate::sites::COUNTERS;
use crate::{Counters, Location, Store};

pub(crate) struct Glance {
    /// `None` for PostgreSQL.
    file: Option<PathBuf>,
    idle: Mutex<Vec<Connection>>,
}

impl Glance {
    pub fn at(location: &Location) -> Self {
        let file = if let Location::Sqlite(file) = location { Some(file.clone()) } else { None };
        Self { file, idle: Mutex::default() }
    }

    pub fn close(&self) {
        self.idle.lock().clear();
    }
}

impl Store {
    /// `None` when it would have to wait, or fails. [`crate::Db::counters`] then says why.
    pub fn counters_at_once(&self, site: i64) -> Option<Counters> {
        let Glance { file, idle } = &*self.glance;
        let (file, reused) = (file.as_ref()?, idle.lock().pop());
        let connection = reused.or_else(|| {
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
            Connection::open_with_flags(file, flags)
                .ok()
                .filter(|new| new.busy_timeout(Duration::ZERO).is_ok())
        })?;
        let read = |row: &rusqlite::Row| {
            Ok(Counters { content: row.get(0)?, access: row.get(1)?, page_count: row.get(2)? })
        };
        let counters = connection
            .prepare_cached(COUNTERS)
            .and_then(|mut query| query.query_row([site], read))
            .ok()?;
        idle.lock().push(connection);
        Some(counters)
    }
}
