//! Drives the release binary over HTTP, beside a bare handler that returns the same bytes.

mod answers;
pub mod bare;
mod client;
mod commands;
mod connections;
mod extremes;
mod git;
mod hosting;
mod judged;
mod load;
mod peer;
mod reads;
mod review;
mod sandbox;
mod scale;
mod screens;
mod server;
mod workload;
mod writes;

use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

use self::client::{Client, Exchange};
use self::load::Measured;
use self::server::Server;
use self::workload::Workload;

const WRITING: &str = "mcp:write,pages:write,assets:write,comments:write,glossary:write,approvals:write,releases:write";
/// The parts that share one served wiki, in the order that they run.
const PARTS: [&str; 9] = [
    "reads",
    "answers",
    "commands",
    "screens",
    "writes",
    "review",
    "connections",
    "extremes",
    "sandbox",
];

#[derive(clap::Args)]
pub struct Bench {
    /// A folder of Markdown
    path: PathBuf,
    /// How long each tool is driven
    #[arg(long, default_value_t = 3.0)]
    seconds: f64,
    #[arg(long, default_value_t = 16)]
    connections: usize,
    /// Only these tools, or these parts: reads, answers, commands, screens, writes, review,
    /// connections, extremes, sandbox, peer, judged, scale, git, sites
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Time an empty call in these languages: rust, js, python. Each needs its build tools
    #[arg(long, value_delimiter = ',')]
    languages: Vec<String>,
    /// Run the parts up to sandbox on this empty PostgreSQL database
    #[arg(long)]
    database_url: Option<String>,
    /// Run the parts up to sandbox on this many copies of the folder
    #[arg(long, default_value_t = 1)]
    copies: usize,
    /// qmd's program, to run beside the wiki
    #[arg(long, value_name = "PROGRAM")]
    qmd: Option<PathBuf>,
    /// The part of PATH that qmd and the wiki are compared on
    #[arg(long, default_value = "", value_name = "FOLDER")]
    peer_folder: String,
    /// A folder of collections with docs.jsonl, queries.jsonl and qrels.tsv, to score search on
    #[arg(long, value_name = "FOLDER")]
    judged: Option<PathBuf>,
    /// Run a mixed load for this many minutes, and watch the memory
    #[arg(long, value_name = "MINUTES")]
    soak: Option<f64>,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        server::build()?;
        // One thread, so that the load generator leaves the server most of a small machine.
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(self.measure())
    }

    async fn measure(self) -> Result<()> {
        if let Some(qmd) = self.qmd.as_ref().filter(|_| self.wants("peer")) {
            self.beside_peer(qmd).await?;
        }
        if let Some(folder) = self.judged.as_ref().filter(|_| self.wants("judged")) {
            judged::score(folder).await?;
        }
        if PARTS.iter().any(|part| self.wants(part))
            || self.only.iter().any(|only| only.contains('_'))
        {
            self.on_one_wiki().await?;
        }
        if self.wants("scale") {
            self.at_both_sizes().await?;
        }
        if self.wants("git") {
            self.pulls().await?;
        }
        if self.wants("sites") {
            self.idle_sites().await?;
        }
        if let Some(minutes) = self.soak {
            self.start(&self.path, None).await?.soak(minutes).await?;
        }
        Ok(())
    }

    async fn on_one_wiki(&self) -> Result<()> {
        let copies =
            (self.copies > 1).then(|| scale::copied(&self.path, self.copies)).transpose()?;
        let run = self
            .start(
                copies.as_ref().map_or(&self.path, |copies| copies.path()),
                self.database_url.clone(),
            )
            .await?;
        println!(
            "\n{} pages; import until the first search answers: {:.2} s",
            run.page_count,
            run.first_search.as_secs_f64()
        );
        for (name, scopes) in [
            ("default token", "mcp:read,pages:read,glossary:read"),
            ("every default tool", WRITING),
        ] {
            let mut client =
                Client::connect(run.address, &run.server.token("bench", scopes)?).await?;
            println!(
                "tools/list, {name}: {} bytes",
                client.request("tools/list", json!({})).await?.response.len()
            );
        }
        run.server.commands(&["plugin enable assets", "plugin enable destructive"])?;
        for part in PARTS.into_iter().filter(|part| *part == "reads" || self.wants(part)) {
            match part {
                "reads" => run.reads().await,
                "answers" => run.answers().await,
                "commands" => run.commands(),
                "screens" => run.screens().await,
                "writes" => run.writes().await,
                "review" => run.review().await,
                "connections" => run.connections().await,
                "extremes" => run.extremes().await,
                _ => run.sandbox().await,
            }?;
        }
        Ok(())
    }

    /// Imports a folder into a new wiki, and serves it.
    async fn start(&self, folder: &Path, database_url: Option<String>) -> Result<Run<'_>> {
        let mut server = Server::new(database_url)?;
        server.add_restricted_person()?;
        let token = server.token("bench", WRITING)?;
        let (address, first_search) = until_first_search(&mut server, Some(folder), &token).await?;
        let pages = server.restrict()?;
        let (page_count, folder) = (pages.len(), folder.to_owned());
        let workload =
            Workload::sample(&mut Client::connect(address, &token).await?, pages).await?;
        Ok(Run { bench: self, server, address, token, workload, folder, page_count, first_search })
    }

    fn wants(&self, part: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| only == part)
    }

    fn time(&self) -> Duration {
        Duration::from_secs_f64(self.seconds)
    }
}

async fn until_first_search(
    server: &mut Server,
    folder: Option<&Path>,
    token: &str,
) -> Result<(SocketAddr, Duration)> {
    let start = Instant::now();
    let address = server.serve(folder)?;
    Client::connect(address, token)
        .await?
        .call("search_pages", json!({"query": "first search"}))
        .await?;
    Ok((address, start.elapsed()))
}

/// A served wiki, and the token of a person who is bound by page rules.
struct Run<'a> {
    bench: &'a Bench,
    server: Server,
    address: SocketAddr,
    token: String,
    workload: Workload,
    folder: PathBuf,
    page_count: usize,
    first_search: Duration,
}

impl Run<'_> {
    async fn client(&self) -> Result<Client> {
        Client::connect(self.address, &self.token).await
    }

    async fn exchanges(&self, tool: &str, calls: Vec<Value>) -> Result<Vec<Exchange>> {
        let (mut client, mut exchanges) = (self.client().await?, Vec::new());
        for arguments in calls {
            exchanges.push(client.call(tool, arguments).await?);
        }
        Ok(exchanges)
    }

    /// The workload's calls of one tool, with their answers.
    async fn usual(&self, tool: &str) -> Result<Vec<Exchange>> {
        self.exchanges(tool, self.workload.calls(tool)).await
    }

    async fn drive(
        &self,
        address: SocketAddr,
        exchanges: &[Exchange],
        connections: usize,
    ) -> Result<Measured> {
        load::drive(address, &self.token, exchanges, connections, self.bench.time()).await
    }
}

fn scratch_folder() -> Result<tempfile::TempDir> {
    // Beside the build, because the usual temporary folder may be memory, which hides fsync.
    Ok(tempfile::TempDir::new_in(crate::target_folder())?)
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn median<T: Ord + Copy + Default>(mut values: Vec<T>) -> T {
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or_default()
}
