//! Suggestions, comments, terms and releases, one call at a time, and their screens.

use anyhow::{Context, Result};
use serde_json::json;

use super::client::Client;
use super::writes::Timer;
use super::{Run, WRITING};

const ROUNDS: usize = 50;

impl Run<'_> {
    pub(super) async fn review(&self) -> Result<()> {
        // Only with no limit on writes is there no pause between comments.
        self.server.commands(&["plugin enable releases", "config set mcp.writesPerMinute 0"])?;
        let (mut timer, content) = (
            Timer::new(self.client().await?),
            format!("First of the benchmark.\n\n{}", self.prose(15_000)),
        );
        let release = timer.client.call("create_release", json!({"name": "Bench"})).await?.answer()
            ["id"]
            .take();
        let mut screens = Vec::new();
        for round in 0..ROUNDS {
            let (path, name) = (format!("bench/review-{round}"), format!("Term {round}"));
            let page = timer
                .client
                .call(
                    "create_page",
                    json!({"path": path, "title": "Bench", "content": content, "reason": "r"}),
                )
                .await?
                .answer();
            timer.client.call("get_page", json!({ "path": path })).await?;
            timer.call("get_page", ", 15 KB", json!({ "path": path })).await?;
            let mut change = json!({"path": path, "baseVersionId": page["versionId"], "reason": "r", "edits": [{"oldText": "First of the benchmark", "newText": "Start of the benchmark"}]});
            let filed = timer.call("suggest_edit", "", change.clone()).await?;
            screens.push(format!(
                "/_review/{}",
                filed["suggestionId"].as_str().context("nothing was filed")?
            ));
            change["release"] = release.clone();
            timer.call("add_to_release", "", change).await?;
            timer
                .call(
                    "post_comment",
                    "",
                    json!({"path": path, "content": "Why?", "quotes": ["First of the benchmark"]}),
                )
                .await?;
            timer.call("list_comments", "", json!({ "path": path })).await?;
            let term =
                timer.call("define_term", "", json!({"name": name, "definition": "One."})).await?;
            timer.call("update_term", "", json!({"name": name, "expectedUpdatedAt": term["updatedAt"], "definition": "Two."})).await?;
            timer.call("lookup_term", "", json!({ "name": name })).await?;
            timer.call("list_terms", "", json!({})).await?;
            timer.call("create_release", "", json!({ "name": name })).await?;
            timer.call("list_releases", "", json!({})).await?;
        }
        let label = format!(", {ROUNDS} pages");
        let version =
            timer.call("get_release", &label, json!({ "release": release })).await?["version"]
                .take();
        let (mut browser, release_screen) = (
            self.signed_in().await?,
            format!("/_releases/{}", release.as_str().unwrap_or_default()),
        );
        browser.browse("/_inbox", Some("folder=")).await?;
        for suggestion in &screens[..10] {
            for (name, path) in [
                ("a suggestion", &**suggestion),
                ("the queue", "/_review"),
                ("the release", &release_screen),
                ("the glossary", "/_glossary"),
                ("the inbox", "/_inbox"),
            ] {
                let start = std::time::Instant::now();
                browser.browse(path, None).await?;
                timer.note(format!("screen: {name}"), start.elapsed());
            }
        }
        timer.client = Client::connect(
            self.address,
            &self.server.token("admin", &format!("{WRITING},mcp:publish"))?,
        )
        .await?;
        timer
            .call("publish_release", &label, json!({"release": release, "version": version}))
            .await?;
        timer.print();
        Ok(())
    }
}
