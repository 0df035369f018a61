//! The outbox by page, beside what the wiki and the branch hold now.

use std::collections::HashMap;
use std::sync::Arc;

use wikicell_markdown::FrontMatter;
use wikicell_store::{Db, OutboxRow, SourceFileRow};

use super::Round;
use crate::folders::{base_text, was_moved_in_wiki};
use crate::page::Page;
use crate::text::stored_file;
use crate::write::Writer;
use crate::{KnownFile, Placement, Result, time};

const KEEP_CANCELLED: i64 = 30 * time::DAY;

/// One change.
pub type Step = OutboxRow;

/// A page or an asset that has changes in the outbox.
pub struct Pending {
    /// The oldest first.
    pub steps: Vec<Step>,
    /// Its file on the branch.
    pub file: Option<KnownFile>,
    /// Where it is. `None` when it is deleted, or has left the repository's part of the wiki.
    pub placement: Option<Placement>,
    pub version_id: Option<String>,
    /// Whether the branch holds it as it is.
    pub is_in_step: bool,
    /// Whether its file is to stay as the branch has it: it has a conflict, is a draft or
    /// protected, or is an asset of such pages alone.
    pub is_held: bool,
    has_conflict: bool,
    /// Only a file that is a draft already gets a draft's text.
    takes_drafts: bool,
}

impl Pending {
    /// A page that is let out gets a new version, and so a new step. An asset does not.
    fn is_held_asset(&self) -> bool {
        self.is_held && self.steps.iter().any(|step| step.page_number.is_none())
    }
}

impl Round {
    pub async fn has_unpushed(&self) -> Result<bool> {
        Ok(self.door.site.db().await?.outbox().await?.iter().any(|step| step.is_pushed == 0))
    }

    /// At one moment, in the order of their first changes.
    pub async fn pending(&self) -> Result<Vec<Pending>> {
        let mut writer = Writer::begin(&self.door).await?;
        let (mut places, mut groups) = (HashMap::new(), Vec::<(Vec<Step>, _)>::new());
        for step in writer.tx.outbox().await? {
            let at = *places
                .entry(step.page_number.ok_or_else(|| step.path.clone()))
                .or_insert(groups.len());
            if at == groups.len() {
                let page = self.door.site.live_page(step.page_number, &mut writer.tx).await?;
                groups.push((Vec::new(), page));
            }
            groups[at].0.push(step);
        }
        // Only a round changes what is known of the files, so the rest holds up no write.
        drop(writer);
        let mut pending = Vec::new();
        for (steps, page) in groups {
            pending.push(self.describe(steps, page, &mut self.door.site.db().await?).await?);
        }
        Ok(pending)
    }

    /// Whether a file in the repository can stand for `path`.
    pub fn covers(&self, path: &str, file: Option<&KnownFile>) -> bool {
        file.is_some_and(|file| file.placement.path == path)
            || self
                .door
                .view()
                .catalog
                .source_around(path)
                .is_some_and(|source| source.id == self.source.id)
    }

    /// Whether a step is one that the repository may see. A purged version is not.
    pub async fn may_go_out(&self, pending: &Pending, step: &Step) -> Result<bool> {
        let (Some(page), Some(id)) = (step.page_number, &step.version_id) else { return Ok(true) };
        let version = self.door.site.db().await?.version(page, id).await?;
        let is_open = |version: wikicell_store::VersionRow| {
            version.protected == 0 && (version.draft == 0 || pending.takes_drafts)
        };
        Ok(version.is_some_and(is_open) && (!pending.is_held || pending.has_conflict))
    }

    /// A version's file, or with `None` the content of the asset at `path`.
    pub async fn content(&self, version: Option<&str>, path: &str) -> Result<Vec<u8>> {
        let mut db = self.door.site.db().await?;
        Ok(match version {
            Some(version) => stored_file(&mut db, version).await?.into(),
            None => db.asset_content(path).await?.unwrap_or_default(),
        })
    }

    /// A page's file before a step and after it.
    pub async fn texts(&self, page: i64, version: &str) -> Result<(String, String)> {
        let db = &mut self.door.site.db().await?;
        let ordinal = db.version(page, version).await?.map_or(0, |version| version.ordinal);
        let before = match db.version_before(page, ordinal).await? {
            Some(before) => stored_file(db, &before.id).await?,
            None => String::new(),
        };
        Ok((before, stored_file(db, version).await?))
    }

