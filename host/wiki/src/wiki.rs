//! The wiki as a whole: its database and its sites.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::RwLock;
use tokio::sync::{Notify, Semaphore, watch};
use wikicell_store::{Location, SiteRow, Store};

use crate::plugins::Plugin;
use crate::read::HtmlCache;
use crate::site::Site;
use crate::text::TextCache;
use crate::{Addresses, Admin, Buckets, Entrance, Error, Result, Secrets, Survey, admin};

/// What the wiki keeps in the data folder.
pub const DATABASE_FILE: &str = "wiki.db";
pub const INDEX_FOLDER: &str = "index";
pub const CLONES_FOLDER: &str = "git";

pub struct Config {
    /// Holds the search indexes, and the database unless that has a URL.
    pub data_folder: PathBuf,
    pub database_url: Option<String>,
    pub addresses: Addresses,
    pub secrets: Secrets,
    /// The plugins that ship in the binary.
    pub built_in: Vec<Plugin>,
}

/// What all sites share.
pub(crate) struct Shared {
    pub store: Store,
    pub data_folder: PathBuf,
    pub addresses: Addresses,
    pub secrets: Arc<Secrets>,
    pub built_in: Vec<Plugin>,
    pub texts: TextCache,
    pub html: HtmlCache,
    /// By account.
    pub write_limits: Buckets<String>,
    pub comment_limits: Buckets<String>,

    /// At passwords: by address, and by what the password is for.
    pub guesses: Buckets<String>,
    /// Each hash of a password takes 19 MB and a core.
    pub hashing: Semaphore,
    pub round_wanted: Notify,
}

#[derive(Clone)]
pub struct Wiki {
    pub(crate) shared: Arc<Shared>,
    /// By host, which is empty for the first.
    pub(crate) sites: Arc<RwLock<HashMap<String, Arc<Site>>>>,
    pub(crate) surveys: watch::Sender<Survey>,
}

pub(crate) fn location(data_folder: &Path, database_url: Option<&str>) -> Result<Location> {
    Ok(match database_url {
        Some(url) => Location::postgres(url)?,
        None => Location::Sqlite(data_folder.join(DATABASE_FILE)),
    })
}

impl Wiki {
    /// Opens the database. A new one gets its first site.
    pub async fn open(config: Config) -> Result<Self> {
        let Config { data_folder, database_url, addresses, secrets, built_in } = config;
        let store = Store::open(&location(&data_folder, database_url.as_deref())?).await?;
        if store.site("").await?.is_none() {
            admin::found_site(&store, "").await?;
        }
        let shared = Shared {
            guesses: Buckets::default(),
            hashing: Semaphore::new(2),
            round_wanted: Notify::new(),
            store,
            data_folder,
            addresses,
            secrets: secrets.into(),
            built_in,
            texts: TextCache::new(),
            html: HtmlCache::new(),
            write_limits: Buckets::default(),
            comment_limits: Buckets::default(),
        };
        Ok(Self {
            shared: Arc::new(shared),
            sites: Arc::default(),
            surveys: watch::Sender::default(),
        })
    }

    /// The site that a request's `Host` header names, as it is now.
    pub async fn entrance(&self, host: &str) -> Result<Option<Entrance>> {
        let Some(address) = self.shared.addresses.of_host(host) else { return Ok(None) };
        while let Some(site) = self.site(&address.site).await? {
            match Entrance::new(site.clone(), address.origin.clone()).await {
                // Another site may have been given its host since.
                Err(Error::Store(wikicell_store::Error::NoSite)) => self.forget(&site),
                entrance => return entrance.map(Some),
            }
        }
        Ok(None)
    }

    /// Full powers over the site `host`, or the first site, for whoever runs a command.
    pub async fn operator(&self, host: Option<&str>) -> Result<Admin> {
        let first =
            self.shared.store.origin().await?.and_then(|origin| url::Url::parse(&origin).ok());
        let host = host
            .filter(|host| first.as_ref().and_then(url::Url::host_str) != Some(host))
            .unwrap_or_default();
        let site = match self.shared.addresses.of_host(host) {
            Some(address) => self.site(&address.site).await?,
            None if host.is_empty() => self.site("").await?,
            None => None,
        };
        Ok(Admin::operator(site.ok_or_else(|| admin::no_such_site(host))?))
    }

    /// The sites' host names, the first site's being empty.
    pub async fn hosts(&self) -> Result<Vec<String>> {
        Ok(self.shared.store.sites().await?.into_iter().map(|site| site.host).collect())
    }

    /// Notes the first site's origin, for the links that commands print.
    pub async fn remember_origin(&self, origin: &str) -> Result<()> {
        Ok(self.shared.store.set_origin(origin).await?)
    }

    pub async fn close(&self) {
        let sites = Vec::from_iter(self.sites.read().values().cloned());
        for site in sites {
            if let Err(error) = site.write_journal(true).await {
                tracing::warn!(%error, "the last audit rows were not written");
            }
        }
        self.shared.store.close().await;
    }

    async fn site(&self, host: &str) -> Result<Option<Arc<Site>>> {
        if let Some(site) = self.sites.read().get(host) {
            return Ok(Some(site.clone()));
        }
        Ok(self.shared.store.site(host).await?.map(|row| self.keep(row)))
    }

    pub(crate) fn keep(&self, row: SiteRow) -> Arc<Site> {
        let mut sites = self.sites.write();
        // Of two sites that have had one host, the later has the higher id.
        if let Some(site) = sites.get(&row.host).filter(|site| site.id >= row.id) {
            return site.clone();
        }
        let site = Arc::new(Site::new(row, self.shared.clone()));
        sites.insert(site.host.clone(), site.clone());
        site
    }

    pub(crate) fn forget(&self, old: &Arc<Site>) {
        self.sites.write().retain(|_, site| !Arc::ptr_eq(site, old));
    }
}
