//! Gathering proposals into a release, and what people decide about it before it goes out.

use serde_json::json;
use wikicell_store::{Db, EventRow, ReleaseRow};

use super::{Proposal, Proposed, plain};
use crate::admin::checked_name;
use crate::ids::new_id;
use crate::write::{Writer, checked_reason};
use crate::{
    Change, Code, Door, Listing, Locator, Permission, Reader, Result, Scope, Window, time,
};

const MOST_ITEMS: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq, strum::Display, strum::EnumString)]
#[strum(serialize_all = "lowercase")]
pub enum ReleaseStanding {
    Open,
    Scheduled,
    Published,
}

pub struct Release {
    pub id: String,
    pub name: String,
    pub owner: String,
    pub standing: ReleaseStanding,
    /// Changes with its items.
    pub version: String,
    pub approved_by: Option<String>,
    /// When it is to go out, or went out.
    pub publish_at: Option<i64>,
    /// What stopped it when it was due, for its owner and for whoever scheduled it.
    pub problem: Option<String>,
    pub created_at: i64,
}

impl Door {
    /// The newest first.
    pub async fn releases(&self, window: Window) -> Result<Listing<Release>> {
        self.require_releases(Scope::ReleasesRead)?;
        Ok(window.of(self.site.db().await?.releases().await?).map(|row| self.describe_release(row)))
    }

    /// With the items that the actor may read.
    pub async fn release(&self, id: &str) -> Result<(Release, Vec<Proposal>)> {
        self.require_releases(Scope::ReleasesRead)?;
        let db = &mut self.site.db().await?;
        let row = release_row(id, db).await?;
        Ok((self.describe_release(row.clone()), self.items(&row, db).await?.0))
    }

    pub async fn create_release(&self, name: &str) -> Result<Release> {
        let account_id = self.require_releases(Scope::ReleasesWrite)?.to_owned();
        let row = ReleaseRow {
            id: new_id(),
            name: checked_name("release", name)?,
            account_id,
            standing: ReleaseStanding::Open.to_string(),
            version: new_id(),
            approved_by: None,
            publish_at: None,
            publisher_id: None,
            publisher_token: None,
            problem: None,
            created_at: time::now(),
        };
        let writer = Writer::begin(self).await?;
        self.take_write()?;
        writer.save_release(row, "release.create").await
    }

    /// It builds on the release's item for the page, if it has one.
    pub async fn add_to_release(
        &self,
        id: &str,
        locator: &Locator<'_>,
        base: &str,
        change: &Change,
        reason: &str,
    ) -> Result<(Release, Proposed)> {
        self.require_releases(Scope::ReleasesWrite)?;
        let mut writer = Writer::begin(self).await?;
        let release = writer.open_release(id).await?;
        let (page, reason) = (
            writer.open_for_change(locator, Permission::WritePages, base, change)?,
            checked_reason(reason)?,
        );
        let earlier =
            writer.item(&release, |row| row.page_number == Some(page.page.number.into())).await?;
        let Some(revision) = writer.build_on(earlier.as_ref(), &page, change).await? else {
            return Ok((
                self.describe_release(release),
                Proposed { proposal: None, page, broken_links: Vec::new() },
            ));
        };
        self.require_tags(page.page.target(), &revision.file)?;
        let proposed =
            writer.propose(revision, earlier.as_ref(), Some(&release.id), reason).await?;
        if earlier.is_none() {
            writer.announce(&release, &proposed).await?;
        }
        Ok((writer.save_changed_release(release).await?, proposed))
    }

    /// It takes the place of a new page that the release has at that path.
    pub async fn create_in_release(
        &self,
        id: &str,
        path: &str,
        locale: Option<&str>,
        change: &Change,
        reason: &str,
    ) -> Result<(Release, Proposed)> {
        self.require_releases(Scope::ReleasesWrite)?;
        let (revision, reason) = (self.new_page(path, locale, change)?, checked_reason(reason)?);
        let mut writer = Writer::begin(self).await?;
        let release = writer.open_release(id).await?;
        self.require_free(&revision.locale, &revision.path)?;
        let earlier = writer
            .item(&release, |row| {
                row.page_number.is_none()
                    && (&row.locale, &row.path) == (&revision.locale, &revision.path)
            })
            .await?;
        if earlier
            .as_ref()
            .is_some_and(|earlier| self.account_id() != Some(&earlier.row.account_id))
        {
            return Code::Exists.refuse("Someone else has put a new page at that path in this release. Choose another path.");
        }
        let proposed =
            writer.propose(revision, earlier.as_ref(), Some(&release.id), reason).await?;
        if earlier.is_none() {
            writer.announce(&release, &proposed).await?;
        }
        Ok((writer.save_changed_release(release).await?, proposed))
    }

