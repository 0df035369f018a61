//! Search, with the actor's rights applied before anything is counted.

use std::sync::Arc;

use wikicell_search::{Reach, Visibility};

use super::view::View;
use super::{Filter, Listing, Order, Reader, Seen, Window, seen};
use crate::indexer::Indexer;
use crate::page::Page;
use crate::{Code, Result};

const LONGEST_QUERY: usize = 2000;
const MOST_HITS: usize = 100;

pub struct Hit {
    pub page: Seen,
    /// The anchor of the best passage; empty when that has no heading.
    pub section: String,
    pub snippet: String,
}

impl Reader<'_> {
    /// The best pages for `query`, or the newest that the filter admits when it is empty.
    pub async fn search(
        &self,
        query: &str,
        filter: &Filter,
        window: Window,
    ) -> Result<Listing<Hit>> {
        if query.chars().count() > LONGEST_QUERY {
            return Code::TooLarge
                .refuse(format!("A query has at most {LONGEST_QUERY} characters. Shorten it."));
        }
        let window = Window { limit: window.limit.min(MOST_HITS), ..window };
        if query.trim().is_empty() {
            let mut filter = filter.clone();
            filter.searchable_only();
            let newest = self.list(&filter, Order::NewestFirst, window);
            return Ok(newest.map(|page| Hit {
                page,
                section: String::new(),
                snippet: String::new(),
            }));
        }
        loop {
            let snapshot = Indexer::current(&self.door.site).await?;
            let view = self.door.view();
            // Or a page's new readers could be shown its text from before they were let in.
            if view.catalog.readers_changed_at > snapshot.position() {
                continue;
            }
            let found = snapshot.search(query, view.visibility(filter), window.range())?;
            let hits = found.hits.into_iter().filter_map(|hit| {
                Some(Hit {
                    page: view.numbered(hit.page)?,
                    section: hit.anchor,
                    snippet: hit.snippet,
                })
            });
            return Ok(Listing { total: found.total, items: hits.collect() });
        }
    }
}

impl View<'_> {
    fn visibility(&self, filter: &Filter) -> Vec<Visibility> {
        let admits_all = *filter == Filter::default();
        let visibility = |(reach, page): (&Reach, &Option<Arc<Page>>)| {
            let admits =
                || page.as_ref().is_some_and(|page| filter.admits(page, *reach == Reach::Head));
            Visibility {
                reach: *reach,
                wanted: *reach != Reach::Nothing && (admits_all || admits()),
            }
        };
        self.reach().iter().zip(&self.catalog.pages).map(visibility).collect()
    }

    fn reach(&self) -> Arc<[Reach]> {
        let actor = &self.door.actor;
        let mut cached = actor.reach.lock();
        if let Some((_, reach)) =
            cached.as_ref().filter(|(position, _)| *position == self.catalog.position)
        {
            return reach.clone();
        }
        let reach_of = |page: &Option<Arc<Page>>| {
            let page = page.as_ref().filter(|page| page.is_searchable)?;
            Some(if seen::is_locked(actor, page, seen::permissions(actor, page)?) {
                Reach::Head
            } else {
                Reach::Whole
            })
        };
        let reach =
            self.catalog.pages.iter().map(|page| reach_of(page).unwrap_or_default()).collect();
        cached.insert((self.catalog.position, reach)).1.clone()
    }
}
