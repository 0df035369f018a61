//! Durable writes, one at a time, each beside a read of the same page.

use std::time::Duration;

use anyhow::Result;
use serde_json::{Value, json};

use super::client::Client;
use super::{Run, median, milliseconds};

const ROUNDS: usize = 100;

/// The times of each kind of call, in the order that the kinds were first made.
pub(super) struct Timer {
    pub client: Client,
    times: Vec<(String, Vec<Duration>)>,
}

impl Timer {
    pub fn new(client: Client) -> Self {
        Self { client, times: Vec::new() }
    }

    pub async fn call(&mut self, tool: &str, label: &str, arguments: Value) -> Result<Value> {
        let exchange = self.client.call(tool, arguments).await?;
        self.note(format!("{tool}{label}"), exchange.time);
        Ok(exchange.answer())
    }

    pub fn note(&mut self, name: String, time: Duration) {
        match self.times.iter_mut().find(|(known, _)| *known == name) {
            Some((_, times)) => times.push(time),
            None => self.times.push((name, vec![time])),
        }
    }

    pub fn print(self) {
        println!("\n| Call, one at a time | Median ms | Times the first |\n|---|--:|--:|");
        let first = milliseconds(median(self.times[0].1.clone()));
        for (name, times) in self.times {
            let time = milliseconds(median(times));
            println!("| {name} | {time:.2} | {:.1} |", time / first);
        }
    }
}

impl Run<'_> {
    pub(super) async fn writes(&self) -> Result<()> {
        let mut timer = Timer::new(self.client().await?);
        for kilobytes in [15, 150] {
            let (label, path) = (format!(", {kilobytes} KB"), format!("bench/{kilobytes}"));
            let content = format!("Round-0 of the benchmark.\n\n{}", self.prose(kilobytes * 1000));
            let mut page = timer
                .client
                .call(
                    "create_page",
                    json!({"path": path, "title": "Bench", "content": content, "reason": "r"}),
                )
                .await?
                .answer();
            for round in 0..ROUNDS {
                // The first read of a version loads it, and the usual one finds it in memory.
                timer.client.call("get_page", json!({ "path": path })).await?;
                timer.call("get_page", &label, json!({ "path": path })).await?;
                let edits = json!([{"oldText": format!("Round-{round} "), "newText": format!("Round-{} ", round + 1)}]);
                page = timer.call("update_page", &label, json!({"path": path, "baseVersionId": page["versionId"], "reason": "r", "edits": edits})).await?;
            }
        }
        let content = self.prose(15_000);
        for round in 0..ROUNDS {
            let (path, moved, name) = (
                format!("bench/new-{round}"),
                format!("bench/moved/{round}"),
                format!("{round}.txt"),
            );
            timer
                .call(
                    "create_page",
                    ", 15 KB",
                    json!({"path": path, "title": "Bench", "content": content, "reason": "r"}),
                )
                .await?;
            timer
                .call("move_page", "", json!({"path": path, "newPath": moved, "reason": "r"}))
                .await?;
            timer.call("delete_page", "", json!({"path": moved, "reason": "r"})).await?;
            timer
                .call(
                    "upload_asset",
                    ", 15 KB",
                    json!({"path": "bench", "name": name, "text": content}),
                )
                .await?;
            timer.call("get_asset", "", json!({"path": format!("bench/{name}")})).await?;
            timer.call("list_assets", "", json!({"path": "bench"})).await?;
        }
        timer.print();
        Ok(())
    }

    /// The wiki's own Markdown, less what an agent may not write.
    pub(super) fn prose(&self, bytes: usize) -> String {
        let pages = self.workload.pages.iter().filter(|page| {
            page.text.is_ascii()
                && !page.text.contains("<!-- include")
                && !page.text.contains("lock -->")
        });
        let mut text = String::new();
        for page in pages.cycle().take(bytes) {
            text.extend([&page.text, "\n\n"]);
            if text.len() >= bytes {
                break;
            }
        }
        text.truncate(bytes);
        text
    }
}
