//! Files in the tree. One that only hidden or protected pages refer to is hidden too.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Bound;
use std::sync::Arc;

use wikicell_store::{AssetRow, Db, LinkRow};

use super::{Href, Listing, Resolved, Window, decode, link_of};
use crate::access::{Permission, Target};
use crate::page::Page;
use crate::{Code, Door, Result, Scope, path};

#[derive(Clone)]
pub struct Asset {
    pub path: String,
    pub url: String,
    pub media_type: String,
    pub size: u64,
    pub updated_at: i64,
}

pub enum AssetEntry {
    /// With its path.
    Folder(String),
    File(Asset),
}

impl Door {
    /// What lies directly under `folder`: the folders, and then the files, by name.
    pub async fn assets(&self, folder: &str, window: Window) -> Result<Listing<AssetEntry>> {
        self.require(Scope::AssetsRead)?;
        let hidden = self.hidden_assets(None, &mut self.site.db().await?).await?;
        let folder = path::normalise(folder);
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let (catalog, mut entries) = (self.site.catalog.read(), BTreeMap::new());
        for (path, row) in
            catalog.assets.range::<str, _>((Bound::Included(&*prefix), Bound::Unbounded))
        {
            let Some(rest) = path.strip_prefix(&prefix) else { break };
            if !hidden.contains(path) && self.may_read_asset(path) {
                entries.insert(
                    rest.split_once('/').map_or((true, rest), |(name, _)| (false, name)),
                    row,
                );
            }
        }
        Ok(window.of(entries).map(|((is_file, name), row)| match is_file {
            true => AssetEntry::File(self.describe_asset(row)),
            false => AssetEntry::Folder(format!("{prefix}{name}")),
        }))
    }

    /// By its path or its URL.
    pub async fn asset(&self, name: &str) -> Result<Asset> {
        self.require(Scope::AssetsRead)?;
        let href = Href::parse(name);
        let in_url = href
            .absolute
            .as_ref()
            .is_none_or(|url| self.is_own_url(url))
            .then(|| decode(&href.path));
        let row = [Some(name), in_url.as_deref()].into_iter().flatten().find_map(|name| {
            let path = path::normalise(name);
            let path = path.strip_prefix("_files/").unwrap_or(&path);
            self.site.catalog.read().assets.get(path).filter(|_| self.may_read_asset(path)).cloned()
        });
        match row {
            Some(row)
                if !self
                    .hidden_assets(Some(&row.name), &mut self.site.db().await?)
                    .await?
                    .contains(&row.path) =>
            {
                Ok(self.describe_asset(&row))
            }
            _ => Err(missing()),
        }
    }

    /// For an agent, text is scrubbed like a page's.
    pub async fn asset_content(&self, asset: &Asset) -> Result<Vec<u8>> {
        let mut content =
            self.site.db().await?.asset_content(&asset.path).await?.ok_or_else(missing)?;
        if !self.actor.is_agent()
            || !asset.media_type.starts_with("text/") && str::from_utf8(&content).is_err()
        {
            return Ok(content);
        }
        let secrets = &self.site.shared.secrets;
        content =
            content.utf8_chunks().fold(Vec::with_capacity(content.len()), |mut scrubbed, chunk| {
                scrubbed.extend_from_slice(secrets.scrub(chunk.valid()).as_bytes());
                scrubbed.extend_from_slice(chunk.invalid());
                scrubbed
            });
        Ok(content)
    }

    /// An asset is in the locale whose folder it lies in, or else in the primary one. Also gives
    /// its path without that folder, as the pages beside it have theirs.
    pub(crate) fn asset_target<'a>(&'a self, path: &'a str) -> (Target<'a>, String) {
        let mut segments: Vec<&str> = path.split('/').collect();
        let named = segments
            .iter()
            .position(|segment| self.settings().locales.iter().any(|locale| locale == segment));
        let locale = named.map_or(self.settings().primary_locale(), |at| segments.remove(at));
        (Target { locale, path, tags: &[] }, segments.join("/"))
    }

    /// A rule on `hr` covers `de/hr/chart.png`, and a deny of either form of the path holds.
    pub(crate) fn may_read_asset(&self, path: &str) -> bool {
        let (whole, ruled) = self.asset_target(path);
        let targets = [whole, Target { path: &ruled, ..whole }];
        targets
            .iter()
            .any(|target| self.actor.permissions(*target).contains(Permission::ReadAssets))
            && !targets.iter().any(|target| self.actor.denies(Permission::ReadAssets, *target))
    }

    pub(crate) fn describe_asset(&self, row: &AssetRow) -> Asset {
        let AssetRow { path, media_type, size, updated_at, .. } = row.clone();
        Asset { url: self.url("_files", &path), path, media_type, size: size as u64, updated_at }
    }

    /// The paths that the pages which refer to them keep from the actor: of all assets, or of those
    /// with one `name`.
    pub(crate) async fn hidden_assets(
        &self,
        name: Option<&str>,
        db: &mut Db,
    ) -> Result<HashSet<String>> {
        if self.actor.sees_everything() {
            return Ok(HashSet::new());
        }
        let mut is_shown = HashMap::<String, bool>::new();
        for (path, page) in self.references(name, db).await? {
            let permissions = super::seen::permissions(&self.actor, &page);
            *is_shown.entry(path).or_default() |=
                permissions.is_some_and(|held| !super::seen::is_locked(&self.actor, &page, held));
        }
        Ok(is_shown.into_iter().filter(|(_, is_shown)| !is_shown).map(|(path, _)| path).collect())
    }

    /// Assets' paths, each with a page that refers to it, whoever may read that.
    pub(crate) async fn references(
        &self,
        name: Option<&str>,
        db: &mut Db,
    ) -> Result<Vec<(String, Arc<Page>)>> {
        let rows = match name {
            Some(name) => db.links_named(name).await?,
            None => db.links_to_assets().await?,
        };
        let (referrers, all_seeing) = (self.referrers(&rows, db).await?, self.all_seeing());
        let view = all_seeing.view();
        let reference = |row: LinkRow| {
            let page = referrers.get(&row.page_number)?.clone()?;
            match view.resolve_link(&link_of(row), &page).0 {
                Resolved::Asset(path) => Some((path, page)),
                _ => None,
            }
        };
        Ok(rows.into_iter().filter_map(reference).collect())
    }

    /// Pages in the recycle bin count, so that deleting a private page does not publish its images.
    async fn referrers(
        &self,
        rows: &[LinkRow],
        db: &mut Db,
    ) -> Result<HashMap<i64, Option<Arc<Page>>>> {
        let mut pages = HashMap::new();
        for number in HashSet::<i64>::from_iter(rows.iter().map(|row| row.page_number)) {
            pages.insert(number, self.site.any_page(number, db).await?);
        }
        Ok(pages)
    }
}

fn missing() -> crate::Error {
    Code::NotFound.because("No such asset. List the assets to find the right one.").into()
}
