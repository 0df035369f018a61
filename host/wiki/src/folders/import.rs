//! Takes in a folder's files, one transaction for each batch.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use serde_json::json;
use wikicell_store::{SourceFileRow, SourceRow};

use super::{Commit, KnownFile, Placement, Source, base_text};
use crate::ids::new_id;
use crate::write::{Cause, Revision, Writer};
use crate::{Admin, Door, Result, Secrets};

/// A file that is new, changed or renamed.
pub struct Incoming<T> {
    /// Its name within the folder.
    pub file: String,
    pub hash: String,
    /// What the caller took it for, under this name or another.
    pub known: Option<KnownFile>,
    /// Where it goes, if it is new or renamed and the path is free.
    pub placement: Placement,
    /// By git or the file system. The front matter's dates come before these.
    pub created_at: i64,
    pub updated_at: i64,
    pub commit: Option<Arc<Commit>>,
    pub body: T,
}

/// What became of a file. One that got a path has it here.
#[derive(Clone, Debug, PartialEq)]
pub enum Arrival {
    Created(String),
    Moved(String),
    Updated,
    Merged,
    Unchanged,
    /// The page was changed in the same lines, or deleted.
    Conflict,
}

/// One import of one folder.
pub struct Import {
    pub(super) door: Door,
    pub(super) source_id: String,
    /// The only files that it is about, so that its cost does not grow with the folder.
    only: Option<Vec<String>>,
    known: HashMap<String, SourceFileRow>,
    /// The log's position after this import's last write. Anything later is someone else's.
    position: i64,
}

impl Admin {
    /// Starts importing `source`, which takes the place of any that has the same mount.
    pub async fn import(&self, source: &Source, only: Option<Vec<String>>) -> Result<Import> {
        self.require(crate::Right::Site)?;
        let door = self.door().await?;
        let mut import =
            Import { door, source_id: String::new(), only, known: HashMap::new(), position: -1 };
        import.put_source(source).await?;
        Ok(import)
    }

    /// What [`crate::PageFile::parse`] needs.
    pub fn secrets(&self) -> Arc<Secrets> {
        self.site.shared.secrets.clone()
    }
}

impl Import {
    pub fn known_files(&self) -> HashMap<String, KnownFile> {
        self.known.iter().map(|(name, row)| (name.clone(), KnownFile::of(row))).collect()
    }

    /// What a page's file held when it was last merged. Empty when its page is gone for good.
    pub async fn known_text(&self, file: &str) -> Result<String> {
        let (row, db) = (&self.known[file], &mut self.door.site.db().await?);
        match self.door.site.any_page(row.page_number.unwrap_or(-1), db).await? {
            Some(_) => base_text(row, db).await,
            None => Ok(String::new()),
        }
    }

    pub async fn put_source(&mut self, source: &Source) -> Result<()> {
        let door = self.door.clone();
        let mut writer = Writer::begin(&door).await?;
        let before =
            door.view().catalog.sources.iter().find(|row| row.mount == source.mount).cloned();
        self.source_id = before.as_ref().map_or_else(new_id, |row| row.id.clone());
        self.refresh(&mut writer).await?;
        // Only adding and removing a remote change that.
        let is_synced = before.as_ref().map_or(0, |before| before.is_synced);
        let row = SourceRow { is_synced, ..source.row(&self.source_id)? };
        if before.as_ref() != Some(&row) {
            writer.tx.put_source(row).await?;
        }
        self.commit(writer, Vec::new(), Vec::new()).await
    }

    pub async fn put_assets(&mut self, assets: Vec<Incoming<Vec<u8>>>) -> Result<Vec<Arrival>> {
        let door = self.door.clone();
        let mut writer = Writer::begin(&door).await?;
        self.refresh(&mut writer).await?;
        let (mut arrivals, mut contents, mut rows, mut taken) =
            (Vec::new(), Vec::new(), Vec::new(), HashSet::new());
        for asset in assets {
            let Some(known) = self.still_known(&asset) else {
                arrivals.push(Arrival::Unchanged);
                continue;
            };
            let wished = &asset.placement.path;
            let (path, arrival) = match known {
                Some(row) => (row.path.clone(), Arrival::Updated),
                None if writer.tx.asset_content(wished).await?.as_ref() == Some(&asset.body) => {
                    (wished.clone(), Arrival::Unchanged)
                }
                None => {
                    let is_free = |path: &String| {
                        !door.view().catalog.assets.contains_key(path) && taken.insert(path.clone())
                    };
                    let path = asset
                        .placement
                        .numbered_paths()
                        .find(is_free)
                        .expect("numbers do not run out");
                    (path.clone(), Arrival::Created(path))
                }
            };
            rows.push(SourceFileRow { path: path.clone(), ..self.row(&asset) });
            contents.extend((arrival != Arrival::Unchanged).then_some((
                path,
                asset.updated_at,
                asset.body,
            )));
            arrivals.push(arrival);
        }
        writer.put_assets(contents, "import").await?;
        self.commit(writer, Vec::new(), rows).await.map(|()| arrivals)
    }

