//! One pull and push. One process at a time runs a site's, on whichever node.

use std::time::Duration;

use wikicell_store::{RemoteRow, SourceRow, Tx};

use super::{Note, Remote, has_none};
use crate::ids::new_id;
use crate::write::Writer;
use crate::{Admin, Code, Door, Result, Right, Source, time};

/// After a crash, the next round waits this long at most.
const CLAIM: i64 = 15_000;
const RENEWAL: Duration = Duration::from_secs(4);
const MOST_NOTES: usize = 50;

pub enum Claim {
    Granted(Box<Round>),
    /// Another round is running.
    Busy,
}

pub struct Round {
    pub remote: Remote,
    /// Commits, as the round found them: the branch's that the wiki holds, its last that the push
    /// branch holds, and the push branch's own last.
    pub pulled: Option<String>,
    pub merged: Option<String>,
    pub pushed: Option<String>,
    pub takes_rewritten: bool,
    pub(super) source: SourceRow,
    pub(super) door: Door,
    claim: String,
}

impl Admin {
    pub async fn claim_round(&self) -> Result<Claim> {
        self.require(Right::Site)?;
        let (door, mut tx, now) = (self.door().await?, self.site.write().await?, time::now());
        let row = tx.remote().await?.ok_or_else(has_none)?;
        if row.claimed_until > now {
            return Ok(Claim::Busy);
        }
        let source = tx
            .sources()
            .await?
            .into_iter()
            .find(|source| source.is_synced != 0)
            .ok_or_else(has_none)?;
        let (claim, pause) = (new_id(), i64::from(door.settings().sync_poll_seconds) * 1000);
        // Set now, so that a notification during the round asks for another.
        let due_at = (pause > 0).then_some(now + pause);
        tx.put_remote(RemoteRow {
            claim: claim.clone(),
            claimed_until: now + CLAIM,
            due_at,
            ..row.clone()
        })
        .await?;
        tx.commit().await?;
        let (remote, takes_rewritten) = (Remote::of(&row), row.takes_rewritten != 0);
        let RemoteRow { pulled, merged, pushed, .. } = row;
        Ok(Claim::Granted(
            Round { remote, pulled, merged, pushed, takes_rewritten, source, door, claim }.into(),
        ))
    }
}

impl Round {
    /// As it is now: a pull can change it.
    pub async fn source(&self) -> Result<Source> {
        let sources = self.door.site.db().await?.sources().await?;
        Source::of(
            sources.into_iter().find(|source| source.id == self.source.id).ok_or_else(has_none)?,
        )
    }

    /// Tells this wiki's commits from everyone else's.
    pub fn address(&self) -> String {
        format!("wiki-{}@wikicell.invalid", self.source.id)
    }

    /// Runs beside the round, and ends only when the claim is lost.
    pub async fn keep_claim(&self) -> crate::Error {
        loop {
            tokio::time::sleep(RENEWAL).await;
            if let Err(error) = self.update(|row| row.claimed_until = time::now() + CLAIM).await {
                return error;
            }
        }
    }

    /// Notes that the wiki holds `commit`.
    pub async fn set_pulled(&self, commit: &str) -> Result<()> {
        let mut writer = Writer::begin(&self.door).await?;
        let mut is_first = false;
        self.change(&mut writer.tx, |row| {
            is_first = row.pulled.replace(commit.to_owned()).is_none();
            row.pulled_at = Some(time::now());
        })
        .await?;
        if is_first {
            writer.send_differences(&self.source).await?;
        }
        writer.commit().await
    }

    /// Notes that the wiki has taken in what others have put on the push branch, up to `commit`.
    pub async fn set_pushed(&self, commit: &str) -> Result<()> {
        self.update(|row| row.pushed = Some(commit.to_owned())).await
    }

    /// Each note has a file and a message.
    pub async fn finish(
        &self,
        problem: Option<&str>,
        is_rewritten: bool,
        notes: Vec<(String, String)>,
    ) -> Result<()> {
        let (now, plain) = (time::now(), |text: &str| self.door.scrub(&text.replace('\0', "")));
        let new = notes.into_iter().map(|(file, message)| Note {
            at: time::format(now),
            file: plain(&file),
            message: plain(&message),
        });
        let mut notes = Vec::from_iter(new.take(MOST_NOTES));
        self.update(|row| {
            let earlier: Vec<Note> = serde_json::from_str(&row.notes).unwrap_or_default();
            let earlier = Vec::from_iter(
                earlier.into_iter().filter(|old| notes.iter().all(|new| new.file != old.file)),
            );
            notes.extend(earlier);
            notes.truncate(MOST_NOTES);
            row.notes = serde_json::to_string(&notes).expect("plain text");
            (row.problem, row.is_rewritten) = (problem.map(plain), is_rewritten.into());
            row.takes_rewritten &= i64::from(!self.takes_rewritten);
            (row.checked_at, row.claimed_until) = (Some(now), 0);
        })
        .await
    }

    async fn update(&self, edit: impl FnOnce(&mut RemoteRow)) -> Result<()> {
        let mut tx = self.door.site.write().await?;
        self.change(&mut tx, edit).await?;
        Ok(tx.commit().await?)
    }

    pub(super) async fn change(
        &self,
        tx: &mut Tx,
        edit: impl FnOnce(&mut RemoteRow),
    ) -> Result<()> {
        let Some(mut row) = tx.remote().await?.filter(|row| row.claim == self.claim) else {
            return Code::Stale
                .refuse("The sync was removed, or taken over by another process, while it ran.");
        };
        edit(&mut row);
        Ok(tx.put_remote(row).await?)
    }
}
