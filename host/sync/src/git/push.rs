//! Brings the push branch up to date, keeping what others have put on it.

use std::collections::HashSet;

use wikicell_wiki::remote::Pending;

use super::Job;
use super::clone::Tips;
use super::commits::{Builder, Changes};
use super::names::Names;
use crate::{Error, Result};

impl Job<'_> {
    /// Gives the commit that the push branch is at, or would be if it had any of its own.
    pub(super) async fn push(&mut self, tips: &Tips) -> Result<String> {
        let (source, mut pending, tip) =
            (self.round.source().await?, self.round.pending().await?, &*tips.branch);
        // A branch that is missing, or wholly merged, starts again from the other.
        let own = match &tips.own {
            Some(own) if !self.clone.holds(tip, own).await? => Some(&**own),
            _ => None,
        };
        let (mut head, mut notes) = (tip.to_owned(), Vec::new());
        if own.is_some() || !pending.is_empty() {
            let mut names = Names::new(self, &source, &pending);
            names.name_steps(&mut pending).await?;
            let builder = Builder::new(self, tip, own.unwrap_or(tip)).await?;
            let others = match own {
                Some(own) => self.others_changes(own, tip, &pending).await?,
                None => Vec::new(),
            };
            (head, notes) = builder.build(&mut pending, &mut names, others).await?;
        }
        self.report.notes.extend(notes);
        let has_pushed = head != tips.own.as_deref().unwrap_or(tip);
        if has_pushed {
            self.clone.push(&head).await?;
        }
        let remote = &self.round.remote;
        self.pushed = (remote.push_branch != remote.branch && (has_pushed || tips.own.is_some()))
            .then(|| head.clone());
        self.merged = Some(tip.to_owned());
        self.round.settle(pending, tip, self.pushed.as_deref(), has_pushed).await?;
        Ok(head)
    }

    /// What others have committed on the push branch, in files that neither the wiki nor the
    /// branch has changed.
    async fn others_changes(&self, own: &str, tip: &str, pending: &[Pending]) -> Result<Changes> {
        let base = match &self.merged {
            Some(merged) if self.clone.holds(own, merged).await? => Some(merged.clone()),
            _ => self.clone.common(own, tip).await?,
        };
        let Some(base) = base else {
            let remote = &self.round.remote;
            let (own, other) = (&remote.push_branch, &remote.branch);
            return Err(Error::Remote(format!(
                "the branch {own} shares no history with {other}, so nothing is pushed to it. Delete it, or add the sync with another --push-branch"
            )));
        };
        let steps = pending
            .iter()
            .flat_map(|each| &each.steps)
            .flat_map(|step| [&step.old_file, &step.file])
            .flatten();
        let files = pending.iter().filter_map(|each| each.file.as_ref()).map(|file| &file.name);
        let mut spoken_for: HashSet<Vec<u8>> =
            steps.chain(files).map(|name| self.in_folder(name).into()).collect();
        let mut changes = self.clone.differences(Some(&base), own, "").await?;
        changes.retain(|change| !spoken_for.contains(&change.name));
        if !changes.is_empty() {
            // The rest is the wiki's own, merged and then reverted.
            let history = self.clone.history(own, &[tip], "", &self.round.address()).await?;
            changes
                .retain(|change| history.commit(&String::from_utf8_lossy(&change.name)).is_some());
            spoken_for.extend(
                self.clone
                    .differences(Some(&base), tip, "")
                    .await?
                    .into_iter()
                    .map(|change| change.name),
            );
        }
        Ok(changes
            .into_iter()
            .filter(|change| !spoken_for.contains(&change.name))
            .map(|change| (change.name, change.after))
            .collect())
    }
}
