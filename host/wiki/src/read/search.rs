//! Search, with the actor's rights applied before anything is counted.

use super::{Filter, Listing, Order, Reader, Seen, Window};
use crate::indexer::Indexer;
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
            let wanted = (*filter != Filter::default()).then(|| {
                let mut wanted = vec![false; view.catalog.pages.len()];
                view.each_admitted(filter, |page, _| wanted[page.number as usize] = true);
                wanted
            });
            let found = snapshot.search(
                query,
                &view.audience(&snapshot),
                wanted.as_deref(),
                window.range(),
            )?;
            if found.total == 0 {
                view.require_known_locales(filter)?;
            }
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
