//! What stands between a contribution and the readers, and how people hear of it.

mod comments;
mod events;
mod glossary;
mod proposal;
mod publishing;
mod releases;
mod suggestions;
mod watching;
mod webhooks;

pub use comments::{Comment, Quote};
pub use events::Event;
pub use glossary::{Term, TermChange};
pub use proposal::{Proposal, ProposalView, Proposed};
pub use publishing::Problem;
pub(crate) use publishing::publish_due;
pub use releases::{Release, ReleaseStanding};
pub use watching::{Inbox, Watch};
pub use webhooks::{Delivery, Webhook};

use crate::{Code, Door, Result};

impl Door {
    fn require_account(&self) -> Result<&str> {
        self.account_id().map_or_else(|| Code::Forbidden.refuse("Sign in first."), Ok)
    }
}

/// PostgreSQL's text cannot hold NUL.
fn plain(text: &str) -> String {
    text.trim().replace('\0', "")
}