    /// Before a push, so that even one which is cut short is known again when it comes back.
    pub async fn save_names(&self, steps: &[Step], dropped: &[i64]) -> Result<()> {
        if steps.is_empty() && dropped.is_empty() {
            return Ok(());
        }
        let mut tx = self.door.site.write().await?;
        self.change(&mut tx, |_| {}).await?;
        tx.change_outbox(dropped, steps).await?;
        Ok(tx.commit().await?)
    }

    /// Notes that the push branch is at `pushed`, and holds `pending` on top of the branch's `merged`.
    pub async fn settle(
        &self,
        pending: Vec<Pending>,
        merged: &str,
        pushed: Option<&str>,
        has_pushed: bool,
    ) -> Result<()> {
        let (now, mut dropped, mut changed) = (time::now(), Vec::new(), Vec::new());
        for each in pending.into_iter().filter(|each| !each.is_held_asset()) {
            let is_cancelled = !each.has_conflict && (each.is_in_step || each.is_held);
            for step in each.steps {
                let cancelled_at = step.cancelled_at.or(Some(now)).filter(|_| is_cancelled);
                // Without commits of its own, the push branch has no older ones either.
                if cancelled_at.is_some_and(|at| {
                    pushed.is_none_or(|pushed| pushed == merged) || now - at > KEEP_CANCELLED
                }) {
                    dropped.push(step.ordinal);
                } else if (step.is_pushed, step.cancelled_at) != (1, cancelled_at) {
                    changed.push(Step { is_pushed: 1, cancelled_at, ..step });
                }
            }
        }
        let mut tx = self.door.site.write().await?;
        self.change(&mut tx, |row| {
            (row.merged, row.pushed) = (Some(merged.to_owned()), pushed.map(str::to_owned));
            row.pushed_at = has_pushed.then(time::now).or(row.pushed_at);
        })
        .await?;
        tx.change_outbox(&dropped, &changed).await?;
        Ok(tx.commit().await?)
    }

    pub(super) async fn file_of(&self, step: &Step, db: &mut Db) -> Result<Option<SourceFileRow>> {
        let row = match step.page_number {
            Some(page) => db.files_of_page(&self.source.id, page).await?.into_iter().next(),
            None => db.file_of_asset(&self.source.id, &step.path).await?,
        };
        Ok(row.filter(|row| row.gone == 0))
    }

    async fn describe(
        &self,
        steps: Vec<Step>,
        page: Option<Arc<Page>>,
        db: &mut Db,
    ) -> Result<Pending> {
        let row = self.file_of(&steps[0], db).await?;
        let (file, has_conflict) = (
            row.as_ref().map(KnownFile::of),
            row.as_ref().is_some_and(|row| row.conflict.is_some()),
        );
        let page = page.filter(|page| self.covers(&page.path, file.as_ref()));
        let mut pending = Pending {
            placement: page
                .as_ref()
                .map(|page| Placement::of_page(&page.locale, &page.place, &page.path)),
            version_id: page.as_ref().map(|page| page.version_id.clone()),
            is_in_step: page.is_none() && row.is_none(),
            is_held: has_conflict,
            has_conflict,
            takes_drafts: false,
            steps,
            file,
        };
        if let Step { page_number: None, path, needs_link, .. } = &pending.steps[0] {
            let name = self.door.view().catalog.assets.get(path).map(|asset| asset.name.clone());
            if let Some(name) = name.filter(|_| self.covers(path, pending.file.as_ref())) {
                self.door.site.load_skipped_pages().await?;
                let mut references = self.door.references(Some(&name), db).await?;
                references.retain(|(target, _)| target == path);
                let is_open =
                    |page: &Page| !page.is_draft && !page.is_binned && page.password_hash.is_none();
                pending.placement = Some(Placement {
                    locale: String::new(),
                    place: path.clone(),
                    path: path.clone(),
                });
                pending.is_in_step = row.is_some();
                pending.is_held = (*needs_link != 0 || !references.is_empty())
                    && !references.iter().any(|(_, page)| is_open(page));
            }
        }
        if let Some((page, row)) = page.as_ref().zip(row) {
            let base = base_text(&row, db).await?;
            pending.takes_drafts = FrontMatter::read(&base).draft;
            pending.is_in_step = !has_conflict
                && !was_moved_in_wiki(page, &row)
                && base == stored_file(db, &page.version_id).await?;
        }
        pending.is_held |= page.is_some_and(|page| {
            page.password_hash.is_some() || page.is_draft && !pending.takes_drafts
        });
        Ok(pending)
    }
}
