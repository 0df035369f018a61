//! Files whose changes could not be merged into their pages.

use std::sync::Arc;

use serde::Serialize;
use wikicell_markdown::{Clash, merge};
use wikicell_store::{Db, SourceFileRow};

use super::base_text;
use crate::page::Page;
use crate::text::{stored_file, utf8};
use crate::write::{Revision, Writer};
use crate::{Admin, Code, MAX_PAGE_BYTES, Markup, Result, path, time};

const RESOLVED: &str = "Resolved a conflict with its file";
const MARKS: Clash = Clash::Mark("wiki", "file");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Conflict {
    /// Its locale and path.
    pub page: String,
    pub folder: String,
    pub file: String,
    /// `edited` or `deleted`.
    pub in_wiki: &'static str,
}

/// Either side also takes those changes of the other that do not clash.
pub enum Resolution {
    Wiki,
    File,
    Text(String),
}

/// A conflict's texts.
pub struct ConflictSides {
    pub conflict: Conflict,
    /// Each also has the other's changes that do not clash, so they differ only where those do.
    pub wiki: String,
    pub file: String,
    /// Both, with git's markers wherever they clash.
    pub marked: String,
    /// Changes when either side does.
    pub version: String,
}

struct Open {
    conflict: Conflict,
    row: SourceFileRow,
    /// `None` once it is purged from the recycle bin.
    page: Option<Arc<Page>>,
}

impl Admin {
    pub async fn conflicts(&self) -> Result<Vec<Conflict>> {
        self.require(crate::Right::Site)?;
        self.site.catch_up_if_loaded().await?;
        let open = self.open_conflicts(&mut self.site.db().await?).await?;
        Ok(open.into_iter().map(|open| open.conflict).collect())
    }

    pub async fn conflict(&self, name: &str) -> Result<ConflictSides> {
        self.require(crate::Right::Site)?;
        self.site.catch_up_if_loaded().await?;
        let db = &mut self.site.db().await?;
        let open = self.conflict_named(name, db).await?;
        let is_there = open.page.as_ref().is_some_and(|page| !page.is_binned);
        Ok(ConflictSides {
            wiki: if is_there { open.merged(Clash::Ours, db).await? } else { String::new() },
            file: open.merged(Clash::Theirs, db).await?,
            marked: open.merged(MARKS, db).await?,
            version: open.version(),
            conflict: open.conflict,
        })
    }

    /// `name` is the page's or the file's. `seen` is the version that a person was shown.
    pub async fn resolve(
        &self,
        name: &str,
        resolution: Resolution,
        seen: Option<&str>,
    ) -> Result<Conflict> {
        self.require(crate::Right::Site)?;
        let door = self.door().await?;
        let mut writer = Writer::begin(&door).await?;
        let open = self.conflict_named(name, &mut writer.tx).await?;
        if seen.is_some_and(|seen| seen != open.version()) {
            return Code::Stale
                .refuse("The page or its file has changed meanwhile. Look at the conflict again.");
        }
        let text = match resolution {
            Resolution::Wiki if open.page.as_ref().is_none_or(|page| page.is_binned) => None,
            Resolution::Wiki => Some(open.merged(Clash::Ours, &mut writer.tx).await?),
            Resolution::File => Some(open.merged(Clash::Theirs, &mut writer.tx).await?),
            Resolution::Text(text)
                if text.trim().is_empty()
                    || text.lines().any(|line| matches!(line, "<<<<<<< wiki" | ">>>>>>> file")) =>
            {
                return Code::Invalid.refuse(
                    "The text is empty, or still has conflict markers. Nothing was changed.",
                );
            }
            Resolution::Text(text) => Some(text),
        };
        let Open { conflict, mut row, page } = open;
        let made = writer.tx.counters.content;
        if let Some(text) = text {
            row.page_number = Some(writer.settle(&text, page, &row).await?);
        }
        // Without a new version too, the wiki's side now has to reach the file.
        if writer.tx.counters.content == made {
            writer.send_again(&row, RESOLVED).await?;
        }
        (row.base_version, row.base_text) = (None, row.conflict.take());
        writer.tx.put_source_files(&[], &[row]).await?;
        let audit = writer.audit_row(
            "conflict.resolve",
            &conflict.page,
            serde_json::json!({ "file": conflict.file }),
        );
        writer.tx.audit(&[audit]).await?;
        writer.commit().await.map(|()| conflict)
    }

