//! A change that is not live. Suggestions and a release's items are both this.

use std::collections::HashSet;
use std::sync::Arc;

use wikicell_markdown::{
    Clash, DiffLine, Merged, ending_of, guarded_blocks, join_front_matter, merge,
    split_front_matter, word_diff,
};
use wikicell_store::{Db, ProposalRow};

use crate::access::Target;
use crate::ids::new_id;
use crate::text::{stored_file, utf8};
use crate::write::{Revision, Writer, title_after, too_large};
use crate::{Change, Code, Door, MAX_PAGE_BYTES, PageFile, Permission, Result, Seen, time};

pub(super) const OPEN: &str = "open";
pub(super) const ACCEPTED: &str = "accepted";
pub(super) const DECLINED: &str = "declined";

pub struct Proposal {
    pub id: String,
    /// As it is now or, for a new one, as it would be.
    pub page: Seen,
    pub is_new_page: bool,
    pub author: String,
    pub reason: String,
    pub via: String,
    pub token_name: String,
    /// `open`, `accepted` or `declined`.
    pub standing: String,
    pub updated_at: i64,
    pub(super) row: Arc<ProposalRow>,
}

pub struct Proposed {
    /// `None` when the page is like that already, and nothing was filed.
    pub proposal: Option<Proposal>,
    pub page: Seen,
    pub broken_links: Vec<String>,
}

/// A proposal against the page as it is now, for a person.
pub struct ProposalView {
    /// The page as it would be, and its Markdown. Where they clash, both sides are between markers.
    pub after: Seen,
    pub content: String,
    pub hunks: Vec<Vec<DiffLine>>,
    pub is_clean: bool,
}

impl Proposal {
    /// Changes when its text does, or its page's.
    pub fn version(&self) -> String {
        format!(
            "{}{}",
            self.row.version,
            if self.is_new_page { "" } else { self.page.version_id() }
        )
    }

    /// Once several people have had a hand in it, it is no one's alone.
    pub fn is_only_by(&self, door: &Door) -> bool {
        self.author == door.actor.name
    }

    pub fn release(&self) -> Option<&str> {
        self.row.release_id.as_deref()
    }

    /// With the page's current file, which is empty for a new one.
    pub(super) async fn merged(&self, clash: Clash<'_>, db: &mut Db) -> Result<(String, Merged)> {
        let proposed = utf8(self.row.file.clone())?;
        let Some(base) = &self.row.base_version else {
            return Ok((String::new(), Merged { text: proposed, is_clean: true }));
        };
        let (base, current) =
            (stored_file(db, base).await?, stored_file(db, self.page.version_id()).await?);
        let mut merged = merge_files(&base, &current, &proposed, clash);
        // A person may have locked the lines since, without changing them.
        let blocks = |file| guarded_blocks(split_front_matter(file).1);
        merged.is_clean &= self.via != "mcp" || blocks(&current) == blocks(&merged.text);
        Ok((current, merged))
    }

    /// The version that `text` makes. Its author is the proposer, and a draft stays one.
    pub(super) fn revision(&self, door: &Door, current: &str, text: &str) -> Result<Revision> {
        if text.len() > MAX_PAGE_BYTES {
            return Err(too_large());
        }
        let (secrets, page) = (&door.site.shared.secrets, self.page.page.clone());
        let mut file = PageFile::parse(text, page.markup(), secrets);
        if page.is_draft && self.via == "mcp" {
            file = file.into_draft(secrets);
        }
        let revision = match self.is_new_page {
            true => Revision::new(
                page.locale.clone(),
                page.path.clone(),
                page.title.clone(),
                file,
                time::now(),
            ),
            false => Revision {
                title: title_after(&page, &secrets.scrub(split_front_matter(current).1), &file),
                ..Revision::of(page, file)
            },
        };
        Ok(Revision { proposal: Some(self.row.clone()), ..revision })
    }
}

/// `clash` settles only the text. Fields that clash stay the page's, since a tag may be hiding it.
fn merge_files(base: &str, current: &str, proposed: &str, clash: Clash) -> Merged {
    if base == current {
        return Merged { text: proposed.to_owned(), is_clean: true };
    }
    let [base, ours, theirs] = [base, current, proposed].map(split_front_matter);
    let (fields, text) =
        (merge(base.0, ours.0, theirs.0, Clash::Ours), merge(base.1, ours.1, theirs.1, clash));
    let repeated_keys = |fields: &str| {
        let keys = Vec::from_iter(
            fields
                .lines()
                .filter(|line| line.starts_with(char::is_alphabetic))
                .map(|line| line.split([':', '=', ' ']).next()),
        );
        keys.len() - HashSet::<_>::from_iter(&keys).len()
    };
    let agree = fields.is_clean
        && repeated_keys(&fields.text) <= repeated_keys(ours.0).max(repeated_keys(theirs.0));
    let front_matter = if agree { &fields.text } else { ours.0 };
    Merged {
        text: join_front_matter(front_matter, &text.text, ending_of(current)),
        is_clean: agree && text.is_clean,
    }
}

