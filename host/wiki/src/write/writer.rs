//! The one place where versions are made.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::MutexGuard;
use wikicell_store::{
    AuditRow, CurrentPage, EventRow, LinkRow, PageRow, ProposalRow, TextRow, Tx, VersionRow,
};

use super::PageFile;
use crate::ids::new_id;
use crate::journal::audit_row;
use crate::page::Page;
use crate::read::link_name;
use crate::remote::outbox_row;
use crate::text::stored_file;
use crate::{Commit, Door, Markup, Result, Seen, path, time};

/// A page's next state.
pub(crate) struct Revision {
    pub previous: Option<Arc<Page>>,
    pub locale: String,
    pub path: String,
    pub title: String,
    pub file: PageFile,
    pub password_hash: Option<String>,
    pub source_id: Option<String>,
    pub place: String,
    pub is_binned: bool,
    /// Whether the stored links are known to be right already.
    pub keeps_links: bool,
    /// What it comes of, if the door's actor only lets it go live.
    pub proposal: Option<Arc<ProposalRow>>,
    /// The same, if it arrives from git.
    pub commit: Option<Arc<Commit>>,
    pub created_at: i64,
    pub updated_at: i64,
}

impl Revision {
    pub fn new(locale: String, path: String, title: String, file: PageFile, at: i64) -> Self {
        let (previous, password_hash, source_id, place) = (None, None, None, String::new());
        Self {
            previous,
            locale,
            path,
            title,
            file,
            password_hash,
            source_id,
            place,
            is_binned: false,
            keeps_links: false,
            proposal: None,
            commit: None,
            created_at: at,
            updated_at: at,
        }
    }

    /// `page` as it is, with another text.
    pub fn of(page: Arc<Page>, file: PageFile) -> Self {
        let title = file.fields.title.as_ref().and(file.title()).unwrap_or(&page.title).to_owned();
        Self {
            password_hash: page.password_hash.clone(),
            source_id: page.source_id.clone(),
            place: page.place.clone(),
            is_binned: page.is_binned,
            created_at: page.created_at,
            previous: Some(page.clone()),
            ..Self::new(page.locale.clone(), page.path.clone(), title, file, time::now())
        }
    }

    fn action(&self) -> &'static str {
        match &self.previous {
            None => "page.create",
            Some(_) if self.is_binned => "page.delete",
            Some(previous) if previous.is_binned => "page.restore",
            Some(previous) if (&previous.locale, &previous.path) != (&self.locale, &self.path) => {
                "page.move"
            }
            Some(_) => "page.update",
        }
    }
}

/// How and why versions are made.
#[derive(Clone, Copy)]
pub(crate) struct Cause<'a> {
    pub via: &'a str,
    pub reason: &'a str,
}

/// Holds the site's write lock, so the catalog is exactly the state that it starts from.
pub(crate) struct Writer<'d> {
    pub door: &'d Door,
    pub tx: Tx,
    /// The name of the release that its versions are part of.
    pub occasion: String,
    /// What its rows in the outbox share.
    pub batch: String,
    _turn: MutexGuard<'d, ()>,
}

impl<'d> Writer<'d> {
    pub async fn begin(door: &'d Door) -> Result<Self> {
        let site = &door.site;
        let turn = site.write_turn.lock().await;
        let tx = site.shared.store.write(site.id).await?;
        if site.catalog.read().position > tx.counters.content {
            return Err(crate::Error::WentBack);
        }
        site.catch_up(tx.counters).await?;
        Ok(Self { door, tx, occasion: String::new(), batch: new_id(), _turn: turn })
    }

    pub fn parse(&self, text: &str, markup: Markup) -> PageFile {
        PageFile::parse(text, markup, &self.door.site.shared.secrets)
    }

    /// A revision that changes nothing yet.
    pub async fn revise(&mut self, page: Arc<Page>) -> Result<Revision> {
        let text = stored_file(&mut self.tx, &page.version_id).await?;
        let file = self.parse(&text, page.markup());
        Ok(Revision::of(page, file))
    }

