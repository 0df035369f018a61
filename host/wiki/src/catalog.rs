//! Every page's fields, in memory, so that a request needs no query to find or list pages.
//!
//! It is derived from the database and follows the change log.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use foldhash::HashMap;
use wikicell_store::{AssetRow, ChangeRow, Counters, SourceRow, Span};

use crate::page::Page;
use crate::site::Site;
use crate::{Result, path};

/// Bounds the rows held at once while loading a large site.
const PAGES_PER_QUERY: i64 = 500;
const QUERIES_AT_ONCE: usize = 2;

#[derive(Default)]
pub(crate) struct Catalog {
    pub position: i64,
    /// It then holds only assets and sources; see [`crate::Admin::skip_loading_pages`].
    pub lacks_pages: bool,
    /// The position at which who may see some existing page last changed.
    pub readers_changed_at: i64,
    /// By number.
    pub pages: Vec<Option<Arc<Page>>>,
    /// By number too: a position at or after the last change.
    pub changed_at: Vec<i64>,
    by_id: HashMap<String, u32>,
    /// A path has one page in each of its locales.
    pub by_path: BTreeMap<String, Vec<u32>>,
    pub by_place: HashMap<String, Vec<u32>>,
    pub by_name: HashMap<String, Vec<u32>>,
    pub assets: BTreeMap<String, AssetRow>,
    /// Assets' paths by their last segment.
    pub assets_by_name: HashMap<String, Vec<String>>,
    pub sources: Vec<SourceRow>,
}

impl Catalog {
    pub fn page(&self, number: u32) -> Option<&Arc<Page>> {
        assert!(!self.lacks_pages, "the pages were not loaded");
        self.pages.get(number as usize)?.as_ref()
    }

    pub fn with_id(&self, id: &str) -> Option<&Arc<Page>> {
        self.page(*self.by_id.get(id)?)
    }

    pub fn at(&self, locale: &str, path: &str) -> Option<&Arc<Page>> {
        assert!(!self.lacks_pages, "the pages were not loaded");
        self.numbered(self.by_path.get(path)).find(|page| page.locale == locale)
    }

    pub fn numbered<'a>(
        &'a self,
        numbers: Option<&'a Vec<u32>>,
    ) -> impl Iterator<Item = &'a Arc<Page>> + Clone {
        numbers.into_iter().flatten().filter_map(|number| self.page(*number))
    }

    pub fn insert(&mut self, page: Arc<Page>) {
        let number = page.number;
        self.by_id.insert(page.id.clone(), number);
        self.by_path.entry(page.path.clone()).or_default().push(number);
        if !page.place.is_empty() {
            self.by_place.entry(page.place.clone()).or_default().push(number);
        }
        for name in page.names() {
            self.by_name.entry(name).or_default().push(number);
        }
        self.pages.resize(self.pages.len().max(number as usize + 1), None);
        self.pages[number as usize] = Some(page);
    }

    pub fn remove(&mut self, number: u32) -> Option<Arc<Page>> {
        let page = self.pages.get_mut(number as usize)?.take()?;
        let empties = |numbers: Option<&mut Vec<u32>>| {
            numbers.is_some_and(|numbers| {
                numbers.retain(|other| *other != number);
                numbers.is_empty()
            })
        };
        self.by_id.remove(&page.id);
        if empties(self.by_path.get_mut(&page.path)) {
            self.by_path.remove(&page.path);
        }
        if empties(self.by_place.get_mut(&page.place)) {
            self.by_place.remove(&page.place);
        }
        for name in page.names() {
            if empties(self.by_name.get_mut(&name)) {
                self.by_name.remove(&name);
            }
        }
        Some(page)
    }

    fn insert_asset(&mut self, asset: AssetRow) {
        self.assets_by_name
            .entry(path::split(&asset.path).1.to_owned())
            .or_default()
            .push(asset.path.clone());
        self.assets.insert(asset.path.clone(), asset);
    }

    fn remove_asset(&mut self, path: &str) {
        self.assets.remove(path);
        if let Some(paths) = self.assets_by_name.get_mut(path::split(path).1) {
            paths.retain(|other| other != path);
        }
    }
}