pub(super) const MARKED: Clash = Clash::Mark("page", "proposal");

pub(super) fn has_markers(text: &str) -> bool {
    text.split(['\r', '\n']).any(|line| matches!(line, "<<<<<<< page" | ">>>>>>> proposal"))
}

impl Door {
    /// `None` unless the actor may read its page, before and after. A new page is like a draft.
    pub(super) async fn see_proposal(
        &self,
        row: ProposalRow,
        db: &mut Db,
    ) -> Result<Option<Proposal>> {
        // Only its fields decide who sees it.
        let text = utf8(row.file.clone())?;
        let file = PageFile::parse(
            split_front_matter(&text).0,
            crate::Markup::Markdown,
            &self.site.shared.secrets,
        );
        let page = match row.page_number {
            Some(number) => {
                let Some(page) = self.site.any_page(number, db).await? else { return Ok(None) };
                // Its text may be meant for the fewer readers that its tags or state leave.
                let proposed = Revision::of(page.clone(), file).imagined(self, 0)?;
                let is_own = self.account_id() == Some(&row.account_id);
                (is_own || self.view().see(&proposed.into()).is_some()).then_some(page)
            }
            None => {
                let title = file.title().unwrap_or_default().to_owned();
                let revision = Revision::new(
                    row.locale.clone(),
                    row.path.clone(),
                    title,
                    file,
                    row.updated_at,
                );
                Some(revision.imagined(self, u32::MAX)?.into())
            }
        };
        let is_readable = |page: &Seen| {
            !page.is_locked()
                && (row.page_number.is_some()
                    || !page
                        .permissions
                        .is_disjoint(Permission::WritePages | Permission::ReviewPages))
        };
        let Some(page) = page.and_then(|page| self.view().see(&page)).filter(is_readable) else {
            return Ok(None);
        };
        if let Some(base) = &row.base_version
            && (crate::Reader { door: self }).readable_at(&page, base, db).await?.is_none()
        {
            return Ok(None);
        }
        Ok(Some(Proposal {
            id: row.id.clone(),
            page,
            is_new_page: row.page_number.is_none(),
            author: row.author.clone(),
            reason: self.scrub(&row.reason),
            via: row.via.clone(),
            token_name: self.scrub(&row.token_name),
            standing: row.standing.clone(),
            updated_at: row.updated_at,
            row: row.into(),
        }))
    }

    pub async fn view_proposal(&self, proposal: &Proposal) -> Result<ProposalView> {
        crate::Reader { door: self }.require_person()?;
        if !self.may(Permission::ReadSource, &proposal.page) {
            return Code::Forbidden.refuse("You may not read this page's source.");
        }
        let (current, Merged { text, is_clean }) =
            proposal.merged(MARKED, &mut self.site.db().await?).await?;
        let after = Seen::new(
            &self.actor,
            proposal.revision(self, &current, &text)?.imagined(self, u32::MAX)?.into(),
            proposal.page.permissions | Permission::WritePages,
        );
        let content = split_front_matter(&text).1.to_owned();
        let (hunks, content) =
            crate::blocking(move || (word_diff(split_front_matter(&current).1, &content), content))
                .await;
        Ok(ProposalView { after, content, hunks, is_clean })
    }

    pub(super) fn require_review(&self, proposal: &Proposal) -> Result<()> {
        let target = proposal.page.page.target();
        self.require_right(
            Permission::ReviewPages,
            if proposal.is_new_page { Target { tags: &[], ..target } } else { target },
        )
    }
}

