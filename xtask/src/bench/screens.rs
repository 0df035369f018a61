//! The browser's screens, one request at a time, beside get_page of the same pages.

use std::time::Instant;

use anyhow::{Context, Result};
use url::Url;

use super::client::Client;
use super::workload::Page;
use super::{Run, median, milliseconds};

/// Few enough to stay in the server's memory, as a team's usual pages do.
const MOST_PAGES: usize = 300;

impl Run<'_> {
    pub(super) async fn signed_in(&self) -> Result<Client> {
        let (mut browser, link) =
            (self.client().await?, self.server.command(&["user", "link", "bench"])?);
        browser
            .browse(
                Url::parse(link["url"].as_str().context("no link was printed")?)?.path(),
                Some(""),
            )
            .await?;
        Ok(browser)
    }

    pub(super) async fn screens(&self) -> Result<()> {
        let (mut browser, (tool, mut calls)) =
            (self.signed_in().await?, self.workload.reads().swap_remove(0));
        calls.truncate(MOST_PAGES);
        self.exchanges(tool, calls.clone()).await?;
        let read = milliseconds(median(
            self.exchanges(tool, calls).await?.iter().map(|exchange| exchange.time).collect(),
        ));
        println!(
            "\n| Screen, one at a time | Median KB | Median ms | Times {tool} ({read:.2} ms) |\n|---|--:|--:|--:|"
        );
        let view = |page: &Page| {
            Url::parse(&page.url).map(|url| url.path().to_owned()).unwrap_or_default()
        };
        let search = |page: &Page| {
            format!(
                "/_search?q={}",
                url::form_urlencoded::byte_serialize(page.title.as_bytes()).collect::<String>()
            )
        };
        for (name, path_of) in [
            ("page, its first view", view as fn(&Page) -> String),
            ("page", view),
            ("search", search),
            ("history", |page| format!("/_page/{}/history", page.id)),
            ("editor", |page| format!("/_page/{}/edit", page.id)),
            ("recent changes", |_| "/_recent".to_owned()),
        ] {
            let (mut times, mut sizes) = (Vec::new(), Vec::new());
            for path in self.workload.pages.iter().take(MOST_PAGES).map(path_of) {
                let start = Instant::now();
                sizes.push(browser.browse(&path, None).await?.1.len());
                times.push(start.elapsed());
            }
            let time = milliseconds(median(times));
            println!("| {name} | {} | {time:.2} | {:.1} |", median(sizes) / 1000, time / read);
        }
        Ok(())
    }
}
