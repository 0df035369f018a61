//! Shares the connections among the sites, so that a busy one cannot crowd out the others.
//!
//! Every queue is first come, first served, and nobody waits in one with a connection.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;

use crate::connection::CONNECTION_WAIT;
use crate::{Error, Result};

/// As long as SQLite waits for another process's write.
const WRITE_WAIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub(crate) struct Limits {
    pub connections: u32,
    pub writers: usize,
    pub readers_of_a_site: usize,
}

pub(crate) struct Turns {
    limits: Limits,
    writers: Arc<Semaphore>,
    sites: Mutex<HashMap<i64, Share>>,
}

#[derive(Clone)]
struct Share {
    readers: Arc<Semaphore>,
    writer: Arc<Semaphore>,
}

/// Ends when it is dropped.
pub(crate) struct Turn {
    _of_site: OwnedSemaphorePermit,
    _of_all: Option<OwnedSemaphorePermit>,
}

impl Turns {
    pub fn new(limits: Limits) -> Self {
        Self { limits, writers: Semaphore::new(limits.writers).into(), sites: Mutex::default() }
    }

    pub async fn to_read(&self, site: i64) -> Result<Turn> {
        let permit = timeout(CONNECTION_WAIT, next(self.share(site).readers)).await;
        Ok(Turn { _of_site: permit.map_err(|_| Error::Unavailable)?, _of_all: None })
    }

    /// A site has one writer in the common queue, however many it has waiting.
    pub async fn to_write(&self, site: i64) -> Result<Turn> {
        let turn = async {
            let of_site = next(self.share(site).writer).await;
            Turn { _of_site: of_site, _of_all: Some(next(self.writers.clone()).await) }
        };
        timeout(WRITE_WAIT, turn).await.map_err(|_| Error::Busy)
    }

    fn share(&self, site: i64) -> Share {
        let mut sites = self.sites.lock().unwrap_or_else(PoisonError::into_inner);
        let new = || Share {
            readers: Semaphore::new(self.limits.readers_of_a_site).into(),
            writer: Semaphore::new(1).into(),
        };
        sites.entry(site).or_insert_with(new).clone()
    }
}

async fn next(queue: Arc<Semaphore>) -> OwnedSemaphorePermit {
    queue.acquire_owned().await.expect("no queue is ever closed")
}
