//! Proposals from those who may read a page's source, for those who may review it.

use serde_json::json;
use wikicell_markdown::Clash;
use wikicell_store::{Db, EventRow, ProposalRow};

use super::proposal::{ACCEPTED, DECLINED, OPEN, has_markers};
use super::{Proposal, Proposed, plain};
use crate::write::{Writer, checked_reason};
use crate::{Change, Code, Door, Locator, Permission, Result, Scope, Seen};

const MOST_OPEN: usize = 200;

impl Door {
    /// It builds on the actor's open suggestion for the page, if they have one.
    pub async fn suggest_edit(
        &self,
        locator: &Locator<'_>,
        base: &str,
        change: &Change,
        reason: &str,
    ) -> Result<Proposed> {
        self.require(Scope::ApprovalsWrite)?;
        let (account, mut writer) = (self.require_account()?, Writer::begin(self).await?);
        let (page, reason) = (
            writer.open_for_change(locator, Permission::ReadSource, base, change)?,
            checked_reason(reason)?,
        );
        let earlier = self.own_suggestion(&page, &mut writer.tx).await?;
        if earlier.is_none() && writer.tx.suggestions(account).await?.len() >= MOST_OPEN {
            return Code::TooLarge.refuse(format!(
                "{MOST_OPEN} of your suggestions are waiting. Wait until some are reviewed."
            ));
        }
        let Some(revision) = writer.build_on(earlier.as_ref(), &page, change).await? else {
            return Ok(Proposed { proposal: None, page, broken_links: Vec::new() });
        };
        let proposed = writer.propose(revision, earlier.as_ref(), None, reason).await?;
        let news = proposed.proposal.iter().filter(|_| earlier.is_none());
        let events = news.map(|proposal| EventRow {
            subject: proposal.id.clone(),
            ..self.event("proposal.create", Some(&page), &proposal.row.reason)
        });
        writer.tx.add_events(events.collect()).await?;
        writer.commit().await.map(|()| proposed)
    }

    pub async fn open_suggestion(&self, page: &Seen) -> Result<Option<Proposal>> {
        self.own_suggestion(page, &mut self.site.db().await?).await
    }

    /// The open ones that the actor has made or may review, the oldest first.
    pub async fn suggestions(&self) -> Result<Vec<Proposal>> {
        self.require(Scope::ApprovalsRead)?;
        let (mut db, mut found) = (self.site.db().await?, Vec::new());
        for row in db.suggestions("").await? {
            found.extend(
                self.see_proposal(row, &mut db)
                    .await?
                    .filter(|proposal| self.is_concerned(proposal)),
            );
        }
        Ok(found)
    }

    pub async fn suggestion(&self, id: &str) -> Result<Proposal> {
        self.require(Scope::ApprovalsRead)?;
        self.find_suggestion(id, &mut self.site.db().await?).await
    }

    /// `version` is the proposal's as the reviewer saw it, and `content` their own text for the page.
    pub async fn accept(&self, id: &str, version: &str, content: Option<&str>) -> Result<Seen> {
        let mut writer = Writer::begin(self).await?;
        let proposal = writer.undecided(id).await?;
        self.require_review(&proposal)?;
        if proposal.version() != version {
            return Code::Stale.refuse(
                "The suggestion or its page has changed since you opened it. Look at it again.",
            );
        }
        let (current, merged) = proposal.merged(Clash::Theirs, &mut writer.tx).await?;
        if content.map_or(!merged.is_clean, has_markers) {
            return Code::Stale.refuse("It conflicts with the page as it is now. Edit it, leaving no conflict markers, and accept that.");
        }
        let change = Change { content: content.map(str::to_owned), ..Change::default() };
        let edited = change.apply(&merged.text, None, self)?.map(|file| file.text());
        let revision = proposal.revision(self, &current, &edited.unwrap_or(merged.text))?;
        if revision.file.fields.tags != proposal.page.page.real_tags {
            self.require_right(Permission::WriteTags, proposal.page.page.target())?;
        }
        if revision.file.text() != current {
            writer.put_one(revision, "").await?;
        }
        writer.decide(&proposal, ACCEPTED, "").await?;
        Ok(proposal.page)
    }

    /// A reviewer declines it, or its author takes it back.
    pub async fn decline(&self, id: &str, note: &str) -> Result<()> {
        let mut writer = Writer::begin(self).await?;
        let proposal = writer.undecided(id).await?;
        writer.decide(&proposal, DECLINED, &format!("{:.500}", plain(note))).await
    }

    fn is_concerned(&self, proposal: &Proposal) -> bool {
        !proposal.page.is_binned()
            && (self.account_id() == Some(&proposal.row.account_id)
                || self.require_review(proposal).is_ok())
    }

    async fn own_suggestion(&self, page: &Seen, db: &mut Db) -> Result<Option<Proposal>> {
        let own = db.suggestions(self.require_account()?).await?;
        match own.into_iter().rfind(|row| row.page_number == Some(page.page.number.into())) {
            Some(row) => self.see_proposal(row, db).await,
            None => Ok(None),
        }
    }

    async fn find_suggestion(&self, id: &str, db: &mut Db) -> Result<Proposal> {
        if let Some(row) = db.proposal(&plain(id)).await?.filter(|row| row.release_id.is_none())
            && let Some(proposal) =
                self.see_proposal(row, db).await?.filter(|proposal| self.is_concerned(proposal))
        {
            return Ok(proposal);
        }
        Code::NotFound.refuse("There is no such suggestion.")
    }
}

impl Writer<'_> {
    /// Only people decide.
    async fn undecided(&mut self, id: &str) -> Result<Proposal> {
        crate::Reader { door: self.door }.require_person()?;
        self.door.require_account()?;
        match self.door.find_suggestion(id, &mut self.tx).await? {
            proposal if proposal.standing == OPEN => Ok(proposal),
            proposal => Code::Stale.refuse(format!("It has been {} already.", proposal.standing)),
        }
    }

    async fn decide(mut self, proposal: &Proposal, standing: &str, note: &str) -> Result<()> {
        let (row, kind) = (&*proposal.row, format!("proposal.{standing}"));
        self.tx
            .put_proposals(&[ProposalRow { standing: standing.to_owned(), ..row.clone() }])
            .await?;
        let event = EventRow {
            subject: row.id.clone(),
            recipient: Some(row.account_id.clone()),
            ..self.door.event(&kind, Some(&proposal.page), note)
        };
        self.tx.add_events(vec![event]).await?;
        let audit = self.audit_row(
            &kind,
            &proposal.page.page.address(),
            json!({"id": row.id, "proposedBy": row.author, "note": note}),
        );
        self.tx.audit(&[audit]).await?;
        self.commit().await
    }
}