/// Rows may be newer than `counters`. That is harmless: their changes are read again later.
pub(crate) async fn catch_up(site: &Site, counters: Counters) -> Result<()> {
    let span = Span { after: site.catalog.read().position, until: counters.content };
    let changes = if span.after == 0 { None } else { site.db().await?.changes(span).await? };
    match changes {
        Some(changes) => apply(site, span, &changes).await,
        None => reload(site, counters).await,
    }
}

async fn apply(site: &Site, span: Span, changes: &[ChangeRow]) -> Result<()> {
    let mut db = site.db().await?;
    let lacks_pages = site.catalog.read().lacks_pages;
    let rows = if lacks_pages { Vec::new() } else { db.changed_pages(span).await? }.into_iter();
    let pages: Vec<Page> =
        rows.map(|row| Page::new(row, &site.shared.secrets)).collect::<Result<_>>()?;
    let has_assets = changes.iter().any(|change| change.asset_path.is_some());
    let assets = if has_assets { db.changed_assets(span).await? } else { Vec::new() };
    let has_sources =
        changes.iter().any(|change| change.page_number.is_none() && change.asset_path.is_none());
    let sources = if has_sources { Some(db.sources().await?) } else { None };

    let mut catalog = site.catalog.write();
    let numbers = changes.iter().filter_map(|change| change.page_number);
    let before: HashMap<u32, _> = numbers
        .filter_map(|number| catalog.remove(number as u32))
        .map(|page| (page.number, page))
        .collect();
    for page in pages {
        if before.get(&page.number).is_some_and(|before| !before.has_readers_of(&page)) {
            catalog.readers_changed_at = span.until;
        }
        catalog.insert(page.into());
    }
    changes
        .iter()
        .filter_map(|change| change.asset_path.as_ref())
        .for_each(|path| catalog.remove_asset(path));
    assets.into_iter().for_each(|asset| catalog.insert_asset(asset));
    if let Some(sources) = sources {
        catalog.sources = sources;
    }
    let count = catalog.pages.len();
    catalog.changed_at.resize(count, span.until);
    for number in changes
        .iter()
        .filter_map(|change| change.page_number)
        .filter(|number| (*number as usize) < count)
    {
        catalog.changed_at[number as usize] = span.until;
    }
    catalog.position = span.until;
    Ok(())
}

async fn reload(site: &Site, counters: Counters) -> Result<()> {
    let position = counters.content;
    let lacks_pages = site.catalog.read().lacks_pages;
    let mut catalog =
        Catalog { position, lacks_pages, readers_changed_at: position, ..Catalog::default() };

    // The next rows are read while these are parsed.
    let mut reading = VecDeque::new();
    let mut firsts =
        (0..if lacks_pages { 0 } else { counters.page_count }).step_by(PAGES_PER_QUERY as usize);
    loop {
        reading.extend(firsts.by_ref().take(QUERIES_AT_ONCE - reading.len()).map(|first| {
            let (shared, id) = (site.shared.clone(), site.id);
            tokio::spawn(async move {
                let rows =
                    shared.store.read(id).await?.pages(first..first + PAGES_PER_QUERY).await?;
                rows.into_iter()
                    .map(|row| Page::new(row, &shared.secrets).map(Arc::new))
                    .collect::<Result<Vec<_>>>()
            })
        }));
        let Some(pages) = reading.pop_front() else { break };
        pages
            .await
            .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))?
            .into_iter()
            .for_each(|page| catalog.insert(page));
    }
    catalog.changed_at = vec![position; catalog.pages.len()];
    let mut db = site.db().await?;
    db.assets().await?.into_iter().for_each(|asset| catalog.insert_asset(asset));
    catalog.sources = db.sources().await?;
    *site.catalog.write() = catalog;
    Ok(())
}
