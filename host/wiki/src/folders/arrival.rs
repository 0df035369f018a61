//! What a page's file does to its page: creates, updates, moves, merges with or conflicts with it.

use std::collections::HashSet;
use std::sync::Arc;

use wikicell_markdown::{Clash, merge, split_front_matter};
use wikicell_store::SourceFileRow;

use super::{Arrival, Import, Incoming, Placement, base_text, was_moved_in_wiki};
use crate::page::Page;
use crate::text::stored_file;
use crate::write::{Cause, Revision, Writer};
use crate::{MAX_PAGE_BYTES, Markup, PageFile, Result, time};

pub struct IncomingPage {
    /// Its title, if its text gives none.
    pub name: String,
    pub text: PageFile,
    /// The file itself, if `text` is converted from it.
    pub original: Option<Vec<u8>>,
}

/// What to write for one file.
struct Plan {
    arrival: Arrival,
    revision: Option<Revision>,
    /// Without a base or a conflict, the revision is to be its base.
    row: SourceFileRow,
}

struct Batch<'w, 'd> {
    writer: &'w mut Writer<'d>,
    /// The locales and paths given out, which the catalog does not have yet.
    taken: HashSet<(String, String)>,
}

impl Import {
    pub async fn put_pages(&mut self, pages: Vec<Incoming<IncomingPage>>) -> Result<Vec<Arrival>> {
        let door = self.door.clone();
        let mut writer = Writer::begin(&door).await?;
        self.refresh(&mut writer).await?;
        let mut batch = Batch { writer: &mut writer, taken: HashSet::new() };
        let (mut arrivals, mut revisions, mut forgotten) = (Vec::new(), Vec::new(), Vec::new());
        let (mut revised_rows, mut rows) = (Vec::new(), Vec::new());
        for mut incoming in pages {
            let Some(known) = self.still_known(&incoming) else {
                arrivals.push(Arrival::Unchanged);
                continue;
            };
            forgotten.extend(known.filter(|row| row.file != incoming.file).cloned());
            let row =
                SourceFileRow { original: incoming.body.original.take(), ..self.row(&incoming) };
            let commit = incoming.commit.take();
            let Plan { arrival, revision, row } = batch.plan(row, known, incoming).await?;
            if revision.is_some() { &mut revised_rows } else { &mut rows }.push(row);
            revisions.extend(revision.map(|revision| Revision {
                source_id: Some(self.source_id.clone()),
                commit,
                ..revision
            }));
            arrivals.push(arrival);
        }
        let written = writer.put(revisions, Cause { via: "import", reason: "Imported" }).await?;
        for (row, current) in revised_rows.iter_mut().zip(written) {
            row.page_number = Some(current.page.number);
            if row.base_text.is_none() {
                row.base_version.get_or_insert(current.version.id);
            }
        }
        rows.append(&mut revised_rows);
        self.commit(writer, forgotten, rows).await.map(|()| arrivals)
    }
}

impl Batch<'_, '_> {
    async fn plan(
        &mut self,
        row: SourceFileRow,
        known: Option<&SourceFileRow>,
        incoming: Incoming<IncomingPage>,
    ) -> Result<Plan> {
        let Some(known) = known else { return self.create(row, incoming).await };
        let site = &self.writer.door.site;
        match site.any_page(known.page_number.unwrap_or(-1), &mut self.writer.tx).await? {
            Some(page) if !page.is_binned || known.gone != 0 => {
                self.update(row, known, page, incoming).await
            }
            None if known.gone != 0 => self.create(row, incoming).await,
            // Deleted in the wiki, it does not come back by itself.
            _ if row.hash == known.hash => {
                Ok(Plan { arrival: Arrival::Unchanged, revision: None, row: with_past(row, known) })
            }
            _ => {
                let conflict = Some(incoming.body.text.text().into());
                Ok(Plan {
                    arrival: Arrival::Conflict,
                    revision: None,
                    row: SourceFileRow { conflict, ..with_past(row, known) },
                })
            }
        }
    }

    async fn create(
        &mut self,
        mut row: SourceFileRow,
        incoming: Incoming<IncomingPage>,
    ) -> Result<Plan> {
        let Incoming { placement, body: IncomingPage { name, text, .. }, .. } = incoming;
        let there = self.page_at(&placement.locale, &placement.path).await?;
        // A page of the wiki's own, whose exported file has been copied here.
        if let Some(page) = there.filter(|page| page.source_id.is_none())
            && stored_file(&mut self.writer.tx, &page.version_id).await? == text.text()
        {
            (row.page_number, row.base_version) =
                (Some(page.number.into()), Some(page.version_id.clone()));
            return Ok(Plan { arrival: Arrival::Unchanged, revision: None, row });
        }
        row.path = self.free_path(&placement, None).await?;
        let updated_at = text.fields.updated().unwrap_or(incoming.updated_at);
        let created_at = text.fields.created().unwrap_or(incoming.created_at.min(updated_at));
        let title = text.title().map_or(name, str::to_owned);
        let revision = Revision::new(placement.locale, row.path.clone(), title, text, updated_at);
        let revision = Revision { place: placement.place, created_at, ..revision };
        Ok(Plan { arrival: Arrival::Created(row.path.clone()), revision: Some(revision), row })
    }

