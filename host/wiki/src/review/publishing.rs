//! A release goes live in one transaction, or not at all.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::sync::Arc;

use serde::Serialize;
use wikicell_markdown::{Clash, Link, split_front_matter, undescribed_images};
use wikicell_store::{Db, EventRow, ProposalRow, ReleaseRow};

use super::proposal::ACCEPTED;
use super::releases::release_row;
use super::{Proposal, Release, ReleaseStanding};
use crate::access::Actor;
use crate::read::Resolved;
use crate::site::Site;
use crate::write::{Cause, Revision, Writer, checked_reason};
use crate::{Code, Door, Entrance, Error, PageFile, Permission, Result, Scope, time};

const MOST_AN_HOUR: usize = 5;
const MOST_PROBLEMS: usize = 50;

#[derive(Serialize)]
pub struct Problem {
    /// Its locale and path.
    pub page: String,
    pub problem: String,
}

impl Door {
    /// What would stop these items now.
    pub async fn check_release(&self, items: &[Proposal]) -> Result<Vec<Problem>> {
        Ok(self.prepare(items, &mut self.site.db().await?).await?.1)
    }

    pub async fn publish_release(
        &self,
        id: &str,
        version: &str,
        reason: Option<&str>,
    ) -> Result<Release> {
        self.require_releases(if self.actor.is_agent() {
            Scope::McpPublish
        } else {
            Scope::ReleasesWrite
        })?;
        let reason =
            reason.filter(|reason| !reason.trim().is_empty()).map(checked_reason).transpose()?;
        let mut writer = Writer::begin(self).await?;
        let release = writer.open_release(id).await?;
        if let Some(token) = &self.actor.token {
            let is_recent = |other: &&ReleaseRow| {
                other.publisher_token.as_ref() == Some(&token.id)
                    && other.publish_at > Some(time::now() - time::HOUR)
            };
            if writer.tx.releases().await?.iter().filter(is_recent).count() >= MOST_AN_HOUR {
                self.audit_rate_limit("releases an hour");
                return Code::Busy.refuse(format!("A token publishes at most {MOST_AN_HOUR} releases an hour. Try later, or ask a person."));
            }
        }
        writer.publish(release, version, reason).await
    }

    async fn prepare(
        &self,
        items: &[Proposal],
        db: &mut Db,
    ) -> Result<(Vec<(Arc<ProposalRow>, Revision)>, Vec<Problem>)> {
        let (mut revisions, mut problems, mut old_files, mut pages) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let (secrets, first_free) =
            (&self.site.shared.secrets, self.site.catalog.read().pages.len() as u32);
        for item in items {
            let mut note = |problem: String| {
                problems.push(Problem { page: item.page.page.address(), problem })
            };
            let (current, merged) = item.merged(Clash::Ours, db).await?;
            match (
                item.page.is_binned(),
                item.is_new_page
                    && self.require_free(item.page.locale(), item.page.path()).is_err(),
                merged.is_clean,
            ) {
                (true, ..) => note("The page has been deleted.".to_owned()),
                (_, true, _) => note("Another page has taken its path.".to_owned()),
                (.., false) => note("It conflicts with a later change of the page.".to_owned()),
                _ if merged.text == current => {}
                _ => {
                    let undescribed = |file: &str| {
                        undescribed_images(
                            &item
                                .page
                                .markup()
                                .to_markdown(&secrets.scrub(split_front_matter(file).1)),
                        )
                    };
                    let revision = item.revision(self, &current, &merged.text)?;
                    let before = LazyCell::new(|| undescribed(&current));
                    for image in
                        undescribed(&merged.text).iter().filter(|image| !before.contains(image))
                    {
                        note(format!("The new image {image:.200} has no description."));
                    }
                    // Someone who only reads cannot see the release's new pages, which links may lead to.
                    let is_told = !item
                        .page
                        .permissions
                        .is_disjoint(Permission::WritePages | Permission::ReviewPages);
                    old_files.push(is_told.then_some(current));
                    pages.push(Arc::new(
                        revision.imagined(self, first_free + revisions.len() as u32)?,
                    ));
                    revisions.push((item.row.clone(), revision));
                }
            }
        }
        let broken = self.supposing(&pages, |view| {
            Vec::from_iter(revisions.iter().zip(&pages).map(|((_, revision), page)| {
                let is_broken =
                    |link: &&Link| matches!(view.resolve_link(link, page).0, Resolved::Missing);
                Vec::from_iter(revision.file.links.iter().filter(is_broken))
            }))
        });
        for ((broken, page), old_file) in broken.into_iter().zip(&pages).zip(old_files) {
            let Some(old_file) = old_file.filter(|_| !broken.is_empty()) else { continue };
            let old_links = HashSet::<Link>::from_iter(
                PageFile::parse(&old_file, page.markup(), secrets).links,
            );
            problems.extend(broken.iter().filter(|link| !old_links.contains(link)).map(|link| {
                Problem {
                    page: page.address(),
                    problem: format!(
                        "The new link to {:.200} leads nowhere.",
                        self.scrub(&link.target)
                    ),
                }
            }));
        }
        problems.truncate(MOST_PROBLEMS);
        Ok((revisions, problems))
    }
}

