//! Shares the instances and the cores, so that no person or site can crowd out the others.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;
use tokio::sync::{Mutex, MutexGuard, Semaphore, SemaphorePermit};
use wikicell_wiki::Door;

/// Every queue here is first come, first served.
pub(crate) struct Queues {
    slots: usize,
    instances: Semaphore,
    /// For calls that have run for long. They leave a core to the others.
    long_cores: Semaphore,
    sites: RwLock<HashMap<i64, SiteShare>>,
}

struct SiteShare {
    calls: Arc<Semaphore>,
    /// By account. The guests are one person.
    people: HashMap<String, Arc<Share>>,
}

/// One person's.
pub(crate) struct Share {
    calls: Semaphore,
    site_calls: Arc<Semaphore>,
    long_turn: Mutex<()>,
}

impl Queues {
    pub fn new(slots: usize) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            slots,
            instances: Semaphore::new(slots),
            long_cores: Semaphore::new(cores.max(2) - 1),
            sites: RwLock::default(),
        }
    }

    pub fn share(&self, door: &Door) -> Arc<Share> {
        let (site, person) = (door.site_id(), door.account_id().unwrap_or_default());
        if let Some(share) = self.sites.read().get(&site).and_then(|site| site.people.get(person)) {
            return share.clone();
        }
        let mut sites = self.sites.write();
        let site = sites.entry(site).or_insert_with(|| SiteShare {
            calls: Semaphore::new(self.slots * 3 / 4).into(),
            people: HashMap::new(),
        });
        site.people
            .entry(person.to_owned())
            .or_insert_with(|| self.new_share(site.calls.clone()))
            .clone()
    }

    /// For a call that is nobody's.
    pub fn own_share(&self) -> Arc<Share> {
        self.new_share(Semaphore::new(1).into())
    }

    /// Waits for room for one more instance.
    pub async fn admit<'q>(
        &'q self,
        share: &'q Share,
    ) -> wasmtime::Result<[SemaphorePermit<'q>; 3]> {
        Ok([
            share.calls.acquire().await?,
            share.site_calls.acquire().await?,
            self.instances.acquire().await?,
        ])
    }

    /// People take turns, however many long calls each has.
    pub async fn long_turn<'q>(
        &'q self,
        share: &'q Share,
    ) -> wasmtime::Result<(MutexGuard<'q, ()>, SemaphorePermit<'q>)> {
        Ok((share.long_turn.lock().await, self.long_cores.acquire().await?))
    }

    fn new_share(&self, site_calls: Arc<Semaphore>) -> Arc<Share> {
        Arc::new(Share {
            calls: Semaphore::new(self.slots / 4),
            site_calls,
            long_turn: Mutex::default(),
        })
    }
}