    async fn update(
        &mut self,
        row: SourceFileRow,
        known: &SourceFileRow,
        page: Arc<Page>,
        incoming: Incoming<IncomingPage>,
    ) -> Result<Plan> {
        let Incoming { placement, body: IncomingPage { name, text: theirs, .. }, .. } = incoming;
        let ours = stored_file(&mut self.writer.tx, &page.version_id).await?;
        // A date that an edit left alone does not date that edit.
        let dates = [theirs.fields.updated(), Some(incoming.updated_at)];
        let updated_at = dates
            .into_iter()
            .flatten()
            .find(|date| *date > page.updated_at)
            .unwrap_or_else(time::now);
        let mut row = SourceFileRow { path: known.path.clone(), ..with_past(row, known) };
        let (file, mut arrival) = match row.hash == known.hash {
            true => (self.writer.parse(&ours, theirs.markup), Arrival::Unchanged),
            false => self.merge(&ours, theirs, &mut row).await?,
        };
        let is_same_text = file.text() == ours;
        let title = file.title().map_or(name, str::to_owned);
        let mut revision =
            Revision { title, updated_at, is_binned: false, ..Revision::of(page.clone(), file) };
        // Of two moves the later one stands.
        let follows_file = !was_moved_in_wiki(&page, known)
            || row.file != known.file && placement.place != known.place;
        let is_relocated = (&placement.locale, &placement.place) != (&known.locale, &known.place);
        if follows_file {
            revision.place.clone_from(&placement.place);
        }
        if follows_file && is_relocated || page.is_binned {
            row.path = self.free_path(&placement, Some(&page)).await?;
            (revision.locale, revision.path, revision.place) =
                (placement.locale, row.path.clone(), placement.place);
            if arrival != Arrival::Conflict {
                arrival = if page.is_binned { Arrival::Created } else { Arrival::Moved }(
                    row.path.clone(),
                );
            }
        } else if is_same_text {
            if row.base_text.is_none() {
                row.base_version.get_or_insert_with(|| page.version_id.clone());
            }
            let arrival = if arrival == Arrival::Conflict { arrival } else { Arrival::Unchanged };
            return Ok(Plan { arrival, revision: None, row });
        }
        Ok(Plan { arrival, revision: Some(revision), row })
    }

    /// The page's next text. It leaves in `row` what the next merge starts from.
    async fn merge(
        &mut self,
        ours: &str,
        theirs: PageFile,
        row: &mut SourceFileRow,
    ) -> Result<(PageFile, Arrival)> {
        let (base, their_text) = (base_text(row, &mut self.writer.tx).await?, theirs.text());
        let merged = merge(&base, ours, &their_text, Clash::Ours);
        let (before, secrets) = (
            self.writer.parse(split_front_matter(&base).0, Markup::Markdown).fields,
            &self.writer.door.site.shared.secrets,
        );
        let becomes_draft = theirs.is_draft() && !before.draft;
        let (file, arrival) = if !merged.is_clean || merged.text.len() > MAX_PAGE_BYTES {
            row.conflict = Some(their_text.into());
            // A tag can keep readers out, so it does not wait either.
            (
                self.writer.parse(ours, theirs.markup).with_tags(
                    theirs.fields.tags.iter().filter(|tag| !before.tags.contains(tag)),
                    secrets,
                ),
                Arrival::Conflict,
            )
        } else if merged.text == their_text {
            (row.conflict, row.base_version, row.base_text) = (None, None, None);
            (theirs, Arrival::Updated)
        } else {
            (row.conflict, row.base_version, row.base_text) = (None, None, Some(their_text.into()));
            (self.writer.parse(&merged.text, theirs.markup), Arrival::Merged)
        };
        Ok((if becomes_draft { file.into_draft(secrets) } else { file }, arrival))
    }

    async fn free_path(&mut self, placement: &Placement, own: Option<&Page>) -> Result<String> {
        for path in placement.numbered_paths() {
            let there = self.page_at(&placement.locale, &path).await?;
            if there.is_none_or(|there| own.is_some_and(|own| own.number == there.number))
                && self.taken.insert((placement.locale.clone(), path.clone()))
            {
                return Ok(path);
            }
        }
        unreachable!("numbers do not run out")
    }

    async fn page_at(&mut self, locale: &str, path: &str) -> Result<Option<Arc<Page>>> {
        self.writer.door.site.page_at(locale, path, &mut self.writer.tx).await
    }
}

fn with_past(row: SourceFileRow, known: &SourceFileRow) -> SourceFileRow {
    let SourceFileRow { page_number, base_version, base_text, conflict, .. } = known.clone();
    SourceFileRow { page_number, base_version, base_text, conflict, ..row }
}
