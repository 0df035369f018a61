//! Takes in the files of a folder. Reading them, and choosing their paths, is the caller's job.

use std::collections::HashMap;

use serde_json::json;
use wikicell_store::{AssetRow, SourceFileRow, SourceRow};

use super::PageFile;
use super::writer::{Cause, Revision, Writer};
use crate::ids::new_id;
use crate::{Admin, Code, Door, Result, time};

/// A folder that pages come from.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub folder: String,
    /// The path in the wiki that it goes under.
    pub mount: String,
    /// Of the files outside the locale folders.
    pub locale: String,
    pub locale_folders: Vec<String>,
    /// What its root links start with that its paths do not.
    pub link_prefix: String,
}

/// A file that is new, or has changed since it was last imported.
pub struct Incoming<T> {
    /// Its name within the folder.
    pub file: String,
    pub hash: String,
    /// Where it goes if it is new.
    pub path: String,
    /// By git or the file system. The front matter's dates come before these.
    pub created_at: i64,
    pub updated_at: i64,
    pub body: T,
}

pub struct IncomingPage {
    pub locale: String,
    /// Where its file lies in the wiki's tree.
    pub place: String,
    /// Its title, if its text gives none.
    pub name: String,
    pub text: PageFile,
}

pub struct IncomingAsset {
    pub media_type: String,
    pub content: Vec<u8>,
}

/// One import of one folder.
pub struct Import {
    door: Door,
    source_id: String,
    known: HashMap<String, SourceFileRow>,
    /// The log's position after this import's last write. Anything later is someone else's.
    position: i64,
}

impl Admin {
    pub async fn sources(&self) -> Result<Vec<Source>> {
        let source = |row: SourceRow| {
            let SourceRow { folder, mount, locale, link_prefix, .. } = row;
            Ok(Source {
                folder,
                mount,
                locale,
                locale_folders: serde_json::from_str(&row.locale_folders)?,
                link_prefix,
            })
        };
        self.site.db().await?.sources().await?.into_iter().map(source).collect()
    }

    /// The names of the files that were imported from `source`.
    pub async fn files_of(&self, source: &Source) -> Result<Vec<String>> {
        let mut db = self.site.db().await?;
        let id =
            db.sources().await?.into_iter().find(|row| row.mount == source.mount).map(|row| row.id);
        Ok(db
            .source_files(&id.unwrap_or_default())
            .await?
            .into_iter()
            .map(|row| row.file)
            .collect())
    }

    /// Starts importing `source`, which takes the place of any that has the same mount.
    pub async fn import(&self, source: &Source) -> Result<Import> {
        let door = self.door().await?;
        let mut import =
            Import { door, source_id: String::new(), known: HashMap::new(), position: -1 };
        import.put_source(source).await?;
        Ok(import)
    }
}

impl Import {
    /// The hash that `file` had when it was last imported.
    pub fn known_hash(&self, file: &str) -> Option<&str> {
        self.known.get(file).map(|known| &*known.hash)
    }

    pub fn is_first(&self) -> bool {
        self.known.is_empty()
    }

    pub fn has_page(&self, locale: &str, path: &str) -> bool {
        self.door.view().catalog.at(locale, path).is_some()
    }

    pub fn has_asset(&self, path: &str) -> bool {
        self.door.view().catalog.assets.contains_key(path)
    }

    pub async fn put_source(&mut self, source: &Source) -> Result<()> {
        let door = self.door.clone();
        let mut writer = Writer::begin(&door).await?;
        let before =
            door.view().catalog.sources.iter().find(|row| row.mount == source.mount).cloned();
        self.source_id = before.as_ref().map_or_else(new_id, |row| row.id.clone());
        self.refresh(&mut writer).await?;
        let Source { folder, mount, locale, link_prefix, .. } = source.clone();
        let locale_folders = serde_json::to_string(&source.locale_folders)?;
        let row = SourceRow {
            id: self.source_id.clone(),
            folder,
            mount,
            locale,
            locale_folders,
            link_prefix,
        };
        if before.as_ref() != Some(&row) {
            writer.tx.put_source(row).await?;
        }
        self.commit(writer, Vec::new()).await
    }

