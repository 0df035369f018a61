use std::collections::{BTreeSet, HashSet};

use serde::{Deserialize, Serialize};

use super::{Remote, Step, has_none};
use crate::{Admin, Conflict, Result, Right, time};

const MOST_PATHS: usize = 10;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    #[serde(flatten)]
    pub remote: Remote,
    /// The branch's commit that the wiki holds.
    pub commit: Option<String>,
    pub last_checked: Option<String>,
    pub last_pull: Option<String>,
    pub last_push: Option<String>,
    /// How many changes are not pushed yet.
    pub waiting: usize,
    /// Those of the first few.
    pub waiting_paths: Vec<String>,
    /// How many pages and assets have pushed changes that the branch lacks.
    pub unmerged: usize,
    pub is_running: bool,
    /// What stopped the last round.
    pub error: Option<String>,
    pub is_rewritten: bool,
    pub conflicts: Vec<Conflict>,
    /// The newest first.
    pub notes: Vec<Note>,
    pub notification_url: String,
    pub notification_secret: String,
}

/// Of a file that did not go across as its author may expect.
#[derive(Serialize, Deserialize)]
pub struct Note {
    pub at: String,
    pub file: String,
    pub message: String,
}

impl Admin {
    pub async fn sync_status(&self) -> Result<Status> {
        self.require(Right::Site)?;
        let mut db = self.site.db().await?;
        let (row, outbox, sources) =
            (db.remote().await?.ok_or_else(has_none)?, db.outbox().await?, db.sources().await?);
        drop(db);
        let mut conflicts = self.conflicts().await?;
        conflicts.retain(|conflict| {
            sources.iter().any(|source| source.is_synced != 0 && source.folder == conflict.folder)
        });
        let (pushed, waiting): (Vec<_>, Vec<_>) =
            outbox.iter().partition(|step| step.is_pushed != 0);
        let is_open = |step: &&&Step| {
            step.cancelled_at.is_none()
                && conflicts
                    .iter()
                    .all(|each| step.file.as_ref().or(step.old_file.as_ref()) != Some(&each.file))
        };
        let waiting_paths = Vec::from_iter(BTreeSet::from_iter(
            waiting.iter().take(MOST_PATHS).map(|step| step.path.clone()),
        ));
        let unmerged: HashSet<_> =
            pushed.iter().filter(is_open).map(|step| step.page_number.ok_or(&step.path)).collect();
        let now = time::now();
        Ok(Status {
            remote: Remote::of(&row),
            commit: row.pulled,
            last_checked: row.checked_at.map(time::format),
            last_pull: row.pulled_at.map(time::format),
            last_push: row.pushed_at.map(time::format),
            waiting: waiting.len(),
            waiting_paths,
            unmerged: unmerged.len(),
            is_running: row.claimed_until > now,
            error: row.problem,
            is_rewritten: row.is_rewritten != 0,
            conflicts,
            notes: serde_json::from_str(&row.notes)?,
            notification_url: format!("{}/_sync", self.origin().await?),
            notification_secret: row.secret,
        })
    }
}
