//! One site's caches, and the read that vouches for them on every request.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::RwLock;
use tokio::sync::{Mutex, Semaphore};
use wikicell_store::{Counters, CurrentPage, Db, SiteRow, Tx};

use crate::Result;
use crate::access::AccessState;
use crate::catalog::{self, Catalog};
use crate::indexer::Indexer;
use crate::journal::Journal;
use crate::page::Page;
use crate::upkeep::Progress;
use crate::wiki::Shared;

const SCREENS_PER_CORE: usize = 2;

pub(crate) struct Site {
    pub id: i64,
    pub host: String,
    pub shared: Arc<Shared>,
    pub catalog: RwLock<Catalog>,
    pub indexer: Indexer,
    pub journal: Journal,
    /// Writers of pages queue here, and keep it until the catalog has their change.
    pub write_turn: Mutex<()>,
    pub screen_turns: Semaphore,
    pub progress: RwLock<Progress>,
    checks_begun: AtomicU64,
    last_check: Mutex<Option<Check>>,
    /// That of the last check.
    access: RwLock<Option<Arc<AccessState>>>,
    catalog_turn: Mutex<()>,
}

struct Check {
    number: u64,
    counters: Counters,
    access: Arc<AccessState>,
}

impl Site {
    pub fn new(row: SiteRow, shared: Arc<Shared>) -> Self {
        Self {
            id: row.id,
            host: row.host,
            shared,
            catalog: RwLock::default(),
            indexer: Indexer::default(),
            journal: Journal::default(),
            write_turn: Mutex::default(),
            screen_turns: Semaphore::new(
                SCREENS_PER_CORE * std::thread::available_parallelism().map_or(1, usize::from),
            ),
            progress: RwLock::default(),
            checks_begun: AtomicU64::new(0),
            last_check: Mutex::default(),
            access: RwLock::default(),
            catalog_turn: Mutex::default(),
        }
    }

    pub async fn db(&self) -> Result<Db> {
        Ok(self.shared.store.read(self.id).await?)
    }

    /// The site's counters and access state, no older than this call.
    ///
    /// Requests that wait together share one read: any that began after they arrived will do.
    pub async fn check(&self) -> Result<(Counters, Arc<AccessState>)> {
        if let Some(counters) = self.shared.store.counters_at_once(self.id)
            && let Some(access) =
                self.access.read().as_ref().filter(|access| access.counter == counters.access)
        {
            return Ok((counters, access.clone()));
        }
        let arrived_after = self.checks_begun.load(Ordering::SeqCst);
        let mut last = self.last_check.lock().await;
        if let Some(check) = last.as_ref().filter(|check| check.number > arrived_after) {
            return Ok((check.counters, check.access.clone()));
        }
        let number = self.checks_begun.fetch_add(1, Ordering::SeqCst) + 1;
        let mut db = self.db().await?;
        let counters = db.counters().await?;
        let access = match last.take().filter(|check| check.access.counter == counters.access) {
            Some(check) => check.access,
            None => Arc::new(AccessState::load(&mut db, &self.shared.built_in).await?),
        };
        *self.access.write() = Some(access.clone());
        *last = Some(Check { number, counters, access: access.clone() });
        Ok((counters, access))
    }

    /// Brings the catalog up to `counters`, if it is behind them.
    pub async fn catch_up(&self, counters: Counters) -> Result<()> {
        let is_current = || self.catalog.read().position >= counters.content;
        if !is_current() {
            let _turn = self.catalog_turn.lock().await;
            if !is_current() {
                catalog::catch_up(self, counters).await?;
            }
        }
        Ok(())
    }

    /// Enough for [`Self::any_page`], so that a command about a few pages need not load them all.
    pub async fn catch_up_if_loaded(&self) -> Result<()> {
        let is_loaded = self.catalog.read().position > 0;
        if is_loaded { self.catch_up(self.check().await?.0).await } else { Ok(()) }
    }

    pub async fn load_skipped_pages(&self) -> Result<()> {
        if !self.catalog.read().lacks_pages {
            return Ok(());
        }
        *self.catalog.write() = Catalog::default();
        self.catch_up(self.check().await?.0).await
    }

    /// The page with this number, in the recycle bin or outside it.
    pub async fn any_page(&self, number: i64, db: &mut Db) -> Result<Option<Arc<Page>>> {
        if let Some(Some(page)) = self.catalog.read().pages.get(number as usize) {
            return Ok(Some(page.clone()));
        }
        self.parsed(db.page(number).await?)
    }

    /// Outside the recycle bin. Like [`Self::page_at`], it works on a catalog without pages too.
    pub async fn live_page(&self, number: Option<i64>, db: &mut Db) -> Result<Option<Arc<Page>>> {
        let Some(number) = number else { return Ok(None) };
        Ok(self.any_page(number, db).await?.filter(|page| !page.is_binned))
    }

    pub async fn page_at(
        &self,
        locale: &str,
        path: &str,
        db: &mut Db,
    ) -> Result<Option<Arc<Page>>> {
        if !self.catalog.read().lacks_pages {
            return Ok(self.catalog.read().at(locale, path).cloned());
        }
        self.parsed(db.page_at(locale, path).await?)
    }

    fn parsed(&self, row: Option<CurrentPage>) -> Result<Option<Arc<Page>>> {
        row.map(|row| Page::new(row, &self.shared.secrets).map(Arc::new)).transpose()
    }

    /// A transaction that changes no page.
    pub async fn write(&self) -> Result<Tx> {
        Ok(self.shared.store.write(self.id).await?)
    }
}
