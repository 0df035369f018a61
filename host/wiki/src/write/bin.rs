//! The recycle bin, where a deleted page waits with its history.

use std::sync::Arc;

use serde::Serialize;
use serde_json::json;
use wikicell_store::CurrentPage;

use super::guards::checked_reason;
use super::{Revision, Writer};
use crate::access::Permission;
use crate::page::Page;
use crate::{Admin, Code, Door, Locator, Result, Scope, Seen, path, time};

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
}

impl Admin {
    /// The last deleted first.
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
        Ok(self.site.db().await?.binned_pages().await?.into_iter().map(binned).collect())
    }

    /// Puts a page back where it was, or at `path`. Gives its address.
    pub async fn restore(&self, id: &str, path: Option<&str>) -> Result<String> {
        let door = self.door().await?;
        let mut writer = Writer::begin(&door).await?;
        let page = writer.binned(id).await?;
        let mut revision = Revision { is_binned: false, ..writer.revise(page).await? };
        if let Some(path) = path {
            let (locale, path) = door.new_address(path, None, &revision.locale)?;
            revision.relocate(locale, path);
        }
        if door.require_free(&revision.locale, &revision.path).is_err() {
            return Code::Exists.refuse(format!(
                "Another page is at {:?} now. Restore this one elsewhere, with --to PATH.",
                revision.path
            ));
        }
        let page = writer.put_one(revision, "Restored from the recycle bin").await?;
        writer.commit().await.map(|()| page.address())
    }

    /// Removes a page in the bin for good, with its history. Gives its address.
    pub async fn purge(&self, id: &str) -> Result<String> {
        let door = self.door().await?;
        let mut writer = Writer::begin(&door).await?;
        let page = writer.binned(id).await?;
        writer.tx.purge_page(page.number.into()).await?;
        let row = writer.audit_row("page.purge", &page.address(), json!({}));
        writer.tx.audit(&[row]).await?;
        writer.commit().await.map(|()| page.address())
    }
}

impl Writer<'_> {
    /// By its id, its path or its address.
    async fn binned(&mut self, name: &str) -> Result<Arc<Page>> {
        let (mut found, address) = (self.tx.binned_pages().await?, path::normalise(name));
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
