//! Old versions. One is shown only to those who could also read it as it was then.

use std::sync::Arc;

use wikicell_store::{CurrentPage, Db, PageRow, VersionRow};

use super::{Listing, Opened, Reader, Seen, Window, seen};
use crate::access::Permission;
use crate::page::Page;
use crate::{Code, Format, Result, Text};

const MOST_SCANNED: i64 = 5000;

pub struct Version {
    pub id: String,
    pub author: String,
    pub created_at: i64,
    pub reason: String,
    pub via: String,
    /// Both are empty unless an agent made it.
    pub token_name: String,
    pub plugin: String,
    /// Who let it go live, if it was a proposal.
    pub reviewer: String,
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
        Ok(window.of(shown).map(|row| self.describe(row)))
    }

    /// The page as it was at a version, to be read like any other.
    pub async fn open_version(&self, page: &Seen, id: &str) -> Result<Opened> {
        Ok(Opened { page: self.version(page, id).await?.0, fragment: String::new() })
    }

    /// The same, with the version's record.
    pub async fn version(&self, page: &Seen, id: &str) -> Result<(Seen, Version)> {
        require_history(page)?;
        if let Some(row) = self
            .door
            .site
            .db()
            .await?
            .version(page.page.number.into(), &id.trim().replace('\0', ""))
            .await?
            && let Some(then) = self.as_it_was(page, row.clone())?
        {
            return Ok((then, self.describe(row)));
        }
        Code::NotFound.refuse("The page has no such version. List its versions to find one.")
    }

    /// A unified diff.
    pub async fn diff(&self, before: &Seen, after: &Seen) -> Result<(Text, Format)> {
        let (diff, format) = self.compare(before, after, wikicell_markdown::unified_diff).await?;
        Ok((Text::new(diff, Vec::new()), format))
    }

    /// Unless the actor may have the source of both texts, it compares what readers see.
    pub async fn compare<T: Send + 'static>(
        &self,
        before: &Seen,
        after: &Seen,
        how: fn(&str, &str) -> T,
    ) -> Result<(T, Format)> {
        let permissions = before.permissions & after.permissions;
        let [before, after] = [before, after].map(|seen| Seen { permissions, ..seen.clone() });
        let (old, new) = (self.text(&before).await?, self.text(&after).await?);
        Ok((crate::blocking(move || how(&old.markdown, &new.markdown)).await, after.format()))
    }

    /// The page as it was just before `version`, if the actor may see that.
    pub async fn version_before(&self, page: &Seen, version: &Seen) -> Result<Option<Seen>> {
        let row = self
            .door
            .site
            .db()
            .await?
            .version_before(page.page.number.into(), version.page.ordinal)
            .await?;
        Ok(row.map(|row| self.as_it_was(page, row)).transpose()?.flatten())
    }

    /// The versions that agents have made, the newest first, each with its page as it is now.
    pub async fn contributions(&self, since: i64, limit: usize) -> Result<Vec<(Seen, Version)>> {
        let (mut db, mut found) = (self.door.site.db().await?, Vec::new());
        for row in db.versions_by_agents(since, MOST_SCANNED).await? {
            let page = self
                .door
                .site
                .any_page(row.page_number, &mut db)
                .await?
                .and_then(|page| self.door.view().see(&page));
            let page = page.filter(|page| {
                require_history(page).is_ok()
                    && (!page.is_binned() || page.permissions.contains(Permission::DeletePages))
            });
            if let Some(page) = page
                && self.as_it_was(&page, row.clone())?.is_some()
            {
                found.push((page, self.describe(row)));
            }
            if found.len() == limit {
                break;
            }
        }
        Ok(found)
    }

    fn describe(&self, row: VersionRow) -> Version {
        Version {
            id: row.id,
            author: row.author,
            created_at: row.created_at,
            reason: self.door.scrub(&row.reason),
            via: row.via,
            token_name: self.door.scrub(&row.token_name),
            plugin: row.plugin,
            reviewer: self.door.scrub(&row.reviewer),
        }
    }

    /// The page at a version, if the actor could read it then. It takes no right to history, so only
    /// what was said about that version may be shown, and not its text.
    pub(crate) async fn readable_at(
        &self,
        page: &Seen,
        version: &str,
        db: &mut Db,
    ) -> Result<Option<Seen>> {
        if version == page.version_id() {
            return Ok(Some(page.clone()));
        }
        Ok(db
            .version(page.page.number.into(), version)
            .await?
            .map(|row| self.then(page, row, Permission::ReadPages))
            .transpose()?
            .flatten())
    }

    fn as_it_was(&self, now: &Seen, version: VersionRow) -> Result<Option<Seen>> {
        self.then(now, version, Permission::ReadHistory)
    }

    fn then(&self, now: &Seen, version: VersionRow, needed: Permission) -> Result<Option<Seen>> {
        let page = PageRow {
            number: version.page_number,
            id: now.id().to_owned(),
            locale: version.locale.clone(),
            path: version.path.clone(),
            version_id: version.id.clone(),
            // A password that has been removed since can be entered by no one.
            password_hash: (version.protected != 0)
                .then(|| now.page.password_hash.clone().unwrap_or_else(crate::ids::new_token)),
            source_id: now.page.source_id.clone(),
            place: now.page.place.clone(),
            created_at: now.created_at(),
            deleted_at: None,
        };
        let page = Page::new(CurrentPage { page, version }, &self.door.site.shared.secrets)?;
        let then = seen::permissions(&self.door.actor, &page).filter(|then| {
            then.contains(needed) && !seen::is_locked(&self.door.actor, &page, *then)
        });
        // A rule of today narrows the past too, but a right to write there is what opened it.
        let narrowed = |then| then & (now.permissions | Permission::WritePages);
        Ok(then.map(|then| Seen {
            page: Arc::new(page),
            permissions: narrowed(then),
            is_locked: false,
        }))
    }
}

fn require_history(page: &Seen) -> Result<()> {
    page.require_unlocked()?;
    match page.permissions.contains(Permission::ReadHistory) {
        true => Ok(()),
        false => Code::Forbidden.refuse("You may read this page, but not its history."),
    }
}
