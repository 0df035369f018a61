//! The recycle bin, where a deleted page waits with its history.

use std::sync::Arc;

use serde::Serialize;
use serde_json::json;
use wikicell_store::{CurrentPage, Db};

use super::guards::checked_reason;
use super::{Revision, Writer};
use crate::access::{Permission, Target};
use crate::page::Page;
use crate::{Code, Door, Locator, Reader, Result, Right, Scope, Seen, path, time};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Binned {
    pub id: String,
    pub locale: String,
    pub path: String,
    pub title: String,
    pub deleted_at: String,
    pub deleted_by: String,
    pub reason: String,
}

impl Door {
    pub async fn delete_page(&self, locator: &Locator<'_>, reason: &str) -> Result<Seen> {
        self.require(Scope::PagesWrite)?;
        let mut writer = Writer::begin(self).await?;
        let seen = writer.open(locator, Permission::DeletePages)?.page;
        let reason = checked_reason(reason)?;
        let revision = writer.revise(seen.page.clone()).await?;
        self.take_write()?;
        writer
            .put_one(Revision { is_binned: true, keeps_links: true, ..revision }, &reason)
            .await?;
        writer.commit().await.map(|()| seen)
    }

    /// The deleted pages that the actor could have deleted, the last first.
    pub async fn bin(&self) -> Result<Vec<Binned>> {
        let binned = |CurrentPage { page, version }| Binned {
            id: page.id,
            locale: page.locale,
            path: page.path,
            title: version.title,
            deleted_at: time::format(version.created_at),
            deleted_by: version.author,
            reason: version.reason,
        };
        Ok(self.own_bin(&mut self.site.db().await?).await?.into_iter().map(binned).collect())
    }

    /// Puts a page back where it was, or at `path`. Gives its address.
    pub async fn restore(&self, id: &str, path: Option<&str>) -> Result<String> {
        let mut writer = Writer::begin(self).await?;
        let page = writer.binned(id).await?;
        let mut revision = Revision { is_binned: false, ..writer.revise(page).await? };
        if let Some(path) = path {
            let (locale, path) = self.new_address(path, None, &revision.locale)?;
            revision.relocate(locale, path);
        }
        let target = Target {
            locale: &revision.locale,
            path: &revision.path,
            tags: &revision.file.fields.tags,
        };
        self.require_right(
            Permission::WritePages,
            if path.is_some() { Target { tags: &[], ..target } } else { target },
        )?;
        if self.require_free(&revision.locale, &revision.path).is_err() {
            return Code::Exists.refuse(format!(
                "Another page is at {:?} now. Restore this one to another path (the command takes --to PATH).",
                revision.path
            ));
        }
        let page = writer.put_one(revision, "Restored from the recycle bin").await?;
        writer.commit().await.map(|()| page.address())
    }

    /// Removes a page in the bin for good, with its history. Gives its address.
    pub async fn purge(&self, id: &str) -> Result<String> {
        self.admin()?.require(Right::Site)?;
        let mut writer = Writer::begin(self).await?;
        let page = writer.binned(id).await?;
        writer.tx.purge_page(page.number.into()).await?;
        let row = writer.audit_row("page.purge", &page.address(), json!({}));
        writer.tx.audit(&[row]).await?;
        writer.commit().await.map(|()| page.address())
    }

    async fn own_bin(&self, db: &mut Db) -> Result<Vec<CurrentPage>> {
        Reader { door: self }.require_person()?;
        self.require(Scope::PagesWrite)?;
        let mut own = Vec::new();
        for row in db.binned_pages().await? {
            let page = self.view().see(&Page::new(row.clone(), &self.site.shared.secrets)?.into());
            own.extend(
                page.filter(|page| {
                    !page.is_locked() && page.permissions.contains(Permission::DeletePages)
                })
                .map(|_| row),
            );
        }
        Ok(own)
    }
}

impl Writer<'_> {
    /// By its id, its path or its address.
    async fn binned(&mut self, name: &str) -> Result<Arc<Page>> {
        let (mut found, address) = (self.door.own_bin(&mut self.tx).await?, path::normalise(name));
        found.retain(|CurrentPage { page, .. }| {
            page.id == name
                || page.path == address
                || path::join(&page.locale, &page.path) == address
        });
        match found.len() {
            1 => Ok(Page::new(found.remove(0), &self.door.site.shared.secrets)?.into()),
            0 => Code::NotFound
                .refuse("The recycle bin has no such page. `wikicell bin list` shows them."),
            _ => Code::Ambiguous.refuse(
                "Several deleted pages had that path. Give an id from `wikicell bin list`.",
            ),
        }
    }
}
