//! Token buckets in memory, for limits that each node counts for itself.

use std::hash::Hash;
use std::num::NonZeroU32;
use std::sync::Arc;

use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use quick_cache::sync::Cache;

const MOST_KEYS: usize = 10_000;

/// The limits are part of the key, so that a changed setting applies at once.
pub struct Buckets<Key>(Cache<(Key, NonZeroU32, NonZeroU32), Arc<DefaultDirectRateLimiter>>);

impl<Key: Clone + Eq + Hash> Default for Buckets<Key> {
    fn default() -> Self {
        Self(Cache::new(MOST_KEYS))
    }
}

impl<Key: Clone + Eq + Hash> Buckets<Key> {
    /// Takes one from the bucket, or says how many seconds to wait. A limit of 0 is no limit.
    pub fn take(&self, key: Key, burst: u32, per_minute: u32) -> Result<(), u64> {
        let (Some(burst), Some(per_minute)) = (NonZeroU32::new(burst), NonZeroU32::new(per_minute))
        else {
            return Ok(());
        };
        let new = || {
            Ok::<_, std::convert::Infallible>(Arc::new(RateLimiter::direct(
                Quota::per_minute(per_minute).allow_burst(burst),
            )))
        };
        let Ok(bucket) = self.0.get_or_insert_with(&(key, burst, per_minute), new);
        bucket.check().map_err(|until| until.wait_time_from(bucket.clock().now()).as_secs() + 1)
    }
}
