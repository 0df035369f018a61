//! Putting a change in the outbox, in the transaction that makes it.

use std::collections::HashSet;

use wikicell_store::{AssetRow, CurrentPage, OutboxRow, SourceFileRow};

use crate::catalog::Catalog;
use crate::folders::outgoing;
use crate::write::Writer;
use crate::{Placement, Result, Standing, path, time};

/// Changes that follow each other closely go out in one push.
const GATHERING: i64 = 2000;

pub(crate) fn outbox_row(CurrentPage { page, version }: &CurrentPage) -> OutboxRow {
    let Placement { locale, place, path } =
        Placement::of_page(&page.locale, &page.place, &page.path);
    let trailers = [("Agent", &version.token_name), ("Reviewed-by", &version.reviewer)];
    let trailers = trailers.iter().filter(|(_, value)| !value.is_empty());
    let trailers: String = trailers.map(|(name, value)| format!("\n{name}: {value}")).collect();
    OutboxRow {
        page_number: Some(page.number),
        version_id: page.deleted_at.is_none().then(|| version.id.clone()),
        locale,
        place,
        path,
        author: version.author.clone(),
        message: format!("{}\n{trailers}", version.reason),
        at: version.created_at,
        ..OutboxRow::default()
    }
}

pub(crate) fn asset_outbox_row(asset: &AssetRow) -> OutboxRow {
    let AssetRow { path, author, updated_at: at, .. } = asset.clone();
    OutboxRow {
        place: path.clone(),
        message: format!("Add {path}"),
        path,
        author,
        at,
        ..OutboxRow::default()
    }
}

impl Catalog {
    pub fn synced_source(&self) -> Option<&wikicell_store::SourceRow> {
        self.sources.iter().find(|source| source.is_synced != 0)
    }
}

impl Writer<'_> {
    /// Whether a change at any of these paths may concern the remote.
    pub(crate) fn is_synced<'p>(&self, paths: impl IntoIterator<Item = &'p str>) -> bool {
        let view = self.door.view();
        view.catalog
            .synced_source()
            .is_some_and(|source| paths.into_iter().any(|path| path::is_under(path, &source.mount)))
    }

    pub(crate) async fn send_later(&mut self, mut rows: Vec<OutboxRow>) -> Result<()> {
        if !rows.is_empty() {
            rows.iter_mut().for_each(|row| {
                (row.batch, row.occasion) = (self.batch.clone(), self.occasion.clone())
            });
            self.tx.extend_outbox(rows).await?;
            self.tx.hasten_remote(time::now() + GATHERING).await?;
        }
        Ok(())
    }

    /// Sends a file's page as it stands, in the actor's name.
    pub(crate) async fn send_again(&mut self, file: &SourceFileRow, reason: &str) -> Result<()> {
        if self.door.view().catalog.synced_source().is_none_or(|source| source.id != file.source_id)
        {
            return Ok(());
        }
        let (author, message) = (self.door.actor_name().to_owned(), reason.to_owned());
        let row = OutboxRow {
            author,
            message,
            at: time::now(),
            ..self.as_it_stands(file.page_number).await?
        };
        self.send_later(vec![row]).await
    }

    /// Sends what the wiki held before it had the remote, each page under its last author.
    pub(super) async fn send_differences(
        &mut self,
        source: &wikicell_store::SourceRow,
    ) -> Result<()> {
        self.door.site.load_skipped_pages().await?;
        let files = self.tx.source_files(&source.id).await?.into_iter();
        let items = outgoing(
            &self.door.view().catalog,
            files.map(|row| (source.mount.clone(), row)).collect(),
        );
        let waiting: HashSet<_> =
            self.tx.outbox().await?.into_iter().map(|row| (row.page_number, row.path)).collect();
        let mut rows = Vec::new();
        for item in items
            .iter()
            .filter(|item| item.mount == source.mount && item.standing != Standing::Unchanged)
        {
            let number = item
                .page
                .as_ref()
                .map(|page| page.number.into())
                .or(item.row.as_ref().and_then(|row| row.page_number));
            let asset =
                self.door.view().catalog.assets.get(&item.placement.path).map(asset_outbox_row);
            let row = if number.is_some() { Some(self.as_it_stands(number).await?) } else { asset };
            rows.extend(row.filter(|row| !waiting.contains(&(row.page_number, row.path.clone()))));
        }
        rows.sort_by_key(|row| row.at);
        rows.iter_mut().for_each(|row| row.batch = crate::ids::new_id());
        Ok(self.tx.extend_outbox(rows).await?)
    }

    /// The files that the wiki has deleted or renamed, each with its page.
    pub(crate) async fn withdrawn_files(
        &mut self,
        source: &str,
    ) -> Result<HashSet<(Option<i64>, String)>> {
        if self.door.view().catalog.synced_source().is_none_or(|synced| synced.id != source) {
            return Ok(HashSet::new());
        }
        let rows = self.tx.outbox().await?.into_iter().filter(|row| row.old_file != row.file);
        Ok(rows.filter_map(|row| Some((row.page_number, row.old_file?))).collect())
    }

    async fn as_it_stands(&mut self, page_number: Option<i64>) -> Result<OutboxRow> {
        let purged = || OutboxRow {
            page_number,
            author: self.door.actor_name().to_owned(),
            message: "Deleted".to_owned(),
            at: time::now(),
            ..OutboxRow::default()
        };
        Ok(self.tx.page(page_number.unwrap_or(-1)).await?.as_ref().map_or_else(purged, outbox_row))
    }
}
