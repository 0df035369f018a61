//! What concerns the whole instance: its sites, and the key that it signs with.

use serde::Serialize;
use serde_json::json;
use wikicell_store::SiteRow;

use super::{Admin, Right, found_site};
use crate::address::{is_loopback, site_origin};
use crate::ids::new_token;
use crate::journal::audit_row;
use crate::site::Site;
use crate::{Code, Refusal, Result, Settings, quoted};

#[derive(Serialize)]
pub struct SiteEntry {
    /// `None` for the first site.
    pub host: Option<String>,
    pub title: String,
    pub url: String,
}

pub(crate) fn no_such_site(host: &str) -> Refusal {
    Code::NotFound.because(format!(
        "There is no site {}. `wikicell site list` shows the sites.",
        quoted(host)
    ))
}

impl Admin {
    /// The oldest first.
    pub async fn sites(&self) -> Result<Vec<SiteEntry>> {
        self.require(Right::System)?;
        let (store, mut entries) = (&self.site.shared.store, Vec::new());
        let first = store.origin().await?;
        for SiteRow { id, host } in store.sites().await? {
            let title = Settings::from_rows(store.read(id).await?.settings().await?)?.title;
            let url = site_origin(first.as_deref(), &host);
            entries.push(SiteEntry {
                host: Some(host).filter(|host| !host.is_empty()),
                title,
                url,
            });
        }
        Ok(entries)
    }

    /// Gives the powers over the new site, whose account `admin` has no way to sign in yet.
    pub async fn add_site(&self, host: &str) -> Result<Admin> {
        self.require(Right::System)?;
        let shared = &self.site.shared;
        let first = shared.store.origin().await?.and_then(|origin| url::Url::parse(&origin).ok());
        let Some(name) = host_name(host) else {
            return Code::Invalid.refuse(
                "Give the site a host name, such as team.example.com, with no scheme or port.",
            );
        };
        if is_loopback(&name) || first.is_some_and(|url| url.host_str() == Some(&name)) {
            return Code::Invalid.refuse(format!(
                "The first site answers on {name}. Give this one a host name of its own."
            ));
        }
        if !found_site(&shared.store, &name).await? {
            return Code::Exists.refuse(format!("The site {name} exists already."));
        }
        self.change(Right::System).await?.commit("site.add", &name, json!({})).await?;
        let row = shared.store.site(&name).await?.ok_or_else(|| no_such_site(&name))?;
        Ok(Self::operator(Site::new(row, shared.clone()).into()))
    }

    /// Deletes all that the site holds, for good. `confirmation` is its host once more.
    pub async fn remove_site(&self, host: &str, confirmation: &str) -> Result<()> {
        self.require(Right::System)?;
        let (store, name) =
            (&self.site.shared.store, host_name(host).ok_or_else(|| no_such_site(host))?);
        if is_loopback(&name) || name == self.site.host {
            return Code::Invalid
                .refuse("Neither the first site nor the one that you are on can be removed.");
        }
        let row = store.site(&name).await?.ok_or_else(|| no_such_site(host))?;
        if host_name(confirmation).as_ref() != Some(&name) {
            return Code::Invalid.refuse(format!(
                "Nothing was removed. Confirm it by giving the host, {name}, once more."
            ));
        }
        store.remove_site(row.id).await?;
        self.change(Right::System).await?.commit("site.remove", &name, json!({})).await
    }

    /// Ends every OAuth access token of every site. Apps get new ones with their refresh tokens.
    pub async fn rotate_signing_key(&self) -> Result<()> {
        self.require(Right::System)?;
        let entry = audit_row(&self.actor.name, "key.rotate", "", json!({}));
        Ok(self.site.shared.store.set_signing_key(&new_token(), entry).await?)
    }
}

/// As a `Host` header would spell it.
fn host_name(text: &str) -> Option<String> {
    let name = url::Host::parse(text.trim().trim_end_matches('.')).ok()?.to_string();
    let is_label = |label: &str| {
        (1..=63).contains(&label.len())
            && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
    };
    (name.len() <= 253 && name.split('.').all(is_label)).then_some(name)
}
