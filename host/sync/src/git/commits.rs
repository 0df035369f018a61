//! Versions into commits.
//!
//! Each batch of steps becomes a commit, as far as it still applies. A last one then makes the
//! files exactly the branch's with the wiki's changes on top, and merges the branch in if need be.

use std::collections::{HashMap, HashSet};

use wikicell_wiki::remote::{Pending, Step};
use wikicell_wiki::{Clash, merge, time};

use super::Job;
use super::clone::Entry;
use super::names::{Names, staying};
use super::script::{COMMITTER, Commit, Script};
use crate::{Note, Result, formats};

/// A name within the folder, and what is there.
type File = (String, Entry);
pub(super) type Changes = Vec<(Vec<u8>, Option<Entry>)>;

pub(super) struct Builder<'b> {
    job: &'b Job<'b>,
    script: Script,
    tip: &'b str,
    /// The commit that the first new one follows, and the last new one.
    start: &'b str,
    head: String,
    /// What the new commits have changed, by name within the folder.
    changed: HashMap<String, Option<Entry>>,
    lacks_tip: bool,
    notes: Vec<Note>,
}

impl<'b> Builder<'b> {
    pub async fn new(job: &'b Job<'b>, tip: &'b str, start: &'b str) -> Result<Self> {
        let script = Script::open(&job.clone, job.round.address())?;
        let lacks_tip = !job.clone.holds(start, tip).await?;
        let (head, changed, notes) = (start.to_owned(), HashMap::new(), Vec::new());
        Ok(Self { job, script, tip, start, head, changed, lacks_tip, notes })
    }

    /// Gives the last commit. `changes` are those of others, which are to stay.
    pub async fn build(
        mut self,
        pending: &mut [Pending],
        names: &mut Names<'_>,
        mut changes: Changes,
    ) -> Result<(String, Vec<Note>)> {
        let goals = self.goals(pending, names).await?;
        self.commit_steps(pending, &goals).await?;
        changes.extend(self.differences(pending, &goals));
        self.commit_rest(&changes).await?;
        self.script.finish().await?;
        Ok((self.head, self.notes))
    }

    /// The file that each is to have in the end.
    async fn goals(
        &mut self,
        pending: &mut [Pending],
        names: &mut Names<'_>,
    ) -> Result<Vec<Option<File>>> {
        let (round, mut goals, mut renamed) = (self.job.round, Vec::new(), Vec::new());
        for each in pending.iter_mut() {
            let mut present = None;
            if let Some(file) = &each.file {
                present = self
                    .script
                    .entry(self.tip, &self.job.in_folder(&file.name))
                    .await?
                    .map(|entry| (file.name.clone(), entry));
            }
            let Some(placement) =
                each.placement.clone().filter(|_| !each.is_held && !each.is_in_step)
            else {
                goals.push(present.filter(|_| each.is_held || each.is_in_step));
                continue;
            };
            let name = match staying(each) {
                Some(name) => Some(name.clone()),
                None => self.new_name(each, names).await?,
            };
            let Some(name) = name else {
                self.notes.push(Note::new(&placement.place, "it is not pushed: the repository has a file where its folder would be. Move it"));
                goals.push(present);
                continue;
            };
            let content = round.content(each.version_id.as_deref(), &placement.path).await?;
            let goal = Some((
                name.clone(),
                self.script.write(&content, present.as_ref().map(|(_, entry)| entry)).await?,
            ));
            each.is_in_step = goal == present;
            // The branch has renamed it, or has given its name to another.
            let planned = each
                .steps
                .last()
                .and_then(|step| step.file.clone())
                .filter(|planned| *planned != name);
            for step in
                each.steps.iter_mut().filter(|step| planned.is_some() && step.file == planned)
            {
                step.old_file = if step.old_file == planned {
                    Some(name.clone())
                } else {
                    step.old_file.take()
                };
                (step.file, step.locale, step.path) =
                    (Some(name.clone()), placement.locale.clone(), placement.path.clone());
                renamed.push(step.clone());
            }
            goals.push(goal);
        }
        round.save_names(&renamed, &[]).await?;
        Ok(goals)
    }

