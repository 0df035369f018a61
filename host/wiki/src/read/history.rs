//! Old versions. One is shown only to those who could also read it as it was then.

use std::sync::Arc;

use wikicell_store::{CurrentPage, PageRow, VersionRow};

use super::{Listing, Opened, Reader, Seen, Window, seen};
use crate::access::Permission;
use crate::page::Page;
use crate::{Code, Result, Text};

pub struct Version {
    pub id: String,
    pub author: String,
    pub created_at: i64,
    pub reason: String,
    pub via: String,
    /// Both are empty unless an agent made it.
    pub token_name: String,
    pub plugin: String,
}

impl Reader<'_> {
    /// The newest first.
    pub async fn versions(&self, page: &Seen, window: Window) -> Result<Listing<Version>> {
        require_history(page)?;
        let mut shown = Vec::new();
        for row in self.door.site.db().await?.versions(page.page.number.into()).await? {
            if self.as_it_was(page, row.clone())?.is_some() {
                shown.push(row);
            }
        }
        Ok(window.of(shown).map(|row| Version {
            id: row.id,
            author: row.author,
            created_at: row.created_at,
            reason: self.door.scrub(&row.reason),
            via: row.via,
            token_name: self.door.scrub(&row.token_name),
            plugin: row.plugin,
        }))
    }

    /// The page as it was at a version, to be read like any other.
    pub async fn open_version(&self, page: &Seen, id: &str) -> Result<Opened> {
        require_history(page)?;
        let id = id.trim().replace('\0', "");
        let row = self.door.site.db().await?.version(page.page.number.into(), &id).await?;
        match row.map(|row| self.as_it_was(page, row)).transpose()?.flatten() {
            Some(page) => Ok(Opened { page, fragment: String::new() }),
            None => Code::NotFound
                .refuse("The page has no such version. List its versions to find one."),
        }
    }

    /// A unified diff. Unless the actor may have the source of both, it is of what readers see.
    pub async fn diff(&self, before: &Seen, after: &Seen) -> Result<(Text, crate::Format)> {
        let permissions = before.permissions & after.permissions;
        let [before, after] =
            [before, after].map(|seen| Seen { permissions, page: seen.page.clone() });
        let (old, new) = (self.text(&before).await?, self.text(&after).await?);
        let diff = tokio::task::spawn_blocking(move || {
            wikicell_markdown::unified_diff(&old.markdown, &new.markdown)
        });
        let diff = diff.await.unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()));
        Ok((Text::new(diff, Vec::new()), after.format()))
    }

    fn as_it_was(&self, now: &Seen, version: VersionRow) -> Result<Option<Seen>> {
        let page = PageRow {
            number: version.page_number,
            id: now.id().to_owned(),
            locale: version.locale.clone(),
            path: version.path.clone(),
            version_id: version.id.clone(),
            password_hash: (version.protected != 0).then(String::new),
            source_id: now.page.source_id.clone(),
            place: now.page.place.clone(),
            created_at: now.created_at(),
            deleted_at: None,
        };
        let page = Page::new(CurrentPage { page, version }, &self.door.site.shared.secrets)?;
        let then = seen::permissions(&self.door.actor, &page).filter(|then| {
            then.contains(Permission::ReadHistory) && !seen::is_locked(&page, *then)
        });
        // A rule of today narrows the past too, but a right to write there is what opened it.
        let narrowed = |then| then & (now.permissions | Permission::WritePages);
        Ok(then.map(|then| Seen { page: Arc::new(page), permissions: narrowed(then) }))
    }
}

fn require_history(page: &Seen) -> Result<()> {
    page.require_unlocked()?;
    match page.permissions.contains(Permission::ReadHistory) {
        true => Ok(()),
        false => Code::Forbidden.refuse("You may read this page, but not its history."),
    }
}
