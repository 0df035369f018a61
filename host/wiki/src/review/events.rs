//! What has happened. Whether someone is told is decided when they ask, by their rights then.

use wikicell_store::{Db, EventRow};

use crate::{Door, Permission, Reader, Result, Seen, time};

pub struct Event {
    pub ordinal: i64,
    pub at: i64,
    /// Such as `page.update` or `comment.create`.
    pub kind: String,
    pub actor: String,
    pub via: String,
    /// As it is now, and as it was then.
    pub page: Option<(Seen, Seen)>,
    /// The id of the proposal or release that it is about.
    pub subject: String,
    pub summary: String,
}

impl Event {
    /// What the actor did, to go before the page's title.
    pub fn verb(&self) -> &'static str {
        match &*self.kind {
            "page.create" => "created",
            "page.move" => "moved",
            "page.delete" => "deleted",
            "page.restore" => "restored",
            "comment.create" => "commented on",
            "proposal.create" => "suggested a change to",
            "proposal.accepted" => "accepted your suggestion for",
            "proposal.declined" => "declined your suggestion for",
            "release.item" => "proposed, for a release,",
            "release.stopped" => "had scheduled a release, which was stopped",
            _ => "edited",
        }
    }

    /// From the site's root.
    pub fn href(&self) -> String {
        let page = self.page.as_ref().map(|(now, _)| now);
        match (self.kind.split('.').next(), page) {
            (Some("release"), _) | (_, None) => format!("/_releases/{}", self.subject),
            (_, Some(page)) if page.is_binned() => "/_bin".to_owned(),
            (Some("proposal"), _) => format!("/_review/{}", self.subject),
            (kind, Some(page)) => format!(
                "/{}/{}{}",
                page.locale(),
                crate::path::encode(page.path()),
                if kind == Some("comment") { "#Discussion" } else { "" }
            ),
        }
    }

    pub(super) fn is_for_reviewers(kind: &str) -> bool {
        matches!(kind, "proposal.create" | "release.item")
    }
}

impl Door {
    pub(super) fn event(&self, kind: &str, page: Option<&Seen>, summary: &str) -> EventRow {
        EventRow {
            at: time::now(),
            kind: kind.to_owned(),
            page_number: page.map(|page| page.page.number.into()),
            version_id: page.map(|page| page.version_id().to_owned()),
            actor: self.actor.name.clone(),
            via: self.actor.via.to_owned(),
            summary: summary.to_owned(),
            ..EventRow::default()
        }
    }

    /// `None` unless the actor may know of it, by the page as it is now and as it was.
    pub(super) async fn see_event(&self, row: EventRow, db: &mut Db) -> Result<Option<Event>> {
        if row.recipient.is_some() && row.recipient.as_deref() != self.account_id() {
            return Ok(None);
        }
        let (mut page, mut summary) = (None, self.scrub(&row.summary));
        if let Some((number, version)) = row.page_number.zip(row.version_id) {
            let needed = match &*row.kind {
                "comment.create" if !self.settings().comments => return Ok(None),
                "comment.create" => Permission::ReadComments,
                kind if Event::is_for_reviewers(kind) => Permission::ReviewPages,
                _ => Permission::ReadPages,
            };
            let now = self.site.any_page(number, db).await?.and_then(|page| self.view().see(&page));
            let Some(now) = now.filter(|now| !now.is_locked() && now.permissions.contains(needed))
            else {
                return Ok(None);
            };
            let Some(then) = Reader { door: self }
                .readable_at(&now, &version, db)
                .await?
                .filter(|then| then.permissions.contains(needed))
            else {
                return Ok(None);
            };
            if row.kind == "proposal.create" && now.is_binned() {
                return Ok(None);
            }
            if row.kind.starts_with("page.") && !then.permissions.contains(Permission::ReadHistory)
            {
                summary.clear();
            }
            page = Some((now, then));
        }
        if let Some((_, item)) = row.subject.split_once('#') {
            let Some(item) = db.proposal(item).await? else { return Ok(None) };
            let item =
                self.see_proposal(item, db).await?.filter(|item| self.require_review(item).is_ok());
            let Some(item) = item else { return Ok(None) };
            page = Some((item.page.clone(), item.page));
        }
        let is_unnamed = row.kind.starts_with("page.") && !self.settings().last_editor;
        let actor = if is_unnamed { "Someone".to_owned() } else { row.actor };
        Ok(Some(Event {
            ordinal: row.ordinal,
            at: row.at,
            kind: row.kind,
            actor,
            via: row.via,
            page,
            subject: row.subject,
            summary,
        }))
    }
}
