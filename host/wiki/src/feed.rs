//! Indexing beside a server's first import, from the text that the import has parsed anyway.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use wikicell_markdown::Passage;

use crate::Admin;
use crate::indexer::Indexer;

/// What does not fit is parsed again.
const MOST_BYTES: usize = 8 << 20;
pub(crate) const PAUSE: Duration = Duration::from_millis(3);

#[derive(Default)]
pub(crate) struct Feed {
    is_open: AtomicBool,
    /// By version, and their bytes.
    waiting: Mutex<(HashMap<String, Vec<Passage>>, usize)>,
}

/// Closes the feed however the import ends.
struct Open<'f>(&'f Feed);

impl Drop for Open<'_> {
    fn drop(&mut self) {
        self.0.is_open.store(false, Ordering::SeqCst);
    }
}

impl Feed {
    pub fn is_open(&self) -> bool {
        self.is_open.load(Ordering::SeqCst)
    }

    pub fn offer(&self, version: &str, passages: Vec<Passage>) {
        let (waiting, bytes) = &mut *self.waiting.lock();
        if self.is_open() && *bytes < MOST_BYTES {
            *bytes += size_of(&passages);
            waiting.insert(version.to_owned(), passages);
        }
    }

    pub fn take(&self, version: &str) -> Option<Vec<Passage>> {
        let (waiting, bytes) = &mut *self.waiting.lock();
        waiting.remove(version).inspect(|passages| *bytes -= size_of(passages))
    }
}

fn size_of(passages: &[Passage]) -> usize {
    passages.iter().map(|passage| 100 + passage.text.len()).sum()
}

impl Admin {
    /// Only a server may call this, and before it takes searches: they would wait for the import.
    pub async fn index_beside<T>(&self, import: impl Future<Output = T>) -> T {
        let (site, feed) = (&self.site, &self.site.indexer.feed);
        feed.is_open.store(true, Ordering::SeqCst);
        let import = async {
            let _open = Open(feed);
            import.await
        };
        let index = async {
            while feed.is_open() && site.catalog.read().position == 0 {
                tokio::time::sleep(PAUSE).await;
            }
            // What fails here is tried again, and reported, when the server brings every index up to date.
            let _ = Indexer::current(site).await;
        };
        let (outcome, ()) = tokio::join!(import, index);
        *feed.waiting.lock() = Default::default();
        outcome
    }
}
