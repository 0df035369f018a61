//! What a server does for each site between requests, and finding the sites that need it.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use tokio::sync::watch;
use wikicell_store::SurveyRow;

use crate::indexer::Indexer;
use crate::site::Site;
use crate::{Admin, CLONES_FOLDER, Error, INDEX_FOLDER, Result, Wiki, blocking, time};

const KEEP_EVENTS: i64 = 60 * time::DAY;
/// A node that has been away for longer builds its index again.
const KEEP_CHANGES: i64 = 7 * time::DAY;
const TIDY_EVERY: i64 = time::HOUR;
/// By then an index's writer counts as idle, and can be closed.
const REST_AFTER: i64 = 1500;

/// Every site, as one query found them.
pub type Survey = Arc<[SiteStatus]>;

#[derive(Clone)]
pub struct SiteStatus {
    site: Arc<Site>,
    row: SurveyRow,
}

/// How far this node's upkeep of one site has come.
#[derive(Clone, Copy, Default)]
pub(crate) struct Progress {
    indexed: i64,
    rest_at: Option<i64>,
    tidy_at: i64,
    /// An index that worked has failed. The next survey opens the site afresh, which checks it.
    has_lost_index: bool,
}

impl Wiki {
    /// Finds what is due on every site, and tells those who watch [`Self::surveys`]. Only a server
    /// may call this.
    pub async fn survey(&self) -> Result<Survey> {
        let known = Vec::from_iter(self.sites.read().values().cloned());
        // Noted before the query, which therefore cannot be behind them.
        let reached: HashMap<i64, i64> =
            known.iter().map(|site| (site.id, site.catalog.read().position)).collect();
        let rows = self.shared.store.survey(time::now()).await?;
        if rows.iter().any(|row| reached.get(&row.site.id) > Some(&row.counters.content)) {
            return Err(Error::WentBack);
        }
        let ids = HashSet::<i64>::from_iter(rows.iter().map(|row| row.site.id));
        let is_over =
            |site: &&Arc<Site>| !ids.contains(&site.id) || site.progress.read().has_lost_index;
        known.iter().filter(is_over).for_each(|site| self.forget(site));
        if rows.iter().any(|row| row.has_due_remote != 0) {
            self.shared.round_wanted.notify_one();
        }
        let survey = Survey::from_iter(
            rows.into_iter().map(|row| SiteStatus { site: self.keep(row.site.clone()), row }),
        );
        let last = self.surveys.send_replace(survey.clone());
        if last.is_empty() || last.iter().any(|status| !ids.contains(&status.id())) {
            self.sweep().await?;
        }
        Ok(survey)
    }

    pub fn surveys(&self) -> watch::Receiver<Survey> {
        self.surveys.subscribe()
    }

    /// Brings every site's search index up to date, one at a time. A site that fails keeps no other
    /// from being served, so this fails only when all do.
    pub async fn index_all(&self) -> Result<()> {
        let (survey, mut failures) = (self.survey().await?, Vec::new());
        for (at, status) in survey.iter().enumerate() {
            if let Err(error) = status.site.index().await {
                tracing::error!(site = status.host(), %error, "a site cannot be indexed");
                failures.push(error);
            }
            // Or hundreds of writers would be open at once. What fails here is tried again later.
            for earlier in &survey[..at] {
                let _ = earlier.site.rest().await;
            }
        }
        if failures.len() < survey.len() { Ok(()) } else { failures.pop().map_or(Ok(()), Err) }
    }

    /// Deletes the indexes and clones of sites that are gone.
    async fn sweep(&self) -> Result<()> {
        let last = self.shared.store.last_site_id().await?;
        let (sites, data) = (self.shared.store.sites().await?, self.shared.data_folder.clone());
        let gone = (1..=last).filter(move |id| sites.iter().all(|site| site.id != *id));
        let folders = gone.flat_map(move |id| {
            [INDEX_FOLDER, CLONES_FOLDER].map(|name| data.join(name).join(id.to_string()))
        });
        blocking(move || {
            for folder in folders.filter(|folder| folder.exists()) {
                if let Err(error) = std::fs::remove_dir_all(&folder) {
                    tracing::warn!(?folder, %error, "a removed site's files are left");
                }
            }
        })
        .await;
        Ok(())
    }
}

impl SiteStatus {
    pub fn id(&self) -> i64 {
        self.site.id
    }

    /// Empty for the first site.
    pub fn host(&self) -> &str {
        &self.site.host
    }

    pub fn operator(&self) -> Admin {
        Admin::operator(self.site.clone())
    }

    /// While it stands still, so do the site's plugins.
    pub fn access_counter(&self) -> i64 {
        self.row.counters.access
    }

    pub fn has_due_webhook(&self) -> bool {
        self.row.has_due_webhook != 0
    }

    pub fn needs_upkeep(&self) -> bool {
        let (now, progress) = (time::now(), *self.site.progress.read());
        progress.indexed < self.row.counters.content
            || self.row.has_due_release != 0
            || progress.rest_at.is_some_and(|at| at <= now)
            || progress.tidy_at <= now
            || self.site.journal.has_anything_to_write(now)
    }

    /// Every job is tried, whichever fails.
    pub async fn keep_up(self) -> Result<()> {
        let site = &self.site;
        let published = match self.row.has_due_release {
            0 => Ok(()),
            _ => crate::review::publish_due(site).await,
        };
        [
            published,
            site.write_journal(false).await,
            site.index().await,
            site.rest().await,
            site.tidy().await,
        ]
        .into_iter()
        .collect()
    }
}

impl Site {
    /// Indexes what has changed, so that a search seldom has to wait for that.
    async fn index(self: &Arc<Self>) -> Result<()> {
        let counters = self.check().await?.0;
        self.catch_up(counters).await?;
        if self.progress.read().indexed < counters.content {
            let outcome = Indexer::current(self).await;
            let mut progress = self.progress.write();
            progress.has_lost_index =
                progress.indexed > 0 && matches!(outcome, Err(Error::Search(_)));
            outcome?;
            (progress.indexed, progress.rest_at) =
                (counters.content, Some(time::now() + REST_AFTER));
        }
        Ok(())
    }

    async fn rest(self: &Arc<Self>) -> Result<()> {
        let is_due = self.progress.write().rest_at.take_if(|at| *at <= time::now()).is_some();
        if is_due { Indexer::rest(self.clone()).await } else { Ok(()) }
    }

    /// Drops what has expired, now and then. Nothing relies on this for being refused.
    async fn tidy(&self) -> Result<()> {
        let now = time::now();
        if now < self.progress.read().tidy_at {
            return Ok(());
        }
        let audit_days = i64::from(self.check().await?.1.settings.audit_keep_days);
        let mut tx = self.write().await?;
        tx.remove_unused_clients(now, now - time::DAY).await?;
        tx.remove_expired(now).await?;
        tx.remove_events(now - KEEP_EVENTS).await?;
        tx.remove_changes(now - KEEP_CHANGES).await?;
        while audit_days > 0 && tx.remove_audit_rows(now - audit_days * time::DAY).await? {
            tx.commit().await?;
            tx = self.write().await?;
        }
        tx.commit().await?;
        self.progress.write().tidy_at = now + TIDY_EVERY;
        Ok(())
    }
}
