//! What an agent's usual steps cost in context, whether identifiers are found, and search beside writes.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use serde_json::{Value, json};

use super::client::{Client, Exchange};
use super::{Run, median};

const MOST_QUESTIONS: usize = 500;
const WRITE_EVERY: Duration = Duration::from_millis(100);

impl Run<'_> {
    pub(super) async fn answers(&self) -> Result<()> {
        self.identifiers().await?;
        self.context().await?;
        let searches = self.usual("search_pages").await?;
        let quiet = self.drive(self.address, &searches, self.bench.connections).await?.per_second;
        let (changing, mut writes) =
            (Vec::from_iter(searches.into_iter().map(Exchange::with_any_answer)), 0);
        let busy = tokio::select! {
            busy = self.drive(self.address, &changing, self.bench.connections) => busy?.per_second,
            failed = self.keep_writing(&mut writes) => return failed,
        };
        let rate = writes as f64 / self.bench.seconds;
        println!(
            "searches beside {rate:.1} writes a second: {:.0}% of their quiet throughput",
            100.0 * busy / quiet
        );
        Ok(())
    }

    async fn identifiers(&self) -> Result<()> {
        let all: BTreeSet<&str> =
            self.workload.pages.iter().flat_map(|page| page.identifiers()).collect();
        let drawn = Rng::with_seed(3).choose_multiple(all, MOST_QUESTIONS);
        let (mut client, mut missed) = (self.client().await?, Vec::new());
        for identifier in &drawn {
            let hit = client.call("search_pages", json!({ "query": identifier })).await?.answer()["results"][0].take();
            if hit.is_null()
                || !whole_text(&mut client, &hit)
                    .await?
                    .to_lowercase()
                    .contains(&identifier.to_lowercase())
            {
                missed.push(*identifier);
            }
        }
        let share = 100.0 - 100.0 * missed.len() as f64 / drawn.len().max(1) as f64;
        println!(
            "\nof {} identifiers, the first hit holds {share:.1}%; it lacks {:?}",
            drawn.len(),
            &missed[..missed.len().min(30)]
        );
        Ok(())
    }

    async fn context(&self) -> Result<()> {
        let (mut client, mut reading, mut correcting) =
            (self.client().await?, Vec::new(), Vec::new());
        let questions = self.workload.calls("search_pages").into_iter();
        for question in questions
            .filter(|call| call["query"].as_str().is_some_and(|query| query.ends_with('?')))
            .take(MOST_QUESTIONS)
        {
            let search = client.call("search_pages", question).await?;
            let hit = search.answer()["results"][0].take();
            let read = client
                .attempt("get_page", json!({"id": hit["id"], "section": hit["section"]}))
                .await?;
            let Some(text) = read.texts().into_iter().nth(1) else { continue };
            reading.push(search.text_bytes() + read.text_bytes());
            let Some(line) = text.lines().max_by_key(|line| line.len()) else { continue };
            let edits = json!([{"oldText": line, "newText": format!("{line} indeed")}]);
            let change = json!({"id": hit["id"], "baseVersionId": read.answer()["versionId"], "reason": "A word", "edits": edits});
            let write = client.attempt("update_page", change).await?;
            correcting.extend(
                write
                    .succeeded()
                    .then(|| search.text_bytes() + read.text_bytes() + write.text_bytes()),
            );
        }
        println!(
            "search, and read the section it points to: a median of {} bytes ({} questions)",
            median(reading.clone()),
            reading.len()
        );
        println!(
            "the same, and correct a word: {} bytes ({})",
            median(correcting.clone()),
            correcting.len()
        );
        Ok(())
    }

    /// Ends only by failing.
    pub(super) async fn keep_writing(&self, writes: &mut usize) -> Result<()> {
        let (mut client, mut clock) = (self.client().await?, tokio::time::interval(WRITE_EVERY));
        for (round, page) in self.workload.pages.iter().cycle().enumerate() {
            clock.tick().await;
            let version = client
                .call("get_page", json!({"id": page.id, "length": 0}))
                .await?
                .answer()["versionId"]
                .take();
            let change = json!({"id": page.id, "baseVersionId": version, "reason": "r", "description": format!("Round {round}")});
            *writes += usize::from(client.attempt("update_page", change).await?.succeeded());
        }
        Ok(())
    }
}

async fn whole_text(client: &mut Client, hit: &Value) -> Result<String> {
    let (mut text, mut offset) =
        (format!("{}\n", hit["title"].as_str().unwrap_or_default()), json!(0));
    while !offset.is_null() {
        let read = client.call("get_page", json!({"id": hit["id"], "offset": offset})).await?;
        text.extend(read.texts().into_iter().nth(1));
        offset = read.answer()["content"]["nextOffset"].take();
    }
    Ok(text)
}
