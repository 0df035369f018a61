//! The wiki as a whole: its database and its sites.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::RwLock;
use tokio::sync::{Notify, Semaphore};
use wikicell_store::{Location, SiteRow, Store};

use crate::plugins::Plugin;
use crate::read::HtmlCache;
use crate::site::Site;
use crate::text::TextCache;
use crate::{Addresses, Admin, Buckets, Code, Entrance, Result, Secrets, admin};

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
    /// It has a token's form, so it is scrubbed like one.
    pub signing_key: String,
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
    sites: Arc<RwLock<HashMap<String, Arc<Site>>>>,
}

impl Wiki {
    /// Opens the database. A new one gets its first site.
    pub async fn open(config: Config) -> Result<Self> {
        let Config { data_folder, database_url, addresses, secrets, built_in } = config;
        let location = match database_url {
            Some(url) => Location::postgres(&url)?,
            None => Location::Sqlite(data_folder.join(DATABASE_FILE)),
        };
        let store = Store::open(&location).await?;
        if store.site("").await?.is_none() {
            admin::found_site(&store, "").await?;
        }
        let shared = Shared {
            signing_key: store.signing_key().await?,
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
        Ok(Self { shared: Arc::new(shared), sites: Arc::default() })
    }

    /// The site that a request's `Host` header names, as it is now.
    pub async fn entrance(&self, host: &str) -> Result<Option<Entrance>> {
        let Some(address) = self.shared.addresses.of_host(host) else { return Ok(None) };
        let Some(site) = self.site(&address.site).await? else { return Ok(None) };
        Ok(Some(Entrance::new(site, address.origin).await?))
    }

    /// Full powers over the site `host`, or the first site, for whoever runs a command.
    pub async fn operator(&self, host: Option<&str>) -> Result<Admin> {
        let name =
            host.and_then(|host| self.shared.addresses.of_host(host)).map(|address| address.site);
        match self.site(&name.unwrap_or_default()).await? {
            Some(site) => Ok(Admin::operator(site)),
            None => {
                let host = host.unwrap_or_default();
                Code::NotFound.refuse(format!(
                    "There is no site {host:?}. `wikicell site list` shows the sites."
                ))
            }
        }
    }

    /// The sites' host names, the first site's being empty.
    pub async fn hosts(&self) -> Result<Vec<String>> {
        Ok(self.shared.store.sites().await?.into_iter().map(|site| site.host).collect())
    }

    pub async fn add_site(&self, host: &str) -> Result<()> {
        let name = match url::Host::parse(host).map(|host| host.to_string()) {
            Ok(name) if !crate::address::is_loopback(&name) => {
                name.trim_end_matches('.').to_owned()
            }
            _ => {
                return Code::Invalid
                    .refuse("Give the site a host name of its own, such as team.example.com.");
            }
        };
        match admin::found_site(&self.shared.store, &name).await? {
            true => Ok(()),
            false => Code::Exists.refuse(format!("The site {name} exists already.")),
        }
    }

    /// Brings every site's search index and audit log up to date. Only a server may call this.
    pub async fn index_all(&self) -> Result<()> {
        for row in self.shared.store.sites().await? {
            self.keep(row).follow().await?;
        }
        Ok(())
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

    fn keep(&self, row: SiteRow) -> Arc<Site> {
        let mut sites = self.sites.write();
        sites
            .entry(row.host.clone())
            .or_insert_with(|| Arc::new(Site::new(row, self.shared.clone())))
            .clone()
    }
}