    async fn open_conflicts(&self, db: &mut Db) -> Result<Vec<Open>> {
        let (sources, mut open) = (db.sources().await?, Vec::new());
        for row in db.conflicts().await? {
            let page = self.site.any_page(row.page_number.unwrap_or(-1), db).await?;
            let conflict = Conflict {
                page: page
                    .as_ref()
                    .map_or_else(|| path::join(&row.locale, &row.path), |page| page.address()),
                folder: sources
                    .iter()
                    .filter(|source| source.id == row.source_id)
                    .map(|source| &*source.folder)
                    .collect(),
                file: row.file.clone(),
                in_wiki: if page.as_ref().is_none_or(|page| page.is_binned) {
                    "deleted"
                } else {
                    "edited"
                },
            };
            open.push(Open { conflict, row, page });
        }
        open.sort_by(|one, other| one.conflict.page.cmp(&other.conflict.page));
        Ok(open)
    }

    async fn conflict_named(&self, name: &str, db: &mut Db) -> Result<Open> {
        let (mut open, address) = (self.open_conflicts(db).await?, path::normalise(name));
        let is_exact = |open: &Open| {
            open.conflict.page == address
                || path::join(&open.conflict.folder, &open.conflict.file) == name
        };
        if open.iter().any(is_exact) {
            open.retain(is_exact);
        } else {
            open.retain(|open| {
                open.conflict.file == name
                    || open.conflict.page.split_once('/').is_some_and(|(_, path)| path == address)
            });
        }
        match open.len() {
            1 => Ok(open.remove(0)),
            0 => Code::NotFound.refuse(format!("{name:?} has no conflict. `wikicell conflicts list` shows them.")),
            _ => Code::Ambiguous.refuse("Several conflicts have that name. Give the page with its locale, or the file with its folder."),
        }
    }
}

impl Open {
    fn version(&self) -> String {
        format!("{}{:.16}", self.page.as_ref().map_or("", |page| &page.version_id), self.row.hash)
    }

    async fn merged(&self, clash: Clash<'_>, db: &mut Db) -> Result<String> {
        let theirs = utf8(self.row.conflict.clone().unwrap_or_default())?;
        let Some(page) = &self.page else { return Ok(theirs) };
        let (base, ours) =
            (base_text(&self.row, db).await?, stored_file(db, &page.version_id).await?);
        Ok(merge(&base, &ours, &theirs, clash).text)
    }
}

impl Writer<'_> {
    /// Makes `text` the page's, bringing the page back if need be. Gives its number.
    async fn settle(
        &mut self,
        text: &str,
        page: Option<Arc<Page>>,
        row: &SourceFileRow,
    ) -> Result<i64> {
        if text.len() > MAX_PAGE_BYTES {
            return Err(crate::write::too_large());
        }
        let file = self
            .parse(text, page.as_ref().map_or(Markup::of_file(&row.place), |page| page.markup()));
        let revision = match page {
            Some(page)
                if !page.is_binned
                    && stored_file(&mut self.tx, &page.version_id).await? == text =>
            {
                return Ok(page.number.into());
            }
            Some(page) => {
                let title = file.title().unwrap_or(&page.title).to_owned();
                Revision { title, is_binned: false, ..Revision::of(page, file) }
            }
            None => {
                let title = file.title().unwrap_or(path::split(&row.path).1).to_owned();
                let revision =
                    Revision::new(row.locale.clone(), row.path.clone(), title, file, time::now());
                Revision {
                    source_id: Some(row.source_id.clone()),
                    place: row.place.clone(),
                    ..revision
                }
            }
        };
        if revision.previous.as_ref().is_none_or(|page| page.is_binned) {
            self.door.require_free(&revision.locale, &revision.path)?;
        }
        Ok(self.put_one(revision, RESOLVED).await?.number.into())
    }
}