    /// Writes a revision as the door's actor, and gives the page that it makes.
    pub async fn put_one(&mut self, revision: Revision, reason: &str) -> Result<Arc<Page>> {
        let cause = Cause { via: self.door.actor.via, reason };
        let current = self.put(vec![revision], cause).await?.remove(0);
        Ok(Page::new(current, &self.door.site.shared.secrets)?.into())
    }

    pub async fn put(
        &mut self,
        revisions: Vec<Revision>,
        cause: Cause<'_>,
    ) -> Result<Vec<CurrentPage>> {
        let (mut pages, mut links, mut audit, mut events) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut outgoing = Vec::new();
        for revision in revisions {
            let current = self.rows(&revision, cause)?;
            let paths = revision.previous.iter().map(|page| &*page.path).chain([&*revision.path]);
            if cause.via != "import" && self.is_synced(paths) {
                outgoing.push(outbox_row(&current));
            }
            match &revision.previous {
                None => self.tx.counters.page_count += 1,
                Some(previous) if !revision.keeps_links => {
                    _ = self.tx.remove_links(previous.number.into()).await?
                }
                Some(_) => {}
            }
            if !revision.keeps_links {
                links.extend(link_rows(&revision, current.page.number));
            }
            let subject = path::join(&revision.locale, &revision.path);
            let mut details = json!({"versionId": current.version.id, "via": current.version.via, "reason": current.version.reason});
            revision
                .proposal
                .iter()
                .for_each(|proposal| details["proposedBy"] = proposal.author.clone().into());
            if let Some(from) = revision
                .previous
                .as_ref()
                .map(|page| page.address())
                .filter(|from| *from != subject)
            {
                details["from"] = from.into();
            }
            audit.push(self.audit_row(revision.action(), &subject, details));
            // A folder's first import is no news.
            if revision.previous.is_some() || cause.via != "import" {
                let VersionRow { id, page_number, author, via, reason, .. } =
                    current.version.clone();
                let (kind, page_number, version_id) =
                    (revision.action().to_owned(), Some(page_number), Some(id));
                events.push(EventRow {
                    at: time::now(),
                    kind,
                    page_number,
                    version_id,
                    actor: author,
                    via,
                    summary: reason,
                    ..EventRow::default()
                });
            }
            let PageFile { front_matter, content, outline, has_secrets, passages, .. } =
                revision.file;
            self.door.site.indexer.feed.offer(&current.version.id, passages);
            let outline =
                if has_secrets { String::new() } else { serde_json::to_string(&outline)? };
            pages.push((
                current,
                TextRow { outline, front_matter: front_matter.into(), content: content.into() },
            ));
        }
        self.tx.put_pages(&pages).await?;
        self.tx.add_links(&links).await?;
        self.tx.add_events(events).await?;
        self.send_later(outgoing).await?;
        self.tx.audit(&audit).await?;
        Ok(pages.into_iter().map(|(current, _)| current).collect())
    }

    /// The page that `revision` would make.
    pub fn preview(&self, revision: &Revision) -> Result<Page> {
        Page::new(
            self.rows(revision, Cause { via: "", reason: "" })?,
            &self.door.site.shared.secrets,
        )
    }

    pub fn audit_row(&self, action: &str, subject: &str, mut details: Value) -> AuditRow {
        for (name, value) in
            [("token", self.door.token_name()), ("plugin", self.door.plugin.as_deref())]
        {
            value.into_iter().for_each(|value| details[name] = value.into());
        }
        audit_row(self.door.actor_name(), action, subject, details)
    }

    /// The door sees the change once this returns.
    pub async fn commit(self) -> Result<()> {
        let counters = self.tx.counters;
        self.tx.commit().await?;
        // The write has landed whatever happens here, and the next request catches up too.
        if let Err(error) = self.door.site.catch_up(counters).await {
            tracing::warn!(%error, "the catalog is behind a write");
        }
        Ok(())
    }

