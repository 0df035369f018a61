//! Knowing the wiki's own changes again when they land on the branch, however they were merged.
//!
//! A file that holds one becomes the new starting point of its page. An import then finds only
//! what others have changed, so it makes no second version and takes back no later edit.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use wikicell_markdown::{Clash, changed_lines, merge};
use wikicell_store::{Db, SourceFileRow};

use super::{Round, Step, outbox_row};
use crate::folders::base_text;
use crate::text::{stored_file, utf8};
use crate::write::{Cause, Revision, Writer, title_after};
use crate::{Commit, MAX_PAGE_BYTES, Placement, Result, hash_file};

/// A page's file, as a commit has just changed it.
pub struct Landed {
    pub file: String,
    pub placement: Placement,
    pub text: String,
}

/// A page's steps, and its file on the branch with the text that it had.
struct Waiting {
    steps: Vec<Step>,
    row: Option<SourceFileRow>,
    base: String,
}

impl Round {
    /// The files that may hold a change from the outbox, or that one has to be kept up with.
    pub async fn awaited_files(&self) -> Result<HashSet<String>> {
        let db = &mut self.door.site.db().await?;
        let (mut files, mut pages) = (HashSet::new(), HashSet::new());
        for step in db.outbox().await?.into_iter().filter(|step| step.page_number.is_some()) {
            if pages.insert(step.page_number) {
                files.extend(self.file_of(&step, db).await?.map(|row| row.file));
            }
            files.extend(step.file);
        }
        Ok(files)
    }

    /// `deleted` names the files that the same commit removed.
    pub async fn recognise(&self, landed: &[Landed], deleted: &[String]) -> Result<()> {
        let mut writer = Writer::begin(&self.door).await?;
        let (mut by_page, mut by_file) =
            (HashMap::<i64, Vec<Step>>::new(), HashMap::<String, Vec<i64>>::new());
        for step in writer.tx.outbox().await? {
            let Some(page) = step.page_number else { continue };
            step.file.iter().for_each(|file| by_file.entry(file.clone()).or_default().push(page));
            by_page.entry(page).or_default().push(step);
        }
        for landed in landed {
            let known = writer
                .tx
                .source_file(&self.source.id, &landed.file)
                .await?
                .filter(|row| row.gone == 0);
            let mut pages = by_file.remove(&landed.file).unwrap_or_default();
            pages.extend(known.as_ref().and_then(|row| row.page_number));
            let mut seen = HashSet::new();
            // The page that took the name last comes first.
            for page in pages.into_iter().rev().filter(|page| seen.insert(*page)) {
                let Some(steps) = by_page.get(&page).filter(|steps| !steps.is_empty()).cloned()
                else {
                    continue;
                };
                let waiting = self.waiting(steps, &mut writer.tx).await?;
                let left = self.take_in(&mut writer, waiting, landed, deleted).await?;
                by_page.insert(page, left);
            }
        }
        writer.commit().await
    }

    /// Merges what someone has changed in a page's file on the push branch. Says whether it could.
    pub async fn amend(
        &self,
        file: &str,
        before: &str,
        after: &str,
        commit: Arc<Commit>,
    ) -> Result<bool> {
        let mut writer = Writer::begin(&self.door).await?;
        let named = writer
            .tx
            .outbox()
            .await?
            .into_iter()
            .rfind(|step| step.file.as_deref() == Some(file) && step.is_pushed != 0);
        let number = match named {
            Some(step) => step.page_number,
            None => {
                writer.tx.source_file(&self.source.id, file).await?.and_then(|row| row.page_number)
            }
        };
        let Some(page) = self.door.site.live_page(number, &mut writer.tx).await? else {
            return Ok(false);
        };
        let ours = stored_file(&mut writer.tx, &page.version_id).await?;
        let merged = merge(before, &ours, after, Clash::Ours);
        if !merged.is_clean || merged.text == ours || merged.text.len() > MAX_PAGE_BYTES {
            return Ok(merged.text == ours && merged.is_clean);
        }
        let file = writer.parse(&merged.text, page.markup());
        let title = title_after(&page, wikicell_markdown::split_front_matter(&ours).1, &file);
        let revision = Revision { title, commit: Some(commit), ..Revision::of(page, file) };
        let written = writer.put(vec![revision], Cause { via: "import", reason: "" }).await?;
        writer.send_later(written.iter().map(outbox_row).collect()).await?;
        writer.commit().await.map(|()| true)
    }

