//! Watching pages and folders, and a person's inbox.

use wikicell_store::WatchRow;

use super::{Event, plain};
use crate::{Code, Door, Locator, Reader, Result, Seen, path};

const READ_MARK: &str = "inbox";
const MOST_WATCHES: usize = 500;
/// An inbox looks at this many of the site's latest events, and shows this many.
const MOST_SCANNED: i64 = 5000;
const MOST_SHOWN: usize = 100;

pub enum Watch {
    /// Wherever it moves.
    Page(Seen),
    /// A path and all under it, in every locale.
    Folder(String),
}

pub struct Inbox {
    /// The newest first, each with whether it is new.
    pub events: Vec<(Event, bool)>,
    pub watches: Vec<Watch>,
}

impl Watch {
    /// What [`Door::watch`] takes.
    pub fn subject(&self) -> String {
        match self {
            Self::Page(page) => format!("page:{}", page.id()),
            Self::Folder(path) => format!("folder:{path}"),
        }
    }
}

fn covers(watch: &WatchRow, page: &Seen) -> bool {
    watch.subject.strip_prefix("page:") == Some(page.id())
        || watch
            .subject
            .strip_prefix("folder:")
            .is_some_and(|folder| path::is_under(page.path(), folder))
}

impl Door {
    /// The subjects that the actor watches.
    pub async fn watched(&self) -> Result<Vec<String>> {
        let Some(account) = self.account_id() else { return Ok(Vec::new()) };
        Ok(self
            .site
            .db()
            .await?
            .watches(account)
            .await?
            .into_iter()
            .map(|watch| watch.subject)
            .collect())
    }

    pub async fn watch(&self, subject: &str, is_watching: bool) -> Result<()> {
        let (account, subject) = (
            Reader { door: self }.require_person().and_then(|()| self.require_account())?,
            plain(subject),
        );
        let mut tx = self.site.write().await?;
        if !is_watching {
            tx.remove_watch(account, &subject).await?;
        } else if subject.len() > path::LONGEST_PATH
            || tx.watches(account).await?.len() > MOST_WATCHES && subject != READ_MARK
        {
            return Code::TooLarge.refuse(format!(
                "You can watch at most {MOST_WATCHES} things. Watch a folder instead."
            ));
        } else {
            let since = tx.last_event().await?;
            tx.put_watch(WatchRow { account_id: account.to_owned(), subject, since }).await?;
        }
        Ok(tx.commit().await?)
    }

    pub async fn mark_inbox_read(&self) -> Result<()> {
        self.watch(READ_MARK, true).await
    }

    pub async fn inbox(&self, only_new: bool) -> Result<Inbox> {
        let (account, db) = (
            Reader { door: self }.require_person().and_then(|()| self.require_account())?,
            &mut self.site.db().await?,
        );
        let (watches, last, mut events) =
            (db.watches(account).await?, db.last_event().await?, Vec::new());
        let read =
            watches.iter().find(|watch| watch.subject == READ_MARK).map_or(0, |mark| mark.since);
        for row in db
            .events_after((last - MOST_SCANNED).max(if only_new { read } else { 0 }), MOST_SCANNED)
            .await?
            .into_iter()
            .rev()
        {
            let is_addressed = row.recipient.is_some() || Event::is_for_reviewers(&row.kind);
            // People know what they did themselves, and not what their agents did.
            let is_own =
                row.actor == self.actor.name && row.via == "web" && row.kind != "release.stopped";
            let watching = Vec::from_iter(
                watches
                    .iter()
                    .filter(|watch| watch.since < row.ordinal && watch.subject != READ_MARK),
            );
            if is_own || !is_addressed && watching.is_empty() {
                continue;
            }
            let Some(event) = self.see_event(row, db).await? else { continue };
            let mut places = Vec::from_iter(
                event.page.iter().flat_map(|(now, then)| [now.clone(), then.clone()]),
            );
            if let Some((now, then)) = event.page.as_ref().filter(|_| event.kind == "page.move")
                && let Some(before) =
                    db.version_before(now.page.number.into(), then.page.ordinal).await?
            {
                places.extend(Reader { door: self }.readable_at(now, &before.id, db).await?);
            }
            if is_addressed
                || watching.iter().any(|watch| places.iter().any(|page| covers(watch, page)))
            {
                let is_new = event.ordinal > read;
                events.push((event, is_new));
            }
            if events.len() == MOST_SHOWN {
                break;
            }
        }
        let watch = |row: &WatchRow| match row.subject.split_once(':')? {
            ("page", id) => Some(Watch::Page(self.view().locate(&Locator::Id(id)).ok()?.page)),
            (_, folder) => Some(Watch::Folder(folder.to_owned())),
        };
        Ok(Inbox { events, watches: watches.iter().filter_map(watch).collect() })
    }
}
