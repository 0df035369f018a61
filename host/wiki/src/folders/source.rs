use wikicell_store::SourceRow;

use super::KnownFile;
use crate::catalog::Catalog;
use crate::page::Page;
use crate::{Admin, Result, path};

/// A folder that pages come from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    pub folder: String,
    /// The path in the wiki that it goes under. No two have the same.
    pub mount: String,
    /// Of the files outside the locale folders.
    pub locale: String,
    pub locale_folders: Vec<String>,
    /// What its root links start with that its paths do not.
    pub link_prefix: String,
    /// In a Wiki.js export, every file that is no page is an attachment.
    pub is_wikijs: bool,
    /// Whether it lies in the git repository that the site stays in step with.
    pub is_synced: bool,
}

impl Source {
    pub(crate) fn of(row: SourceRow) -> Result<Self> {
        let SourceRow {
            folder,
            mount,
            locale,
            link_prefix,
            locale_folders,
            is_wikijs,
            is_synced,
            ..
        } = row;
        Ok(Self {
            folder,
            mount,
            locale,
            locale_folders: serde_json::from_str(&locale_folders)?,
            is_wikijs: is_wikijs != 0,
            is_synced: is_synced != 0,
            link_prefix,
        })
    }

    pub(crate) fn row(&self, id: &str) -> Result<SourceRow> {
        let Self { folder, mount, locale, link_prefix, locale_folders, is_wikijs, is_synced } =
            self.clone();
        Ok(SourceRow {
            id: id.to_owned(),
            folder,
            mount,
            locale,
            locale_folders: serde_json::to_string(&locale_folders)?,
            is_wikijs: is_wikijs.into(),
            is_synced: is_synced.into(),
            link_prefix,
        })
    }
}

impl Catalog {
    /// The folder that the page came from, or else the one that it would be exported to.
    pub fn source_of(&self, page: &Page) -> Option<&SourceRow> {
        let own = self.sources.iter().find(|source| Some(&source.id) == page.source_id.as_ref());
        own.or_else(|| self.source_around(&page.path))
    }

    pub fn source_around(&self, path: &str) -> Option<&SourceRow> {
        self.sources
            .iter()
            .filter(|source| path::is_under(path, &source.mount))
            .max_by_key(|source| source.mount.len())
    }
}

impl Admin {
    pub async fn sources(&self) -> Result<Vec<Source>> {
        self.require(crate::Right::Site)?;
        self.site.db().await?.sources().await?.into_iter().map(Source::of).collect()
    }

    pub async fn files_of(&self, source: &Source) -> Result<Vec<KnownFile>> {
        self.require(crate::Right::Site)?;
        let mut db = self.site.db().await?;
        let id =
            db.sources().await?.into_iter().find(|row| row.mount == source.mount).map(|row| row.id);
        Ok(db.source_files(&id.unwrap_or_default()).await?.iter().map(KnownFile::of).collect())
    }
}
