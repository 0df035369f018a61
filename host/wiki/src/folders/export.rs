//! What the wiki holds for each file, and how that stands to the file as it was last seen.

use std::collections::HashMap;
use std::sync::Arc;

use wikicell_store::SourceFileRow;

use super::{KnownFile, Placement, hash_file, was_moved_in_wiki};
use crate::catalog::Catalog;
use crate::page::Page;
use crate::text::stored_file;
use crate::write::Writer;
use crate::{Admin, Door, PageFile, Result, path};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Standing {
    Unchanged,
    /// It may differ from its file.
    Edited,
    /// It has no file, or one whose name no longer fits.
    Unnamed,
    /// Its file has no page in the folder's part of the wiki.
    Deleted,
    Conflicted,
}

/// A page or an asset, for the folder that is mounted at `mount`.
pub struct Outgoing {
    pub mount: String,
    pub standing: Standing,
    pub file: Option<KnownFile>,
    /// Where it is now, and where a new file for it would lie.
    pub placement: Placement,
    pub updated_at: i64,
    pub(crate) page: Option<Arc<Page>>,
    pub(crate) row: Option<SourceFileRow>,
}

/// The whole site at one moment.
pub struct Export {
    door: Door,
    pub items: Vec<Outgoing>,
}

impl Admin {
    pub async fn export(&self) -> Result<Export> {
        self.require(crate::Right::Site)?;
        let door = self.door().await?;
        let (mut writer, mut rows) = (Writer::begin(&door).await?, Vec::new());
        for source in writer.tx.sources().await? {
            rows.extend(
                writer
                    .tx
                    .source_files(&source.id)
                    .await?
                    .into_iter()
                    .map(|row| (source.mount.clone(), row)),
            );
        }
        let items = outgoing(&door.view().catalog, rows);
        drop(writer);
        Ok(Export { door, items })
    }
}

pub(crate) fn outgoing(catalog: &Catalog, mut rows: Vec<(String, SourceFileRow)>) -> Vec<Outgoing> {
    let mount_around = |path: &str| {
        catalog.source_around(path).map(|source| source.mount.clone()).unwrap_or_default()
    };
    let of_page = |page: &Arc<Page>| {
        let placement = Placement::of_page(&page.locale, &page.place, &page.path);
        Outgoing::unnamed(mount_around(&page.path), placement, page.updated_at, Some(page.clone()))
    };
    let mut pages: HashMap<i64, Outgoing> =
        catalog.pages.iter().flatten().map(|page| (page.number.into(), of_page(page))).collect();
    let mut assets: HashMap<&str, Outgoing> = HashMap::new();
    for (path, asset) in &catalog.assets {
        let placement =
            Placement { locale: String::new(), place: path.clone(), path: path.clone() };
        assets
            .insert(path, Outgoing::unnamed(mount_around(path), placement, asset.updated_at, None));
    }
    let mut items = Vec::new();
    rows.sort_by_key(|(_, row)| row.gone);
    for (mount, row) in rows {
        let item = match row.page_number {
            Some(number) => pages.get_mut(&number),
            None => assets.get_mut(&*row.path),
        };
        let is_moved =
            |item: &Outgoing| item.page.as_ref().is_some_and(|page| was_moved_in_wiki(page, &row));
        let has_conflict = row.conflict.is_some();
        match item.filter(|item| item.row.is_none() && (item.mount == mount || !is_moved(item))) {
            Some(item) => {
                item.standing = match &item.page {
                    _ if has_conflict => Standing::Conflicted,
                    _ if is_moved(item) || row.gone != 0 => Standing::Unnamed,
                    Some(page) if Some(&page.version_id) != row.base_version.as_ref() => {
                        Standing::Edited
                    }
                    _ => Standing::Unchanged,
                };
                (item.mount, item.file, item.row) = (mount, Some(KnownFile::of(&row)), Some(row));
            }
            None if row.gone != 0 => {}
            None => {
                let (file, standing) = (
                    KnownFile::of(&row),
                    if has_conflict { Standing::Conflicted } else { Standing::Deleted },
                );
                let item = Outgoing::unnamed(mount, Placement::default(), 0, None);
                items.push(Outgoing { standing, file: Some(file), row: Some(row), ..item });
            }
        }
    }
    let mut present: Vec<Outgoing> = pages.into_values().chain(assets.into_values()).collect();
    present.sort_by_cached_key(|item| path::join(&item.placement.locale, &item.placement.path));
    items.extend(present);
    items
}

