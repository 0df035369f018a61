//! Staying in step with a git repository, through the `git` program.
//!
//! The clone is bare and only a cache. A round imports the branch's new commits one by one, and
//! then builds the push branch anew from what the remote has, so a failed push leaves nothing behind.

mod blobs;
mod clone;
mod commits;
mod names;
mod pull;
mod push;
mod script;
mod set_up;
mod tree;

use std::time::Duration;

pub use set_up::add;
use wikicell_wiki::Admin;
use wikicell_wiki::remote::{Claim, Round};

use self::clone::{Clone, Tips};
use crate::{Error, Report, Result};

const CLAIM_PAUSE: Duration = Duration::from_millis(50);
/// A colleague may push between a round's fetch and its own push.
const MOST_TRIES: usize = 3;

pub type Progress<'p> = &'p (dyn Fn(usize, usize) + Sync);

struct Job<'j> {
    admin: &'j Admin,
    round: &'j Round,
    clone: Clone,
    progress: Progress<'j>,
    /// As in [`Round`], and kept up.
    pulled: Option<String>,
    merged: Option<String>,
    pushed: Option<String>,
    report: Report,
}

/// Pulls and pushes, after any round that is running. What stops it is also kept for `sync status`.
pub async fn sync(admin: &Admin, takes_rewritten: bool, progress: Progress<'_>) -> Result<Report> {
    run(admin, takes_rewritten, true, progress).await
}

async fn run(
    admin: &Admin,
    takes_rewritten: bool,
    pushes: bool,
    progress: Progress<'_>,
) -> Result<Report> {
    let round = loop {
        match admin.claim_round().await? {
            Claim::Granted(round) => break round,
            Claim::Busy => tokio::time::sleep(CLAIM_PAUSE).await,
        }
    };
    let (pulled, merged, pushed) =
        (round.pulled.clone(), round.merged.clone(), round.pushed.clone());
    let clone = Clone::new(admin.clone_folder(), &round.remote);
    let mut job = Job {
        admin,
        round: &round,
        clone,
        progress,
        pulled,
        merged,
        pushed,
        report: Report::default(),
    };
    let outcome = tokio::select! {
        outcome = job.run(takes_rewritten || round.takes_rewritten, pushes) => outcome,
        lost = round.keep_claim() => Err(lost.into()),
    };
    if matches!(outcome, Err(Error::Clone(_))) {
        job.clone.discard();
    }
    let notes = job
        .report
        .failed
        .iter()
        .chain(&job.report.notes)
        .map(|note| (note.file.clone(), note.message.clone()));
    let problem = outcome.as_ref().err().map(ToString::to_string);
    let finished = round
        .finish(problem.as_deref(), matches!(outcome, Err(Error::Rewritten(_))), notes.collect())
        .await;
    outcome?;
    Ok(finished.map(|()| job.report)?)
}

/// The pages stay.
pub async fn remove(admin: &Admin) -> Result<()> {
    admin.remove_remote().await?;
    let _ = std::fs::remove_dir_all(admin.clone_folder());
    Ok(())
}

impl Job<'_> {
    async fn run(&mut self, takes_rewritten: bool, pushes: bool) -> Result<()> {
        let mut tips = self.clone.fetch().await?;
        for tries in 1.. {
            match self.exchange(&tips, takes_rewritten, pushes).await {
                Err(Error::Remote(refusal)) if tries < MOST_TRIES => match self.clone.fetch().await
                {
                    Ok(moved) if moved != tips => tips = moved,
                    _ => return Err(Error::Remote(refusal)),
                },
                outcome => return outcome,
            }
        }
        Ok(())
    }

    async fn exchange(&mut self, tips: &Tips, takes_rewritten: bool, pushes: bool) -> Result<()> {
        let is_at_rest =
            [&self.pulled, &self.merged].iter().all(|commit| commit.as_ref() == Some(&tips.branch))
                && self.pushed == tips.own;
        if is_at_rest && !self.round.has_unpushed().await? {
            return Ok(());
        }
        let is_continued = match &self.pulled {
            Some(pulled) => self.clone.holds(&tips.branch, pulled).await?,
            None => true,
        };
        if !is_continued && !takes_rewritten {
            return Err(Error::Rewritten(self.round.remote.branch.clone()));
        }
        // While the branch's files are still as the changes found them.
        if self.round.has_unpushed().await? {
            let (source, mut pending) = (self.round.source().await?, self.round.pending().await?);
            names::Names::new(self, &source, &pending).name_steps(&mut pending).await?;
        }
        self.take_amendments(tips).await?;
        self.pull(&tips.branch, is_continued).await?;
        if !pushes {
            return Ok(());
        }
        let head = self.push(tips).await?;
        if self.round.remote.branch == self.round.remote.push_branch && head != tips.branch {
            self.pull(&head, true).await?;
            self.push(&Tips { branch: head, own: None }).await?;
        }
        Ok(())
    }

    fn in_folder(&self, name: &str) -> String {
        wikicell_wiki::path::join(&self.round.remote.folder, name)
    }
}