    /// For the item's author, or someone who may review it.
    pub async fn remove_from_release(&self, id: &str, item: &str) -> Result<Release> {
        let mut writer = self.deciding().await?;
        let release = writer.open_release(id).await?;
        let Some(item) =
            self.items(&release, &mut writer.tx).await?.0.into_iter().find(|each| each.id == item)
        else {
            return Code::NotFound.refuse("The release has no such item.");
        };
        if !item.is_only_by(self) {
            self.require_review(&item)?;
        }
        writer.tx.remove_proposal(&item.id).await?;
        writer.save_changed_release(release).await
    }

    pub async fn approve_release(&self, id: &str, version: &str) -> Result<Release> {
        let mut writer = self.deciding().await?;
        let release = writer.open_release(id).await?;
        writer.reviewable_items(&release, version).await?;
        writer
            .save_release(
                ReleaseRow { approved_by: Some(self.actor.name.clone()), ..release },
                "release.approve",
            )
            .await
    }

    /// It goes out as the actor, if all is well then. `None` opens it again.
    pub async fn schedule_release(
        &self,
        id: &str,
        version: &str,
        at: Option<i64>,
    ) -> Result<Release> {
        let mut writer = self.deciding().await?;
        let release = release_row(id, &mut writer.tx).await?;
        if release.standing == ReleaseStanding::Published.to_string() {
            return Code::Invalid.refuse("The release has been published.");
        }
        let items = writer.reviewable_items(&release, version).await?;
        if let Some(at) = at {
            items.iter().try_for_each(|item| {
                self.require_right(Permission::WritePages, item.page.page.target())
            })?;
            if at < time::now() - time::MINUTE {
                return Code::Invalid.refuse("That time has passed.");
            }
        }
        let standing =
            if at.is_some() { ReleaseStanding::Scheduled } else { ReleaseStanding::Open }
                .to_string();
        let release = ReleaseRow {
            standing,
            publish_at: at,
            publisher_id: self.actor.account_id.clone(),
            problem: None,
            ..release
        };
        writer.save_release(release, "release.schedule").await
    }

    /// For an administrator, or for its owner while all its items are their own.
    pub async fn discard_release(&self, id: &str) -> Result<()> {
        let mut writer = self.deciding().await?;
        let release = writer.open_release(id).await?;
        let items = writer.tx.release_items(&release.id).await?;
        let is_own = self.account_id() == Some(&release.account_id)
            && items.iter().all(|item| item.author == self.actor.name);
        if !self.is_administrator() && !is_own {
            return Code::Forbidden
                .refuse("It holds other people's work, so only an administrator can discard it.");
        }
        writer.tx.remove_release(&release.id).await?;
        let audit = writer.audit_row("release.discard", &release.name, json!({ "id": release.id }));
        writer.tx.audit(&[audit]).await?;
        writer.commit().await
    }

    /// The items that the actor may read, and whether those are all.
    pub(super) async fn items(
        &self,
        release: &ReleaseRow,
        db: &mut Db,
    ) -> Result<(Vec<Proposal>, bool)> {
        let (rows, mut items) = (db.release_items(&release.id).await?, Vec::new());
        let count = rows.len();
        for row in rows {
            items.extend(self.see_proposal(row, db).await?);
        }
        let is_whole = items.len() == count;
        Ok((items, is_whole))
    }

    pub(super) fn require_releases(&self, scope: Scope) -> Result<&str> {
        self.require(scope).and_then(|()| self.require_account())
    }

