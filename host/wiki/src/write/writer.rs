//! The one place where versions are made.

use std::sync::Arc;

use serde_json::json;
use tokio::sync::MutexGuard;
use wikicell_store::{AuditRow, CurrentPage, LinkRow, PageRow, TextRow, Tx, VersionRow};

use super::PageFile;
use crate::ids::new_id;
use crate::page::Page;
use crate::read::link_name;
use crate::text::{stored_text, utf8};
use crate::{Door, Result, path, time};

/// A page's next state.
pub(super) struct Revision {
    pub previous: Option<Arc<Page>>,
    pub locale: String,
    pub path: String,
    pub title: String,
    pub file: PageFile,
    pub password_hash: Option<String>,
    pub source_id: Option<String>,
    pub place: String,
    pub created_at: i64,
    pub updated_at: i64,
}

/// How and why versions are made.
#[derive(Clone, Copy)]
pub(super) struct Cause<'a> {
    pub via: &'a str,
    pub reason: &'a str,
}

/// Holds the site's write lock, so the catalog is exactly the state that it starts from.
pub(super) struct Writer<'d> {
    door: &'d Door,
    pub tx: Tx,
    _turn: MutexGuard<'d, ()>,
}

impl<'d> Writer<'d> {
    pub async fn begin(door: &'d Door) -> Result<Self> {
        let site = &door.site;
        let turn = site.write_turn.lock().await;
        let tx = site.shared.store.write(site.id).await?;
        site.catch_up(tx.counters).await?;
        Ok(Self { door, tx, _turn: turn })
    }

    /// A revision that changes nothing yet.
    pub async fn revise(&mut self, page: Arc<Page>) -> Result<Revision> {
        let text = stored_text(&mut self.tx, &page.version_id).await?;
        let file = PageFile::parse(&utf8([text.front_matter, text.content].concat())?);
        Ok(Revision {
            locale: page.locale.clone(),
            path: page.path.clone(),
            title: file.title().unwrap_or(&page.title).to_owned(),
            file,
            password_hash: page.password_hash.clone(),
            source_id: page.source_id.clone(),
            place: page.place.clone(),
            created_at: page.created_at,
            updated_at: time::now(),
            previous: Some(page),
        })
    }

    /// Gives each page's number.
    pub async fn put(&mut self, revisions: Vec<Revision>, cause: Cause<'_>) -> Result<Vec<i64>> {
        let (mut pages, mut links, mut audit) = (Vec::new(), Vec::new(), Vec::new());
        for revision in revisions {
            let number = match &revision.previous {
                Some(previous) => {
                    self.tx.remove_links(previous.number.into()).await?;
                    previous.number.into()
                }
                None => {
                    self.tx.counters.page_count += 1;
                    self.tx.counters.page_count - 1
                }
            };
            links.extend(link_rows(&revision, number));
            let action = if revision.previous.is_some() { "page.update" } else { "page.create" };
            let (current, text) = self.rows(revision, number, cause)?;
            let subject = path::join(&current.page.locale, &current.page.path);
            let details =
                json!({"versionId": current.version.id, "via": cause.via, "reason": cause.reason});
            audit.push(self.audit_row(action, subject, details));
            pages.push((current, text));
        }
        self.tx.put_pages(&pages).await?;
        self.tx.add_links(&links).await?;
        self.tx.audit(&audit).await?;
        Ok(pages.iter().map(|(current, _)| current.page.number).collect())
    }

    pub fn audit_row(&self, action: &str, subject: String, details: serde_json::Value) -> AuditRow {
        let actor = self.door.actor.name.clone();
        AuditRow {
            at: time::now(),
            actor,
            action: action.to_owned(),
            subject,
            details: details.to_string(),
        }
    }

    /// The door sees the change once this returns.
    pub async fn commit(self) -> Result<()> {
        let counters = self.tx.counters;
        self.tx.commit().await?;
        self.door.site.catch_up(counters).await
    }

    fn rows(
        &self,
        revision: Revision,
        number: i64,
        cause: Cause,
    ) -> Result<(CurrentPage, TextRow)> {
        let Revision { previous, locale, path, file, .. } = revision;
        let version = VersionRow {
            id: new_id(),
            page_number: number,
            ordinal: previous.as_ref().map_or(1, |previous| previous.ordinal + 1),
            locale: locale.clone(),
            path: path.clone(),
            title: revision.title,
            description: file.description().to_owned(),
            icon: file.fields.icon.unwrap_or_default(),
            icon_color: file.fields.icon_color.unwrap_or_default(),
            tags: serde_json::to_string(&file.fields.tags)?,
            properties: serde_json::to_string(&file.fields.properties)?,
            draft: file.fields.draft.into(),
            protected: revision.password_hash.is_some().into(),
            author: self.door.actor.name.clone(),
            reason: cause.reason.to_owned(),
            via: cause.via.to_owned(),
            token_name: self.door.token_name().unwrap_or_default().to_owned(),
            plugin: String::new(),
            created_at: revision.updated_at,
        };
        let page = PageRow {
            number,
            id: previous.map_or_else(new_id, |previous| previous.id.clone()),
            locale,
            path,
            version_id: version.id.clone(),
            password_hash: revision.password_hash,
            source_id: revision.source_id,
            place: revision.place,
            created_at: revision.created_at,
            deleted_at: None,
        };
        let outline = serde_json::to_string(&file.outline)?;
        let text = TextRow {
            outline,
            front_matter: file.front_matter.into(),
            content: file.content.into(),
        };
        Ok((CurrentPage { page, version }, text))
    }
}

fn link_rows(revision: &Revision, page_number: i64) -> impl Iterator<Item = LinkRow> {
    let folder =
        path::split(if revision.place.is_empty() { &revision.path } else { &revision.place }).0;
    (0..).zip(&revision.file.links).map(move |(ordinal, link)| LinkRow {
        page_number,
        ordinal,
        kind: link.kind.to_string(),
        target: link.target.clone(),
        label: link.label.clone(),
        target_name: link_name(link.kind, &link.target, folder),
        label_name: link.label.as_ref().map(|label| link_name(link.kind, label, folder)),
    })
}
