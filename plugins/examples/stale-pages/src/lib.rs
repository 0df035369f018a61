//! Finds the old pages that many others link to, where a review helps the most readers.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use wikicell_sdk::pages::{self, Order};
use wikicell_sdk::{
    Answer, Filter, List, PageRow, Result, Window, answer, arguments, context, plugin, tool,
};

/// The most that the host hands out at a time.
const WINDOW: u32 = 1000;
/// So few that their links mostly fit one window.
const PAGES_AT_ONCE: usize = 50;

#[arguments]
struct Settings {
    /// How many other pages must link to a page for it to be listed.
    #[argument(default = 3, min = 1)]
    min_backlinks: usize,
}

#[arguments]
struct Query {
    /// A page is old if it has not changed since this day, such as 2025-01-31.
    before: String,
    /// Only pages under this path.
    path: Option<String>,
    /// Only pages in this locale, and links from it.
    locale: Option<String>,
    #[argument(default = 20, min = 1, max = 100)]
    limit: u32,
    #[argument(default = 0)]
    offset: u32,
}

#[answer]
struct StalePage {
    #[answer(flatten)]
    page: PageRow,
    backlinks: usize,
}

/// List old pages that many others link to, the most linked first. Review these first.
#[tool(capabilities(pages), feature = "backlinks")]
fn find_stale_pages(query: Query) -> Result<Answer> {
    let Settings { min_backlinks } = context::config()?;
    let (sources, old) = (Filter::new(), Filter::new());
    old.updated_before(&query.before)?;
    old.under(&query.path.unwrap_or_default());
    let locales = Vec::from_iter(query.locale.filter(|locale| !locale.is_empty()));
    sources.locales(&locales);
    old.locales(&locales);

    let mut stale = all_pages(&old, |page| StalePage { page, backlinks: 0 })?;
    if !stale.is_empty() {
        let counts = count_backlinks(&all_pages(&sources, |page| page.id)?)?;
        stale.iter_mut().for_each(|each| each.backlinks = *counts.get(&each.page.id).unwrap_or(&0));
    }
    stale.retain(|each| each.backlinks >= min_backlinks);
    // A stable sort, so that the oldest of equals stays first.
    stale.sort_by_key(|each| Reverse(each.backlinks));
    let window = stale.iter().skip(query.offset as usize).take(query.limit as usize);
    List::new("pages", query.offset, stale.len() as u32).with_total("total").answer(window)
}

/// The oldest first.
fn all_pages<T>(filter: &Filter, keep: fn(PageRow) -> T) -> Result<Vec<T>> {
    let mut all = Vec::new();
    loop {
        let window = Window { offset: all.len() as u32, limit: WINDOW };
        let found = pages::list_pages(filter, Order::OldestFirst, window)?;
        all.extend(found.pages.into_iter().map(keep));
        if all.len() >= found.total as usize {
            return Ok(all);
        }
    }
}

/// By page id. Asking each old page for its backlinks would take two host calls a page.
fn count_backlinks(sources: &[String]) -> Result<HashMap<String, usize>> {
    let mut counts = HashMap::new();
    for batch in sources.chunks(PAGES_AT_ONCE) {
        // A page that links to another ten times counts once.
        let mut pairs = HashSet::new();
        for offset in (0..).step_by(WINDOW as usize) {
            let found = pages::links(batch, Window { offset, limit: WINDOW })?;
            let resolved =
                found.links.into_iter().filter_map(|link| Some((link.source, link.page?.id)));
            pairs.extend(resolved.filter(|(source, target)| source != target));
            if offset + WINDOW >= found.total {
                break;
            }
        }
        pairs.into_iter().for_each(|(_, target)| *counts.entry(target).or_default() += 1);
    }
    Ok(counts)
}

plugin!("stale-pages", [find_stale_pages], config = Settings);