    /// Sends the pages of deleted files to the recycle bin, and removes the assets of others. Gives
    /// the names of both, each with whether the wiki had edits that the file lacked. `is_gone` is asked under the write lock, which an export holds too.
    pub async fn remove(
        &mut self,
        files: &[KnownFile],
        is_gone: impl Fn(&str) -> bool,
        commit: impl Fn(&str) -> Option<Arc<Commit>>,
    ) -> Result<Vec<(String, bool)>> {
        let door = self.door.clone();
        let mut writer = Writer::begin(&door).await?;
        self.refresh(&mut writer).await?;
        let (mut removed, mut revisions, mut forgotten, mut rows) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let withdrawn = writer.withdrawn_files(&self.source_id).await?;
        for row in files
            .iter()
            .filter_map(|file| self.known.get(&file.name))
            .filter(|row| row.gone == 0 && is_gone(&row.file))
        {
            let page = door.site.live_page(row.page_number, &mut writer.tx).await?;
            match row.page_number.map(|_| page) {
                // The wiki's own deletion or move, come back. The page has gone on since.
                Some(_) if withdrawn.contains(&(row.page_number, row.file.clone())) => {
                    forgotten.push(row.clone())
                }
                Some(Some(page)) => {
                    let revision = Revision {
                        commit: commit(&row.file),
                        is_binned: true,
                        keeps_links: true,
                        ..writer.revise(page).await?
                    };
                    removed.push((
                        row.file.clone(),
                        revision.file.text() != base_text(row, &mut writer.tx).await?,
                    ));
                    revisions.push(revision);
                    rows.push(SourceFileRow { gone: 1, conflict: None, ..row.clone() });
                }
                Some(None) => forgotten.push(row.clone()),
                None => {
                    writer.tx.remove_asset(&row.path).await?;
                    let audit =
                        writer.audit_row("asset.delete", &row.path, json!({"via": "import"}));
                    writer.tx.audit(&[audit]).await?;
                    forgotten.push(row.clone());
                    removed.push((row.file.clone(), false));
                }
            }
        }
        writer.put(revisions, Cause { via: "import", reason: "Its file was deleted" }).await?;
        self.commit(writer, forgotten, rows).await.map(|()| removed)
    }

    /// The file's row, if it has one. `None` when another import or an export has dealt with the
    /// file since the caller read it.
    pub(super) fn still_known<T>(&self, incoming: &Incoming<T>) -> Option<Option<&SourceFileRow>> {
        let name = incoming.known.as_ref().map_or(&incoming.file, |known| &known.name);
        let row = self.known.get(name);
        let is_taken = *name != incoming.file
            && self.known.get(&incoming.file).is_some_and(|row| row.gone == 0);
        (row.map(KnownFile::of) == incoming.known && !is_taken).then_some(row)
    }

    pub(super) fn row<T>(&self, incoming: &Incoming<T>) -> SourceFileRow {
        let Placement { locale, place, path } = incoming.placement.clone();
        let (source_id, file, hash) =
            (self.source_id.clone(), incoming.file.clone(), incoming.hash.clone());
        SourceFileRow { source_id, file, hash, locale, place, path, ..SourceFileRow::default() }
    }

    pub(super) async fn refresh(&mut self, writer: &mut Writer<'_>) -> Result<()> {
        if writer.tx.counters.content != self.position {
            let mut files = Vec::new();
            match &self.only {
                None => files = writer.tx.source_files(&self.source_id).await?,
                Some(names) => {
                    for name in names {
                        files.extend(writer.tx.source_file(&self.source_id, name).await?);
                    }
                }
            }
            self.known = files.into_iter().map(|row| (row.file.clone(), row)).collect();
        }
        Ok(())
    }

    pub(super) async fn commit(
        &mut self,
        mut writer: Writer<'_>,
        forgotten: Vec<SourceFileRow>,
        rows: Vec<SourceFileRow>,
    ) -> Result<()> {
        writer.tx.put_source_files(&forgotten, &rows).await?;
        self.position = writer.tx.counters.content;
        writer.commit().await?;
        forgotten.iter().for_each(|row| _ = self.known.remove(&row.file));
        self.known.extend(rows.into_iter().map(|row| (row.file.clone(), row)));
        Ok(())
    }
}

impl Placement {
    /// A page that has had no file would get one named after its path.
    pub(crate) fn of_page(locale: &str, place: &str, path: &str) -> Self {
        let place = if place.is_empty() { format!("{path}.md") } else { place.to_owned() };
        Self { locale: locale.to_owned(), place, path: path.to_owned() }
    }

    /// Its path, and then that with a number.
    pub fn numbered_paths(&self) -> impl Iterator<Item = String> + use<> {
        let end =
            self.path.rfind('.').filter(|_| self.locale.is_empty()).unwrap_or(self.path.len());
        let path = self.path.clone();
        std::iter::once(path.clone())
            .chain((2..).map(move |number| format!("{}-{number}{}", &path[..end], &path[end..])))
    }
}
