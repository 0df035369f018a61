//! Keeps a site's search index in step with its catalog.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use rayon::prelude::*;
use tokio::runtime::Handle;
use tokio::sync::{Mutex, OnceCell};
use wikicell_markdown::Passage;
use wikicell_search::{Batch, Document, Index, Section, Snapshot};
use wikicell_store::Span;

use crate::feed::{Feed, PAUSE};
use crate::page::Page;
use crate::site::Site;
use crate::text::utf8;
use crate::{Result, Secrets};

const PAGES_PER_QUERY: usize = 64;

#[derive(Default)]
pub(crate) struct Indexer {
    index: OnceCell<Index>,
    turn: Mutex<()>,
    pub feed: Feed,
}

impl Indexer {
    /// The index, once it holds everything that the catalog does now.
    pub async fn current(site: &Arc<Site>) -> Result<Arc<Snapshot>> {
        let wanted = site.catalog.read().position;
        let snapshot = site.indexer.index.get().map(Index::snapshot);
        if let Some(snapshot) = snapshot.filter(|snapshot| snapshot.position() >= wanted) {
            return Ok(snapshot);
        }
        // As a task of its own, the work is not lost when the caller gives up.
        let site = site.clone();
        finished(tokio::spawn(async move {
            let _turn = site.indexer.turn.lock().await;
            let index = site.indexer.index.get_or_try_init(|| open(&site)).await?;
            // Searches that waited together find the work done by the first of them.
            if index.snapshot().position() < wanted {
                update(site.clone(), index.snapshot().position()).await?;
            }
            Ok(index.snapshot())
        }))
        .await
    }

    pub async fn rest(site: Arc<Site>) -> Result<()> {
        let close =
            move || Ok(site.indexer.index.get().map_or(Ok(()), Index::close_idle_writer)?);
        finished(tokio::task::spawn_blocking(close)).await
    }
}

async fn finished<T>(task: tokio::task::JoinHandle<Result<T>>) -> Result<T> {
    task.await.map_err(|error| wikicell_search::Error::Io(error.into()))?
}

async fn open(site: &Site) -> Result<Index> {
    let instance = site.shared.store.instance_id().await?;
    // The index holds scrubbed text, so other secrets make it another index.
    let identity = format!("{instance}:{}", site.shared.secrets.fingerprint(&instance));
    let folder = site.index_folder();
    let newest = site.marked_position().await?;
    finished(tokio::task::spawn_blocking(move || Ok(Index::open(&folder, &identity, newest)?)))
        .await
}

async fn update(site: Arc<Site>, mut position: i64) -> Result<()> {
    finished(tokio::task::spawn_blocking(move || {
        let batch = site.indexer.index.get().expect("opened before any update").batch()?;
        // A whole import goes into one commit.
        loop {
            let is_last = !site.indexer.feed.is_open();
            let span = Span { after: position, until: site.catalog.read().position };
            if span.until > position {
                add_changes(&site, &batch, span)?;
            } else if !is_last {
                std::thread::sleep(PAUSE);
            }
            position = span.until;
            if is_last {
                break;
            }
        }
        Handle::current().block_on(site.mark_index(position))?;
        Ok(batch.commit(position)?)
    }))
    .await
}

/// It blocks.
fn add_changes(site: &Site, batch: &Batch, span: Span) -> Result<()> {
    let runtime = Handle::current();
    let changes = if span.after == 0 {
        None
    } else {
        runtime.block_on(async { Result::<_>::Ok(site.db().await?.changes(span).await?) })?
    };
    let pages: Vec<Arc<Page>> = match changes {
        Some(changes) => {
            let numbers: BTreeSet<u32> =
                changes.iter().filter_map(|change| Some(change.page_number? as u32)).collect();
            numbers.iter().for_each(|number| batch.remove(*number));
            let catalog = site.catalog.read();
            numbers.iter().filter_map(|number| catalog.page(*number)).cloned().collect()
        }
        None => {
            batch.clear()?;
            site.catalog.read().pages.iter().flatten().cloned().collect()
        }
    };
    let secrets = &site.shared.secrets;
    for pages in pages.chunks(PAGES_PER_QUERY) {
        let fed = Vec::from_iter(pages.iter().map(|page| site.indexer.feed.take(&page.version_id)));
        let unfed = Vec::from_iter(
            pages
                .iter()
                .zip(&fed)
                .filter(|(_, fed)| fed.is_none())
                .map(|(page, _)| &*page.version_id),
        );
        let texts: HashMap<_, _> = match unfed.is_empty() {
            true => HashMap::new(),
            false => runtime
                .block_on(async { Result::<_>::Ok(site.db().await?.texts(&unfed).await?) })?
                .into_iter()
                .collect(),
        };
        let documents = pages.par_iter().zip(fed).map(|(page, fed)| {
            // A page that has been purged meanwhile has no text, and a later change removes it.
            let content = || {
                utf8(
                    texts
                        .get(&page.version_id)
                        .map(|text| text.content.clone())
                        .unwrap_or_default(),
                )
            };
            let passages = fed.map_or_else(
                || {
                    Ok::<_, crate::Error>(
                        page.markup().analyse(&secrets.scrub(&content()?)).passages,
                    )
                },
                Ok,
            )?;
            Ok(document(page, passages, secrets))
        });
        for document in documents.collect::<Result<Vec<_>>>()? {
            batch.add(&document)?;
        }
    }
    Ok(())
}

fn document(page: &Page, passages: Vec<Passage>, secrets: &Secrets) -> Document {
    Document {
        page: page.number,
        locale: page.locale.clone(),
        title: page.title.clone(),
        name: secrets.scrub(crate::path::split(&page.path).1).into_owned(),
        description: page.description.clone(),
        // Again, because taking markup out can join a secret that it had split.
        sections: passages
            .into_iter()
            .map(|passage| Section {
                anchor: passage.anchor,
                text: secrets.scrub_string(passage.text),
                code: passage.code.into_iter().map(|code| secrets.scrub_string(code)).collect(),
            })
            .collect(),
    }
}

impl crate::Admin {
    /// How many of the site's changes this process has yet to index.
    pub async fn index_lag(&self) -> Result<i64> {
        let newest = self.site.db().await?.counters().await?.content;
        let indexed = self.site.indexer.index.get().map_or(0, |index| index.snapshot().position());
        Ok((newest - indexed).max(0))
    }
}