    /// Writes the pages in one transaction.
    pub async fn put_pages(&mut self, mut pages: Vec<Incoming<IncomingPage>>) -> Result<()> {
        let door = self.door.clone();
        let mut writer = Writer::begin(&door).await?;
        self.refresh(&mut writer).await?;
        pages.retain(|page| self.known_hash(&page.file) != Some(&page.hash));
        let mut files: Vec<_> = pages.iter().map(|page| self.file_row(page)).collect();
        let revisions = pages.into_iter().map(|page| self.revision(page)).collect::<Result<_>>()?;
        let numbers = writer.put(revisions, Cause { via: "import", reason: "Imported" }).await?;
        files.iter_mut().zip(numbers).for_each(|(file, number)| file.page_number = Some(number));
        self.commit(writer, files).await
    }

    /// Writes the assets in one transaction.
    pub async fn put_assets(&mut self, assets: Vec<Incoming<IncomingAsset>>) -> Result<()> {
        let door = self.door.clone();
        let mut writer = Writer::begin(&door).await?;
        self.refresh(&mut writer).await?;
        let (mut rows, mut files, mut audit) = (Vec::new(), Vec::new(), Vec::new());
        for asset in assets {
            let known = self.known.get(&asset.file).and_then(|known| known.asset_path.clone());
            let path = known.unwrap_or_else(|| asset.path.clone());
            files.push(SourceFileRow { asset_path: Some(path.clone()), ..self.file_row(&asset) });
            audit.push(writer.audit_row("asset.put", path.clone(), json!({"via": "import"})));
            let IncomingAsset { media_type, content } = asset.body;
            let (size, author) = (content.len() as i64, door.actor.name.clone());
            rows.push((
                AssetRow { path, media_type, size, author, updated_at: asset.updated_at },
                content,
            ));
        }
        writer.tx.put_assets(&rows).await?;
        writer.tx.audit(&audit).await?;
        self.commit(writer, files).await
    }

    fn revision(&self, incoming: Incoming<IncomingPage>) -> Result<Revision> {
        let IncomingPage { locale, place, name, text } = incoming.body;
        let number = self.known.get(&incoming.file).and_then(|known| known.page_number);
        let previous =
            number.and_then(|number| self.door.view().catalog.page(number as u32).cloned());
        if previous.is_none() && self.has_page(&locale, &incoming.path) {
            return Code::Exists.refuse(format!(
                "A page was made at {:?} during the import. Import again.",
                incoming.path
            ));
        }
        // A date that an edit left alone does not date that edit.
        let dates = [text.fields.updated(), Some(incoming.updated_at), Some(time::now())];
        let is_new =
            |date: &i64| previous.as_ref().is_none_or(|previous| *date > previous.updated_at);
        let updated_at = dates.into_iter().flatten().find(is_new).unwrap_or_else(time::now);
        let created_at =
            text.fields.created().or(previous.as_ref().map(|previous| previous.created_at));
        Ok(Revision {
            locale: previous.as_ref().map_or(locale, |previous| previous.locale.clone()),
            path: previous.as_ref().map_or(incoming.path, |previous| previous.path.clone()),
            title: text.title().map_or(name, str::to_owned),
            file: text,
            password_hash: previous.as_ref().and_then(|previous| previous.password_hash.clone()),
            source_id: Some(self.source_id.clone()),
            place,
            created_at: created_at.unwrap_or(incoming.created_at.min(updated_at)),
            updated_at,
            previous,
        })
    }

    fn file_row<T>(&self, incoming: &Incoming<T>) -> SourceFileRow {
        let (source_id, file, hash) =
            (self.source_id.clone(), incoming.file.clone(), incoming.hash.clone());
        SourceFileRow { source_id, file, hash, page_number: None, asset_path: None }
    }

    /// Another import of the same folder may have written since this one did.
    async fn refresh(&mut self, writer: &mut Writer<'_>) -> Result<()> {
        if writer.tx.counters.content != self.position {
            let files = writer.tx.source_files(&self.source_id).await?;
            self.known = files.into_iter().map(|row| (row.file.clone(), row)).collect();
        }
        Ok(())
    }

    async fn commit(&mut self, mut writer: Writer<'_>, files: Vec<SourceFileRow>) -> Result<()> {
        writer.tx.put_source_files(&files).await?;
        self.position = writer.tx.counters.content;
        writer.commit().await?;
        self.known.extend(files.into_iter().map(|row| (row.file.clone(), row)));
        Ok(())
    }
}