    pub(super) fn describe_release(&self, row: ReleaseRow) -> Release {
        let is_theirs =
            [Some(&*row.account_id), row.publisher_id.as_deref()].contains(&self.account_id());
        Release {
            name: self.scrub(&row.name),
            owner: self
                .access
                .accounts
                .get(&row.account_id)
                .map(|(account, _)| account.name.clone())
                .unwrap_or_default(),
            standing: row.standing.parse().unwrap_or(ReleaseStanding::Open),
            problem: row.problem.filter(|_| is_theirs),
            id: row.id,
            version: row.version,
            approved_by: row.approved_by,
            publish_at: row.publish_at,
            created_at: row.created_at,
        }
    }

    async fn deciding(&self) -> Result<Writer<'_>> {
        Reader { door: self }.require_person()?;
        self.require_releases(Scope::ReleasesWrite)?;
        Writer::begin(self).await
    }
}

pub(super) async fn release_row(id: &str, db: &mut Db) -> Result<ReleaseRow> {
    db.release(&plain(id)).await?.map_or_else(
        || Code::NotFound.refuse("No such release. List the releases to find its id."),
        Ok,
    )
}

impl Writer<'_> {
    /// Under the write lock, so one that is being scheduled is either still open or already not.
    pub(super) async fn open_release(&mut self, id: &str) -> Result<ReleaseRow> {
        match release_row(id, &mut self.tx).await? {
            release if release.standing == ReleaseStanding::Open.to_string() => Ok(release),
            release => Code::Locked.refuse(format!(
                "The release is {}, and no longer open. Create another, or ask a person.",
                release.standing
            )),
        }
    }

    /// All its items, if it is at `version` and the actor may review each.
    pub(super) async fn reviewable_items(
        &mut self,
        release: &ReleaseRow,
        version: &str,
    ) -> Result<Vec<Proposal>> {
        if release.version != version.trim() {
            return Code::Stale
                .refuse("The release has changed since that version. Look at it again.");
        }
        match self.door.items(release, &mut self.tx).await? {
            (_, false) => Code::Forbidden.refuse(
                "The release holds pages that are beyond your rights or your token's folders.",
            ),
            (items, true) if items.is_empty() => Code::Invalid.refuse("The release is empty."),
            (items, true) => {
                items.iter().try_for_each(|item| self.door.require_review(item)).map(|()| items)
            }
        }
    }

    pub(super) async fn save_release(
        mut self,
        release: ReleaseRow,
        action: &str,
    ) -> Result<Release> {
        let door = self.door;
        self.tx.put_release(release.clone()).await?;
        let audit = self.audit_row(
            action,
            &release.name,
            json!({"id": release.id, "at": release.publish_at.map(time::format)}),
        );
        self.tx.audit(&[audit]).await?;
        self.commit().await.map(|()| door.describe_release(release))
    }

    /// The event names the item, since a new page has no version yet to judge readers by.
    async fn announce(&mut self, release: &ReleaseRow, proposed: &Proposed) -> Result<()> {
        let event = |item: &Proposal| EventRow {
            subject: format!("{}#{}", release.id, item.id),
            ..self.door.event("release.item", None, &release.name)
        };
        let events = proposed.proposal.iter().map(event).collect();
        Ok(self.tx.add_events(events).await?)
    }

    async fn save_changed_release(self, release: ReleaseRow) -> Result<Release> {
        self.save_release(
            ReleaseRow { version: new_id(), approved_by: None, problem: None, ..release },
            "release.change",
        )
        .await
    }

    async fn item(
        &mut self,
        release: &ReleaseRow,
        is_wanted: impl Fn(&wikicell_store::ProposalRow) -> bool,
    ) -> Result<Option<Proposal>> {
        let rows = self.tx.release_items(&release.id).await?;
        let is_full = rows.len() >= MOST_ITEMS;
        match rows.into_iter().find(is_wanted) {
            Some(row) => {
                Ok(Some(self.door.see_proposal(row, &mut self.tx).await?.ok_or_else(|| {
                    Code::Exists.because("The release has an item there that you cannot build on.")
                })?))
            }
            None if is_full => {
                Code::TooLarge.refuse(format!("A release holds at most {MOST_ITEMS} pages."))
            }
            None => Ok(None),
        }
    }
}
