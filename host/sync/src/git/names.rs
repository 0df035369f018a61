//! Which file each change in the outbox goes to.

use std::collections::HashSet;

use wikicell_wiki::remote::{Pending, Step};
use wikicell_wiki::{KnownFile, Placement, Source};

use super::Job;
use crate::naming::Namer;
use crate::{Result, formats};

pub(super) struct Names<'n> {
    job: &'n Job<'n>,
    source: &'n Source,
    /// The branch's files that the outbox renames or deletes.
    pub leaving: HashSet<String>,
    /// It knows every file, so it is made only when something needs a new name.
    namer: Option<Namer<'n>>,
}

/// The file's name, if a page at `placement` keeps it. An edited HTML page goes out as Markdown.
fn kept<'f>(file: Option<&'f KnownFile>, placement: &Placement) -> Option<&'f String> {
    let fits = |file: &&KnownFile| {
        (&file.placement.locale, &file.placement.path) == (&placement.locale, &placement.path)
    };
    file.filter(fits).map(|file| &file.name).filter(|name| formats::html_stem(name).is_none())
}

/// The name that it has on the branch, if it is to go on having that.
pub(super) fn staying(pending: &Pending) -> Option<&String> {
    match pending.is_held || pending.is_in_step {
        true => pending.file.as_ref().map(|file| &file.name),
        false => kept(pending.file.as_ref(), pending.placement.as_ref()?),
    }
}

impl<'n> Names<'n> {
    pub fn new(job: &'n Job<'n>, source: &'n Source, pending: &[Pending]) -> Self {
        let leaving = pending.iter().filter(|each| staying(each).is_none());
        Self {
            job,
            source,
            leaving: leaving.filter_map(|each| Some(each.file.as_ref()?.name.clone())).collect(),
            namer: None,
        }
    }

    pub async fn namer(&mut self) -> Result<&mut Namer<'n>> {
        if self.namer.is_none() {
            let files = self.job.admin.files_of(self.source).await?;
            self.namer = Some(Namer::new(
                self.source,
                files.iter().map(|file| (file, !self.leaving.contains(&file.name))),
            ));
        }
        Ok(self.namer.as_mut().expect("just made"))
    }

    /// Names the steps that are new, and drops those that the repository may not see.
    pub async fn name_steps(&mut self, pending: &mut Vec<Pending>) -> Result<()> {
        let (round, mut named, mut dropped) = (self.job.round, Vec::new(), Vec::new());
        for each in pending.iter_mut() {
            let mut name = each.file.as_ref().map(|file| file.name.clone());
            for mut step in std::mem::take(&mut each.steps) {
                if step.is_named == 0 {
                    if !round.may_go_out(each, &step).await? {
                        dropped.push(step.ordinal);
                        continue;
                    }
                    let file = self.name_of(each, &step).await?;
                    step = Step { is_named: 1, old_file: name, file, ..step };
                    named.push(step.clone());
                }
                name = step.file.clone();
                each.steps.push(step);
            }
        }
        pending.retain(|each| !each.steps.is_empty());
        Ok(round.save_names(&named, &dropped).await?)
    }

    async fn name_of(&mut self, pending: &Pending, step: &Step) -> Result<Option<String>> {
        let file = pending.file.as_ref();
        if step.page_number.is_some() && step.version_id.is_none()
            || !self.job.round.covers(&step.path, file)
        {
            return Ok(None);
        }
        let placement = Placement {
            locale: step.locale.clone(),
            place: step.place.clone(),
            path: step.path.clone(),
        };
        if let Some(name) = kept(file, &placement) {
            return Ok(Some(name.clone()));
        }
        let namer = self.namer().await?;
        Ok(namer.choices(file, &placement).find(|name| !namer.is_taken(name)))
    }
}