    async fn new_name(
        &mut self,
        pending: &Pending,
        names: &mut Names<'_>,
    ) -> Result<Option<String>> {
        let placement = pending.placement.as_ref().expect("only what is there needs a name");
        for name in names.namer().await?.choices(pending.file.as_ref(), placement) {
            if !self.has_folder_for(&name).await? {
                break;
            }
            // The branch may also have files that are no pages, or that could not be read.
            let is_free = names.leaving.contains(&name)
                || self.script.entry(self.tip, &self.job.in_folder(&name)).await?.is_none();
            if is_free && names.namer().await?.take(&name) {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    /// Git would put a folder in the place of whatever is in its way.
    async fn has_folder_for(&mut self, name: &str) -> Result<bool> {
        for (end, _) in name.match_indices('/') {
            if self
                .script
                .entry(self.tip, &self.job.in_folder(&name[..end]))
                .await?
                .is_some_and(|entry| entry.mode != "040000")
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    async fn commit_steps(&mut self, pending: &[Pending], goals: &[Option<File>]) -> Result<()> {
        let (is_anew, mut steps, mut names) = (self.start == self.tip, Vec::new(), Vec::new());
        for (at, each) in pending.iter().enumerate() {
            let is_due = |step: &&Step| {
                !each.is_held && (step.is_pushed == 0 || is_anew && !each.is_in_step)
            };
            let planned = each.steps.iter().find(is_due).and_then(|step| step.old_file.clone());
            let on_branch = each.file.as_ref().map(|file| file.name.clone());
            let is_planned = !is_anew && self.file(planned.as_deref()).await?.is_some();
            names.push(if is_planned {
                planned
            } else {
                on_branch.filter(|_| is_anew || planned.is_some())
            });
            steps.extend(each.steps.iter().filter(is_due).map(|step| (at, step)));
        }
        steps.sort_by_key(|(_, step)| step.ordinal);
        for batch in steps.chunk_by(|one, next| one.1.batch == next.1.batch) {
            let (mut changes, mut told) = (Changes::new(), Vec::new());
            for (at, step) in batch {
                let before = self.file(names[*at].as_deref()).await?;
                let after = self.after(&pending[*at], step, &before, &goals[*at]).await?;
                if after != before {
                    names[*at] = after.as_ref().map(|(name, _)| name.clone());
                    for (name, entry) in before
                        .map(|(name, _)| (name, None))
                        .into_iter()
                        .chain(after.map(|(name, entry)| (name, Some(entry))))
                    {
                        changes.push((self.job.in_folder(&name).into(), entry.clone()));
                        self.changed.insert(name, entry);
                    }
                    told.push(*step);
                }
            }
            if let [first, ..] = told[..] {
                let (message, parents) = (message(&told, &self.job.round.address()), [&*self.head]);
                let commit = Commit {
                    author: &first.author,
                    at: first.at,
                    message: &message,
                    parents: &parents,
                    root: None,
                    changes: &changes,
                };
                self.head = self.script.commit(commit).await?;
            }
        }
        Ok(())
    }

    /// The file after a step. Where that no longer applies, it stays as it is.
    async fn after(
        &mut self,
        pending: &Pending,
        step: &Step,
        before: &Option<File>,
        goal: &Option<File>,
    ) -> Result<Option<File>> {
        let (round, is_last) = (
            self.job.round,
            pending.steps.last() == Some(step) && step.version_id == pending.version_id,
        );
        let mut after = match (&step.file, step.page_number.zip(step.version_id.as_ref())) {
            // The goal also has what the branch has changed, which is not this commit's doing.
            (Some(name), Some((page, version))) if !is_last || self.lacks_tip => {
                match round.may_go_out(pending, step).await? {
                    true => self
                        .applied(step, name, round.texts(page, version).await?, before)
                        .await?
                        .map(Some),
                    false => None,
                }
            }
            (None, _) if !is_last => Some(None),
            _ => None,
        };
        if is_last && after.is_none() {
            after = Some(goal.clone());
        }
        if let Some(Some((name, _))) = &after
            && before.as_ref().is_none_or(|(own, _)| own != name)
            && (self.file(Some(name)).await?.is_some() || !self.has_folder_for(name).await?)
        {
            after = None;
        }
        Ok(after.unwrap_or_else(|| before.clone()))
    }

    async fn applied(
        &mut self,
        step: &Step,
        name: &str,
        (old, new): (String, String),
        before: &Option<File>,
    ) -> Result<Option<File>> {
        let Some((own, entry)) = before else {
            // With an earlier name, it is the branch that has deleted it.
            return Ok(step
                .old_file
                .is_none()
                .then_some((name.to_owned(), self.script.write(new.as_bytes(), None).await?)));
        };
        let content = if entry.is_file() { self.script.read(entry).await? } else { Vec::new() };
        let Ok(present) = formats::page_text(own, &content) else { return Ok(None) };
        let merged = merge(&old, &present, &new, Clash::Ours);
        let name = if step.old_file == step.file && formats::html_stem(own).is_none() {
            own
        } else {
            name
        };
        Ok(merged.is_clean.then_some((
            name.to_owned(),
            self.script.write(merged.text.as_bytes(), Some(entry)).await?,
        )))
    }

    /// What is under a name after the commits so far.
    async fn file(&mut self, name: Option<&str>) -> Result<Option<File>> {
        let Some(name) = name else { return Ok(None) };
        let entry = match self.changed.get(name) {
            Some(entry) => entry.clone(),
            None => self.script.entry(self.start, &self.job.in_folder(name)).await?,
        };
        Ok(entry.map(|entry| (name.to_owned(), entry)))
    }

    /// From the branch to the goals: first what goes, since another file may take its name.
    fn differences(&self, pending: &[Pending], goals: &[Option<File>]) -> Changes {
        let going = pending.iter().filter_map(|each| Some((&each.file.as_ref()?.name, None)));
        let coming = goals.iter().flatten().map(|(name, entry)| (name, Some(entry.clone())));
        going.chain(coming).map(|(name, entry)| (self.job.in_folder(name).into(), entry)).collect()
    }

    async fn commit_rest(&mut self, changes: &Changes) -> Result<()> {
        let (remote, root) = (&self.job.round.remote, self.script.entry(self.tip, "").await?);
        let message = match self.lacks_tip {
            true => format!("Merge {} into {}", remote.branch, remote.push_branch),
            false => "Bring the files in step with the wiki".to_owned(),
        };
        let parents = &[&*self.head, self.tip][..1 + usize::from(self.lacks_tip)];
        let commit = Commit {
            author: COMMITTER,
            at: time::now(),
            message: &message,
            parents,
            root: root.as_ref(),
            changes,
        };
        let last = self.script.commit(commit).await?;
        if self.lacks_tip
            || self.script.entry(&last, "").await? != self.script.entry(&self.head, "").await?
        {
            self.head = last;
        }
        Ok(())
    }
}

/// A release is named, and lists its changes. Any other batch has its first step's reason.
fn message(steps: &[&Step], address: &str) -> String {
    let first = steps[0];
    if first.occasion.is_empty() {
        return first.message.clone();
    }
    let line = |step: &&Step| {
        format!(
            "- {}: {} ({})\n",
            step.path,
            step.message.lines().next().unwrap_or_default(),
            step.author
        )
    };
    let mut named = HashSet::from([&first.author]);
    let others = steps.iter().filter(|step| named.insert(&step.author));
    let others: String =
        others.map(|step| format!("Co-authored-by: {} <{address}>\n", step.author)).collect();
    format!("{}\n\n{}\n{others}", first.occasion, String::from_iter(steps.iter().map(line)))
}
