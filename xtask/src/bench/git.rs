//! Pulling a commit of one file, at both sizes.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use super::client::Client;
use super::server::Server;
use super::{Bench, median, milliseconds, scale, until_first_search};

const ROUNDS: usize = 7;
const PATIENCE: Duration = Duration::from_secs(60);

impl Bench {
    pub(super) async fn pulls(&self) -> Result<()> {
        let (few, many) =
            (pull_times(&self.path, 1).await?, pull_times(&self.path, scale::COPIES).await?);
        println!(
            "\n| A commit of one file, in ms | The folder | {} copies | Times slower |\n|---|--:|--:|--:|",
            scale::COPIES
        );
        for (name, (few, many)) in ["From a push notification until it is found", "`sync now`"]
            .into_iter()
            .zip(few.into_iter().zip(many))
        {
            println!("| {name} | {few:.0} | {many:.0} | {:.1} |", many / few);
        }
        Ok(())
    }
}

async fn pull_times(folder: &Path, copies: usize) -> Result<[f64; 2]> {
    let repository = scale::copied(folder, copies)?;
    let git = |words: &str| {
        let identity =
            ["-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"];
        crate::run(
            Command::new("git").current_dir(&repository).args(identity).args(words.split(' ')),
        )
    };
    ["init --quiet --initial-branch=main", "add --all", "commit --quiet --message=First"]
        .into_iter()
        .try_for_each(git)?;
    let mut server = Server::new(None)?;
    server.commands(&["config set mcp.rateLimitPerMinute 0", "config set sync.pollSeconds 0"])?;
    server.command(&["sync", "add", &repository.path().to_string_lossy()])?;
    let (token, secret) = (
        server.token("admin", "mcp:read,pages:read")?,
        server.command(&["sync", "status"])?["notificationSecret"].take(),
    );
    let mut client =
        Client::connect(until_first_search(&mut server, None, &token).await?.0, &token).await?;
    let mut times = [Vec::new(), Vec::new()];
    for round in 0..2 * ROUNDS {
        let word = format!("pulled{}", "x".repeat(round + 1));
        std::fs::write(repository.path().join("bench.md"), format!("# Bench\n\n{word}\n"))?;
        ["add bench.md", "commit --quiet --message=Change"].into_iter().try_for_each(git)?;
        let start = Instant::now();
        match round % 2 {
            0 => client.notify_of_push(secret.as_str().unwrap_or_default()).await?,
            _ => _ = server.command(&["sync", "now"])?,
        }
        while client.call("search_pages", json!({"query": format!("\"{word}\"")})).await?.answer()["totalHits"]
            != 1
        {
            ensure!(start.elapsed() < PATIENCE, "the commit never arrived");
            tokio::time::sleep(Duration::from_millis(2)).await;
        }
        times[round % 2].push(start.elapsed());
        while server.command(&["sync", "status"])?["isRunning"] == true {}
    }
    Ok(times.map(|times| milliseconds(median(times))))
}
