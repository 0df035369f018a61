//! Keeps a site's search index in step with its catalog.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;
use tokio::runtime::Handle;
use tokio::sync::{Mutex, OnceCell};
use wikicell_search::{Document, Index, Section, Snapshot};
use wikicell_store::Span;

use crate::page::Page;
use crate::site::Site;
use crate::text::utf8;
use crate::{Result, Secrets};

const PAGES_PER_QUERY: usize = 64;

#[derive(Default)]
pub(crate) struct Indexer {
    index: OnceCell<Index>,
    turn: Mutex<()>,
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

async fn update(site: Arc<Site>, from: i64) -> Result<()> {
    let span = Span { after: from, until: site.catalog.read().position };
    site.mark_index(span.until).await?;
    let changes = if from == 0 { None } else { site.db().await?.changes(span).await? };
    let changed: Option<BTreeSet<u32>> = changes.map(|changes| {
        changes.iter().filter_map(|change| Some(change.page_number? as u32)).collect()
    });
    let pages: Vec<Arc<Page>> = {
        let catalog = site.catalog.read();
        match &changed {
            Some(numbers) => {
                numbers.iter().filter_map(|number| catalog.page(*number)).cloned().collect()
            }
            None => catalog.pages.iter().flatten().cloned().collect(),
        }
    };
    finished(tokio::task::spawn_blocking(move || {
        let batch = site.indexer.index.get().expect("opened before any update").batch()?;
        match changed {
            Some(numbers) => numbers.into_iter().for_each(|number| batch.remove(number)),
            None => batch.clear()?,
        }
        for pages in pages.chunks(PAGES_PER_QUERY) {
            let versions: Vec<&str> = pages.iter().map(|page| &*page.version_id).collect();
            let mut texts = Handle::current()
                .block_on(async { Result::<_>::Ok(site.db().await?.texts(&versions).await?) })?;
            texts.sort_by_key(|(id, _)| versions.iter().position(|version| version == id));
            let documents = pages.par_iter().zip(texts).map(|(page, (_, text))| {
                Ok(document(page, &utf8(text.content)?, &site.shared.secrets))
            });
            for document in documents.collect::<Result<Vec<_>>>()? {
                batch.add(&document)?;
            }
        }
        Ok(batch.commit(span.until)?)
    }))
    .await
}

fn document(page: &Page, content: &str, secrets: &Secrets) -> Document {
    let passages = page.markup().analyse(&secrets.scrub(content)).passages.into_iter();
    Document {
        page: page.number,
        locale: page.locale.clone(),
        title: page.title.clone(),
        description: page.description.clone(),
        // Again, because taking markup out can join a secret that it had split.
        sections: passages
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
