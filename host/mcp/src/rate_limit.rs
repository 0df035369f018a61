//! A token bucket for each person, and for each guest's address.

use std::net::IpAddr;

use wikicell_wiki::{Buckets, Door};

#[derive(Clone, PartialEq, Eq, Hash)]
enum Caller {
    Account(String),
    Guest { site: i64, address: IpAddr },
}

#[derive(Default)]
pub(crate) struct RateLimits(Buckets<Caller>);

impl RateLimits {
    /// Takes one request from the caller's bucket, or says how many seconds to wait.
    pub fn take(&self, door: &Door, address: IpAddr) -> Result<(), u64> {
        let caller = || match door.account_id() {
            Some(account) => Caller::Account(account.to_owned()),
            None => Caller::Guest { site: door.site_id(), address },
        };
        self.0.take(
            caller(),
            door.settings().rate_limit_burst,
            door.settings().rate_limit_per_minute,
        )
    }
}
