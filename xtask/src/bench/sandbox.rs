//! What a call costs in each language, and what one person's runaway calls cost another.

use anyhow::{Context, Result};
use serde_json::json;
use tokio::task::JoinSet;

use super::client::Client;
use super::{Run, milliseconds};
use crate::repository;

const SPINNERS: usize = 32;

impl Run<'_> {
    pub(super) async fn sandbox(&self) -> Result<()> {
        for language in &self.bench.languages {
            self.empty_call(language).await?;
        }
        let misbehave = repository().join("tests/components/misbehave.wasm");
        self.server.command(&["plugin", "install", "--yes", &misbehave.to_string_lossy()])?;
        let (tool, calls) = self.workload.reads().swap_remove(0);
        let exchanges = self.exchanges(tool, calls).await?;
        let measure = async || {
            anyhow::Ok([
                self.drive(self.address, &exchanges, 1).await?,
                self.drive(self.address, &exchanges, self.bench.connections).await?,
            ])
        };
        let quiet = measure().await?;
        let (token, mut spinners) = (self.server.token("admin", "mcp:read")?, JoinSet::new());
        for _ in 0..SPINNERS {
            let mut client = Client::connect(self.address, &token).await?;
            spinners.spawn(async move { while client.attempt("spin", json!({})).await.is_ok() {} });
        }
        let busy = measure().await?;
        println!(
            "\n| {tool} beside {SPINNERS} spinning calls | Quiet median ms | p99 ms | p99 over quiet median | Throughput kept |\n|---|--:|--:|--:|--:|"
        );
        for ((quiet, busy), connections) in quiet.iter().zip(busy).zip([1, self.bench.connections])
        {
            let (usual, slowest) = (milliseconds(quiet.median), milliseconds(busy.slowest_percent));
            println!(
                "| {connections} at once | {usual:.2} | {slowest:.2} | {:.1} | {:.0}% |",
                slowest / usual,
                100.0 * busy.per_second / quiet.per_second
            );
        }
        Ok(())
    }

    async fn empty_call(&self, language: &str) -> Result<()> {
        let project = repository().join("xtask/empty").join(language);
        let built = self.server.command(&["plugin", "build", &project.to_string_lossy()])?;
        let file = built["file"].as_str().context("no file was built")?;
        self.server.command(&[
            "plugin",
            "install",
            "--yes",
            "--prefix",
            &format!("{language}_"),
            file,
        ])?;
        let exchanges = self.exchanges(&format!("{language}_empty"), vec![json!({})]).await?;
        let (alone, busy) = (
            self.drive(self.address, &exchanges, 1).await?,
            self.drive(self.address, &exchanges, self.bench.connections).await?,
        );
        println!(
            "an empty call in {language}: {:.2} ms alone, {:.0} a second under load",
            milliseconds(alone.median),
            busy.per_second
        );
        Ok(())
    }
}
