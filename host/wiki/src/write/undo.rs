//! People going back: to an old version, or on one version's change.

use std::collections::HashSet;

use wikicell_markdown::{Clash, merge};

use super::{Revision, Writer};
use crate::text::stored_file;
use crate::{Code, Door, Locator, Permission, Reader, Result, Scope, Seen, time};

impl Door {
    /// Gives the page the text and fields that it had at `version`. `base` is the one that the
    /// person took for the current.
    pub async fn restore_version(&self, page: &Seen, version: &str, base: &str) -> Result<Seen> {
        let old = self.sourced_version(page, version).await?;
        let reason = format!("Restored the version of {}", time::format(old.updated_at()));
        let text = stored_file(&mut self.site.db().await?, old.version_id()).await?;
        self.rewrite(page, &reason, |now, _| match now.version_id() == base {
            true => Ok(text),
            false => {
                Code::Stale.refuse("The page has changed meanwhile. Look at its history again.")
            }
        })
        .await
    }

    /// Takes back what one version did, and keeps what came after. `None` when that deletes the page.
    pub async fn revert_version(&self, page: &Seen, version: &str) -> Result<Option<Seen>> {
        let (reader, after, locator) = (
            Reader { door: self },
            self.sourced_version(page, version).await?,
            Locator::Id(page.id()),
        );
        let reason = format!("Reverted the change of {}", time::format(after.updated_at()));
        if after.is_first_version() && after.version_id() == page.version_id() {
            return self.delete_page(&locator, &reason).await.map(|_| None);
        }
        let Some(before) = reader
            .version_before(page, &after)
            .await?
            .filter(|before| self.may(Permission::ReadSource, before))
        else {
            return Code::Invalid.refuse(
                "There is no earlier version that you can go back to. Edit the page, or delete it.",
            );
        };
        if before.page.address() != after.page.address() {
            return Ok(Some(
                self.move_page(&locator, before.path(), Some(before.locale()), true, &reason)
                    .await?
                    .page,
            ));
        }
        let mut db = self.site.db().await?;
        let (after, before) = (
            stored_file(&mut db, after.version_id()).await?,
            stored_file(&mut db, before.version_id()).await?,
        );
        drop(db);
        let undo = |_: &Seen, now: &str| {
            match merge(&after, now, &before, Clash::Ours) {
            merged if merged.is_clean => Ok(merged.text),
            _ => Code::Stale.refuse("The same lines have been changed since. Edit the page, or restore an older version."),
        }
        };
        self.rewrite(page, &reason, undo).await.map(Some)
    }

    async fn sourced_version(&self, page: &Seen, version: &str) -> Result<Seen> {
        let reader = Reader { door: self };
        reader.require_person()?;
        self.require(Scope::PagesWrite)?;
        match reader.open_version(page, version).await?.page {
            old if self.may(Permission::ReadSource, &old) => Ok(old),
            _ => Code::Forbidden.refuse("You may not read that version's source."),
        }
    }

    /// `next` makes the whole file from the current one. A draft stays a draft.
    async fn rewrite(
        &self,
        page: &Seen,
        reason: &str,
        next: impl FnOnce(&Seen, &str) -> Result<String>,
    ) -> Result<Seen> {
        let mut writer = Writer::begin(self).await?;
        let now = writer.open(&Locator::Id(page.id()), Permission::WritePages)?.page;
        let current = writer.revise(now.page.clone()).await?;
        let (old, secrets) = (current.file.text(), &self.site.shared.secrets);
        let file = writer.parse(&next(&now, &old)?, now.markup());
        let file = if now.is_draft() { file.into_draft(secrets) } else { file };
        if file.text() == old {
            return Ok(now);
        }
        self.require_tags(now.page.target(), &file)?;
        let title = file.title().unwrap_or(now.title()).to_owned();
        let old_links = HashSet::from_iter(current.file.links);
        Ok(writer
            .finish(Revision { title, ..Revision::of(now.page, file) }, old_links, reason)
            .await?
            .page)
    }
}