impl Writer<'_> {
    async fn publish(
        mut self,
        release: ReleaseRow,
        version: &str,
        reason: Option<String>,
    ) -> Result<Release> {
        let (door, items) = (self.door, self.reviewable_items(&release, version).await?);
        items.iter().try_for_each(|item| {
            door.require_right(Permission::WritePages, item.page.page.target())
        })?;
        if door.settings().releases_frozen {
            return Code::Locked
                .refuse("Releases are frozen on this wiki. An administrator can lift that.");
        }
        if door.settings().releases_require_approval && release.approved_by.is_none() {
            return Code::Forbidden.refuse("This wiki asks for a person's approval of each release, and this version has none.");
        }
        let (revisions, problems) = door.prepare(&items, &mut self.tx).await?;
        if !problems.is_empty() {
            let message = "The release fails its checks, so nothing was published. Mend its items, and try again.";
            return Err(Code::ChecksFailed
                .because(message)
                .with("problems", serde_json::to_value(problems)?)
                .into());
        }
        door.take_write()?;
        let mut rows = Vec::from_iter(
            items
                .iter()
                .map(|item| ProposalRow { standing: ACCEPTED.to_owned(), ..(*item.row).clone() }),
        );
        let (changed, revisions): (Vec<_>, Vec<_>) = revisions.into_iter().unzip();
        self.occasion.clone_from(&release.name);
        let written = self.put(revisions, Cause { via: door.actor.via, reason: "" }).await?;
        for (item, written) in changed.iter().zip(written) {
            rows.iter_mut()
                .filter(|row| row.id == item.id)
                .for_each(|row| row.page_number = Some(written.page.number));
        }
        self.tx.put_proposals(&rows).await?;
        let audit = self.audit_row(
            "release.publish",
            &release.name,
            serde_json::json!({"id": release.id, "pages": rows.len(), "reason": reason}),
        );
        self.tx.audit(&[audit]).await?;
        let release = ReleaseRow {
            standing: ReleaseStanding::Published.to_string(),
            publish_at: Some(time::now()),
            publisher_id: door.actor.account_id.clone(),
            publisher_token: door.actor.token.as_ref().map(|token| token.id.clone()),
            problem: None,
            ..release
        };
        self.tx.put_release(release.clone()).await?;
        self.commit().await.map(|()| door.describe_release(release))
    }
}

/// Any node may try. Under the write lock, only the first finds a release still as it was due.
pub(crate) async fn publish_due(site: &Arc<Site>) -> Result<()> {
    let due = site.db().await?.due_releases(time::now()).await?;
    for release in due {
        let entrance = Entrance::new(site.clone(), String::new()).await?;
        let publisher =
            release.publisher_id.as_ref().and_then(|id| Actor::of_account(&entrance.access, id));
        let is_disabled = publisher.is_none();
        let door = entrance.admit(publisher.unwrap_or_else(Actor::operator).into()).await?;
        let Some(writer) = still_due(&door, &release).await? else { continue };
        let attempt = async {
            let writer = writer;
            if is_disabled {
                Code::Forbidden.refuse("The account that scheduled it is disabled.")
            } else {
                writer.publish(release.clone(), &release.version, None).await
            }
        };
        let problem = match attempt.await {
            Err(Error::Refused(refusal)) => refusal.message,
            published => {
                published?;
                continue;
            }
        };
        let Some(mut writer) = still_due(&door, &release).await? else { continue };
        let mut told = vec![Some(release.account_id.clone()), release.publisher_id.clone()];
        told.dedup();
        let event = |recipient| EventRow {
            subject: release.id.clone(),
            recipient,
            ..door.event("release.stopped", None, &format!("{}: {problem}", release.name))
        };
        writer.tx.add_events(told.into_iter().map(event).collect()).await?;
        writer
            .save_release(
                ReleaseRow {
                    standing: ReleaseStanding::Open.to_string(),
                    publish_at: None,
                    problem: Some(problem),
                    ..release
                },
                "release.stopped",
            )
            .await?;
    }
    Ok(())
}

async fn still_due<'d>(door: &'d Door, release: &ReleaseRow) -> Result<Option<Writer<'d>>> {
    let mut writer = Writer::begin(door).await?;
    let is_same = release_row(&release.id, &mut writer.tx).await.is_ok_and(|now| now == *release);
    Ok(is_same.then_some(writer))
}