    fn rows(&self, revision: &Revision, cause: Cause) -> Result<CurrentPage> {
        revision.rows(self.door, self.tx.counters.page_count, cause)
    }
}

impl Revision {
    /// The page that it would make, under `free_number` if that is a new one.
    pub fn imagined(&self, door: &Door, free_number: u32) -> Result<Page> {
        Page::new(
            self.rows(door, free_number.into(), Cause { via: "", reason: "" })?,
            &door.site.shared.secrets,
        )
    }

    fn rows(&self, door: &Door, free_number: i64, cause: Cause) -> Result<CurrentPage> {
        let Self { previous, locale, path, file, .. } = self;
        let number = previous.as_ref().map_or(free_number, |previous| previous.number.into());
        let mut version = VersionRow {
            id: new_id(),
            page_number: number,
            ordinal: previous.as_ref().map_or(1, |previous| previous.ordinal + 1),
            locale: locale.clone(),
            path: path.clone(),
            title: self.title.clone(),
            description: file.description().to_owned(),
            icon: file.fields.icon.clone().unwrap_or_default(),
            icon_color: file.fields.icon_color.clone().unwrap_or_default(),
            tags: serde_json::to_string(&file.fields.tags)?,
            properties: serde_json::to_string(&file.fields.properties)?,
            draft: file.fields.draft.into(),
            protected: self.password_hash.is_some().into(),
            author: door.actor.name.clone(),
            reason: cause.reason.to_owned(),
            via: cause.via.to_owned(),
            token_name: door.token_name().unwrap_or_default().to_owned(),
            plugin: door.plugin.as_deref().unwrap_or_default().to_owned(),
            reviewer: String::new(),
            created_at: self.updated_at,
        };
        if let Some(proposal) = &self.proposal {
            let ProposalRow { author, reason, via, token_name, plugin, .. } = &**proposal;
            let reviewer = door.token_name().map_or(version.author.clone(), |token| {
                format!("{}, through {token}", version.author)
            });
            version = VersionRow {
                author: author.clone(),
                reason: reason.clone(),
                via: via.clone(),
                token_name: token_name.clone(),
                plugin: plugin.clone(),
                reviewer,
                ..version
            };
        }
        if let Some(commit) = &self.commit {
            let scrub = |text| door.site.shared.secrets.scrub(text).into_owned();
            (version.author, version.reason) = (scrub(&commit.author), scrub(&commit.message));
        }
        let page = PageRow {
            number,
            id: previous.as_ref().map_or_else(new_id, |previous| previous.id.clone()),
            locale: locale.clone(),
            path: path.clone(),
            version_id: version.id.clone(),
            password_hash: self.password_hash.clone(),
            source_id: self.source_id.clone(),
            place: self.place.clone(),
            created_at: self.created_at,
            deleted_at: self.is_binned.then_some(self.updated_at),
        };
        Ok(CurrentPage { page, version })
    }
}

impl Door {
    /// What the actor has just written, whatever has happened to the page since.
    pub(super) fn after_writing(&self, page: Arc<Page>) -> Seen {
        Seen::new(&self.actor, page.clone(), self.actor.permissions(page.target()))
    }
}

fn link_rows(revision: &Revision, page_number: i64) -> impl Iterator<Item = LinkRow> {
    let folder =
        path::split(if revision.place.is_empty() { &revision.path } else { &revision.place }).0;
    (0..).zip(&revision.file.links).map(move |(ordinal, link)| LinkRow {
        page_number,
        ordinal,
        kind: link.kind.to_string(),
        target: link.target.clone(),
        label: link.label.clone(),
        target_name: link_name(link.kind, &link.target, folder),
        label_name: link.label.as_ref().map(|label| link_name(link.kind, label, folder)),
    })
}
