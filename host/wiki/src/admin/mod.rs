//! Running a site: its people, rules, tokens, settings and plugins.
//!
//! Every change here raises the site's access counter, and so applies to the very next request.

mod audit;
mod config;
mod founding;
mod groups;
mod installing;
mod people;
mod plugins;
mod review;
mod rights;
mod rules;
mod sites;
mod tokens;

use std::sync::Arc;

pub use audit::AuditEntry;
pub(crate) use founding::found_site;
pub use groups::Group;
pub(crate) use installing::SERVING;
pub use people::Account;
pub use plugins::{LogLine, ToolUse};
pub use review::{Review, ToolReview};
pub use rights::{Right, Verdict};
pub use rules::GroupRule;
use serde_json::Value;
pub use sites::SiteEntry;
pub(crate) use sites::no_such_site;
pub use tokens::{NewToken, Token};
use wikicell_store::Tx;

use crate::access::{AccessState, Actor};
use crate::journal::audit_row;
use crate::site::Site;
use crate::{Code, Door, Entrance, Result};

pub(crate) const LONGEST_NAME: usize = 100;

pub struct Admin {
    pub(crate) site: Arc<Site>,
    pub(crate) actor: Arc<Actor>,
}

/// A change of access in the making, with the state that it starts from.
pub(crate) struct Change {
    pub tx: Tx,
    pub state: AccessState,
    actor: String,
}

impl Admin {
    pub(crate) fn operator(site: Arc<Site>) -> Self {
        Self { site, actor: Arc::new(Actor::operator()) }
    }

    /// Empty for the first site.
    pub fn host(&self) -> &str {
        &self.site.host
    }

    /// The site's pages, for the same actor. Its URLs have no origin.
    pub async fn door(&self) -> Result<Door> {
        Entrance::new(self.site.clone(), String::new()).await?.admit(self.actor.clone()).await
    }

    /// For a process that goes on only to sync with git or to list the recycle bin. Those look up
    /// a few pages, and loading them all would take longer than that.
    pub fn skip_loading_pages(&self) {
        let mut catalog = self.site.catalog.write();
        catalog.lacks_pages |= catalog.position == 0;
    }

    /// What the site's URLs started with when a server last ran.
    pub async fn origin(&self) -> Result<String> {
        let first = self.site.shared.store.origin().await?;
        Ok(crate::address::site_origin(first.as_deref(), &self.site.host))
    }

    pub(crate) async fn state(&self) -> Result<Arc<AccessState>> {
        Ok(self.site.check().await?.1)
    }

    pub(crate) async fn change(&self, right: Right) -> Result<Change> {
        self.require(right)?;
        let mut tx = self.site.write().await?;
        let state = AccessState::load(&mut tx, &self.site.shared.built_in).await?;
        Ok(Change { tx, state, actor: self.actor.name.clone() })
    }
}

impl Change {
    pub async fn commit(mut self, action: &str, subject: &str, details: Value) -> Result<()> {
        self.tx.audit(&[audit_row(&self.actor, action, subject, details)]).await?;
        self.tx.counters.access += 1;
        Ok(self.tx.commit().await?)
    }
}

/// Names are shown to agents and written to logs, so each is one short line.
pub(crate) fn checked_name(kind: &str, name: &str) -> Result<String> {
    let name = name.trim();
    if name.is_empty() || name.chars().count() > LONGEST_NAME || name.contains(char::is_control) {
        return Code::Invalid.refuse(format!(
            "The name of a {kind} is one line of 1 to {LONGEST_NAME} characters."
        ));
    }
    Ok(name.to_owned())
}

fn same_name(one: &str, other: &str) -> bool {
    one.to_lowercase() == other.trim().to_lowercase()
}