impl Writer<'_> {
    /// Applies `change` on top of `earlier`, or else of the page. `None` when it changes nothing.
    pub(super) async fn build_on(
        &mut self,
        earlier: Option<&Proposal>,
        page: &Seen,
        change: &Change,
    ) -> Result<Option<Revision>> {
        let (door, live) = (self.door, stored_file(&mut self.tx, page.version_id()).await?);
        let before = match earlier {
            Some(earlier) => earlier.merged(MARKED, &mut self.tx).await?.1,
            None => Merged { text: live.clone(), is_clean: true },
        };
        if !before.is_clean && door.actor.is_agent() {
            return Code::Stale.refuse("What was proposed for this page before now conflicts with it. A person has to settle that first.");
        }
        let (mut start, mut change) = (before.text.clone(), change.clone());
        // An agent's replacement is of the page as it read it, which lacks what was proposed.
        if let Some(earlier) = earlier.filter(|_| change.content.is_some() && door.actor.is_agent())
        {
            let replacement = Change {
                content: change.content.take(),
                section: change.section.take(),
                append: change.append.take(),
                edits: std::mem::take(&mut change.edits),
                rewrite: change.rewrite,
                ..Change::default()
            };
            if let Some(file) = replacement.apply(&live, Some(&page.page), door)? {
                let merged = merge_files(&live, &start, &file.text(), Clash::Theirs);
                if !merged.is_clean && !earlier.is_only_by(door) {
                    return Code::Stale.refuse("Someone else has proposed a change of the same lines here. Leave those lines alone, or ask a person.");
                }
                start = merged.text;
            }
        }
        // The fields are held against the proposed ones, which the page does not have yet.

        let proposed =
            Revision::of(page.page.clone(), self.parse(&start, page.markup())).imagined(door, 0)?;
        let is_changed = start != before.text || !before.is_clean;
        let file = change
            .apply(&start, Some(&proposed), door)?
            .or_else(|| is_changed.then(|| self.parse(&start, page.markup())));
        if !before.is_clean && file.as_ref().is_some_and(|file| has_markers(&file.text())) {
            return Code::Stale.refuse("Settle the conflict, and remove its markers.");
        }
        Ok(file.map(|file| Revision::of(page.page.clone(), file)))
    }

    /// Files `revision` as the actor's, in place of `earlier`. The caller commits.
    pub(super) async fn propose(
        &mut self,
        revision: Revision,
        earlier: Option<&Proposal>,
        release: Option<&str>,
        reason: String,
    ) -> Result<Proposed> {
        let door = self.door;
        let old_links = match &revision.previous {
            Some(page) => self
                .tx
                .links_from(&[page.number.into()])
                .await?
                .into_iter()
                .map(crate::read::link_of)
                .collect(),
            None => HashSet::new(),
        };
        let links = self.checked_links(&revision, &old_links).await?;
        door.take_write()?;
        let mut row = ProposalRow {
            id: earlier.map_or_else(new_id, |earlier| earlier.id.clone()),
            release_id: release.map(str::to_owned),
            page_number: revision.previous.as_ref().map(|page| page.number.into()),
            base_version: revision.previous.as_ref().map(|page| page.version_id.clone()),
            locale: revision.locale.clone(),
            path: revision.path.clone(),
            standing: OPEN.to_owned(),
            account_id: door.require_account()?.to_owned(),
            author: door.actor.name.clone(),
            reason,
            via: door.actor.via.to_owned(),
            token_name: door.token_name().unwrap_or_default().to_owned(),
            plugin: door.plugin.as_deref().unwrap_or_default().to_owned(),
            version: new_id(),
            updated_at: time::now(),
            file: revision.file.text().into(),
        };
        if let Some(ProposalRow { author, reason, via, token_name, plugin, .. }) =
            earlier.map(|earlier| &*earlier.row)
        {
            row.author =
                if author.split(", ").any(|name| name == row.author) || *author == row.author {
                    author.clone()
                } else {
                    format!("{author}, {}", row.author)
                };
            if !reason.contains(&row.reason) && reason.len() < 1000 {
                row.reason = format!("{reason}; {}", row.reason);
            }
            // What an agent has had a hand in keeps its mark.
            if via == "mcp" && row.via != "mcp" {
                (row.via, row.token_name, row.plugin) =
                    (via.clone(), token_name.clone(), plugin.clone());
            }
        }
        self.tx.put_proposals(std::slice::from_ref(&row)).await?;
        let audit = self.audit_row(
            "proposal.put",
            &crate::path::join(&row.locale, &row.path),
            serde_json::json!({"id": row.id, "release": release, "reason": row.reason}),
        );
        self.tx.audit(&[audit]).await?;
        let proposal = door
            .see_proposal(row, &mut self.tx)
            .await?
            .ok_or_else(|| Code::Forbidden.because("That page would be hidden from you."))?;
        Ok(Proposed {
            broken_links: door.broken_links(&links, &proposal.page.page),
            page: proposal.page.clone(),
            proposal: Some(proposal),
        })
    }
}