    async fn waiting(&self, steps: Vec<Step>, db: &mut Db) -> Result<Waiting> {
        let row = self.file_of(&steps[0], db).await?;
        let is_purged = db.page(steps[0].page_number.unwrap_or(-1)).await?.is_none();
        let base = match &row {
            Some(row) if !is_purged => base_text(row, db).await?,
            _ => String::new(),
        };
        Ok(Waiting { steps: if is_purged { Vec::new() } else { steps }, row, base })
    }

    /// Gives the steps that are left.
    async fn take_in(
        &self,
        writer: &mut Writer<'_>,
        waiting: Waiting,
        landed: &Landed,
        deleted: &[String],
    ) -> Result<Vec<Step>> {
        let Waiting { mut steps, row, mut base } = waiting;
        let is_own = row.as_ref().is_some_and(|row| row.file == landed.file);
        let may_have_moved = row.as_ref().is_none_or(|row| is_own || deleted.contains(&row.file));
        // The closest of the texts that the file holds all changes of. Of equals, the latest.
        let (mut best, mut distance) =
            (None, if is_own { changed_lines(&base, &landed.text) } else { usize::MAX });
        for (at, step) in
            steps.iter().enumerate().filter(|(_, step)| step.file.as_ref() == Some(&landed.file))
        {
            let Some(text) = text_of(step, &mut writer.tx).await? else { continue };
            let apart = changed_lines(&text, &landed.text);
            // A change that the file had before, or one taken back, is no news.
            if (apart < distance || apart == distance && best.is_some())
                && (text == landed.text || may_have_moved && holds(&landed.text, &base, &text))
            {
                (best, distance) = (Some((at, text)), apart);
            }
        }
        let is_taken = writer
            .tx
            .source_file(&self.source.id, &landed.file)
            .await?
            .is_some_and(|row| row.gone == 0);
        let last = steps.last().filter(|last| last.file.as_ref() == Some(&landed.file));
        let (step, done) = match (best, last) {
            (Some((at, text)), _) => {
                base = text;
                (Some(steps[at].clone()), at + 1)
            }
            // Both sides have made a file of this name. From an empty text, that is a conflict.
            (None, Some(last)) if row.is_none() && !is_taken => (Some(last.clone()), 0),
            (None, _) if is_own => (None, 0),
            (None, _) => return Ok(steps),
        };
        if let Some(step) = step {
            let Placement { locale, place, .. } = landed.placement.clone();
            let is_version = done > 0 && step.rebased.is_none();
            let adopted = SourceFileRow {
                source_id: self.source.id.clone(),
                file: landed.file.clone(),
                hash: if done > 0 { hash_file(base.as_bytes()) } else { String::new() },
                locale,
                place,
                path: step.path,
                page_number: step.page_number,
                base_version: step.version_id.filter(|_| is_version),
                base_text: (!is_version).then(|| base.clone().into()),
                ..SourceFileRow::default()
            };
            let earlier =
                writer.tx.files_of_page(&self.source.id, step.page_number.unwrap_or(-1)).await?;
            writer.tx.put_source_files(&earlier, &[adopted]).await?;
        }
        let dropped = Vec::from_iter(steps.drain(..done).map(|step| step.ordinal));
        // A later merge of these will hold what others have changed now.
        for step in steps.iter_mut().filter(|_| base != landed.text) {
            let merged = text_of(step, &mut writer.tx)
                .await?
                .map(|text| merge(&base, &text, &landed.text, Clash::Ours));
            step.rebased = merged
                .filter(|merged| merged.is_clean)
                .map(|merged| merged.text.into())
                .or(step.rebased.take());
        }
        writer.tx.change_outbox(&dropped, &steps).await?;
        Ok(steps)
    }
}

async fn text_of(step: &Step, db: &mut Db) -> Result<Option<String>> {
    match (&step.rebased, &step.version_id) {
        (Some(text), _) => utf8(text.clone()).map(Some),
        (None, Some(version)) => stored_file(db, version).await.map(Some),
        (None, None) => Ok(None),
    }
}

/// Whether `file` has every change that turned `base` into `text`.
fn holds(file: &str, base: &str, text: &str) -> bool {
    if base.is_empty() {
        let mut lines = file.lines();
        return text.lines().all(|line| lines.any(|other| other == line));
    }
    let merged = merge(base, text, file, Clash::Theirs);
    merged.is_clean && merged.text.lines().eq(file.lines())
}