impl Outgoing {
    fn unnamed(
        mount: String,
        placement: Placement,
        updated_at: i64,
        page: Option<Arc<Page>>,
    ) -> Self {
        Self {
            mount,
            standing: Standing::Unnamed,
            file: None,
            placement,
            updated_at,
            page,
            row: None,
        }
    }

    /// Whether the wiki has something to put in a file.
    pub fn is_present(&self) -> bool {
        !self.placement.path.is_empty()
    }
}

impl Export {
    pub async fn content(&self, item: &Outgoing) -> Result<Vec<u8>> {
        if let Some(original) = item
            .row
            .as_ref()
            .and_then(|row| row.original.as_ref())
            .filter(|_| item.standing == Standing::Unchanged)
        {
            return Ok(original.clone());
        }
        match &item.page {
            Some(page) => self.text(&page.version_id, page.password_hash.is_some()).await,
            None => Ok(self
                .door
                .site
                .db()
                .await?
                .asset_content(&item.placement.path)
                .await?
                .unwrap_or_default()),
        }
    }

    /// Whether an export has ever given, or would have given, `content` for this page.
    pub async fn has_been(&self, item: &Outgoing, content: &[u8]) -> Result<bool> {
        let Some(page) = &item.page else { return Ok(false) };
        let versions = self.door.site.db().await?.versions(page.number.into()).await?;
        for version in versions {
            if self.text(&version.id, version.protected != 0).await? == content {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Notes that the item's file is now `written`, with its name, placement and content, or that
    /// it is deleted. `write` makes it so, while no import can run. `None` when one has since the
    /// export began.
    pub async fn record<E>(
        &self,
        item: &Outgoing,
        written: Option<(&str, Placement, &[u8])>,
        write: impl FnOnce() -> Result<(), E>,
    ) -> Result<Option<Result<(), E>>> {
        let mut writer = Writer::begin(&self.door).await?;
        let source = self
            .door
            .view()
            .catalog
            .sources
            .iter()
            .find(|source| source.mount == item.mount)
            .cloned();
        let source_id = source.map(|source| source.id).unwrap_or_default();
        if let Some(row) = &item.row
            && writer.tx.source_file(&source_id, &row.file).await?.as_ref() != Some(row)
        {
            return Ok(None);
        }
        let row = written.map(|(file, Placement { locale, place, .. }, content)| {
            let marked = item.page.as_ref().filter(|page| page.password_hash.is_some());
            SourceFileRow {
                source_id,
                file: file.to_owned(),
                hash: hash_file(content),
                locale,
                place,
                path: item.placement.path.clone(),
                page_number: item.page.as_ref().map(|page| page.number.into()),
                base_version: item.page.as_ref().map(|page| page.version_id.clone()),
                base_text: marked.map(|_| content.to_vec()),
                ..SourceFileRow::default()
            }
        });
        writer.tx.put_source_files(item.row.as_slice(), row.as_slice()).await?;
        if let Err(error) = write() {
            return Ok(Some(Err(error)));
        }
        writer.commit().await.map(|()| Some(Ok(())))
    }

    /// A file has no password, so a protected page is marked as a draft.
    async fn text(&self, version: &str, is_protected: bool) -> Result<Vec<u8>> {
        let (text, secrets) = (
            stored_file(&mut self.door.site.db().await?, version).await?,
            &self.door.site.shared.secrets,
        );
        Ok(if is_protected {
            PageFile::parse(&text, crate::Markup::Markdown, secrets).into_draft(secrets).text()
        } else {
            text
        }
        .into())
    }
}
