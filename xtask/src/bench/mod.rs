//! Drives the release binary over HTTP, beside a bare handler that returns the same bytes.

pub mod bare;
mod client;
mod connections;
mod load;
mod review;
mod sandbox;
mod screens;
mod server;
mod workload;
mod writes;

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::{Value, json};

use self::bare::Bare;
use self::client::{Client, Exchange};
use self::load::Measured;
use self::server::Server;
use self::workload::Workload;

const WRITING: &str = "mcp:write,pages:write,assets:write,comments:write,glossary:write,approvals:write,releases:write";

#[derive(clap::Args)]
pub struct Bench {
    /// A folder of Markdown
    path: PathBuf,
    /// How long each tool is driven
    #[arg(long, default_value_t = 4.0)]
    seconds: f64,
    #[arg(long, default_value_t = 16)]
    connections: usize,
    /// Only these tools, or these parts: reads, writes, screens, review, connections, sandbox
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// Time an empty call in these languages: rust, js, python. Each needs its build tools
    #[arg(long, value_delimiter = ',')]
    languages: Vec<String>,
    /// Run on this empty PostgreSQL database
    #[arg(long)]
    database_url: Option<String>,
}

impl Bench {
    pub fn run(self) -> Result<()> {
        // One thread, so that the load generator leaves the server most of a small machine.
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(self.measure())
    }

    async fn measure(self) -> Result<()> {
        let mut server = Server::prepare(self.database_url.clone())?;
        server.add_restricted_person()?;
        let token = server.token("bench", "mcp:read,pages:read,glossary:read")?;
        let start = Instant::now();
        let address = server.serve(&self.path)?;
        let mut client = Client::connect(address, &token).await?;
        client.call("search_pages", json!({"query": "first search"})).await?;
        let first_search = start.elapsed();
        let pages = server.restrict()?;
        println!(
            "{} pages; import until the first search answers: {:.2} s",
            pages.len(),
            first_search.as_secs_f64()
        );
        let start = Instant::now();
        server.command(&["import", &self.path.to_string_lossy()])?;
        println!("importing them again, unchanged: {:.2} s", start.elapsed().as_secs_f64());

        let (start, copy) = (Instant::now(), tempfile::tempdir_in(crate::target_folder())?);
        server.command(&["export", &copy.path().to_string_lossy()])?;
        println!("exporting them: {:.2} s", start.elapsed().as_secs_f64());
        println!(
            "tools/list, default token: {} bytes",
            client.request("tools/list", json!({})).await?.response.len()
        );
        let mut writer = Client::connect(address, &server.token("bench", WRITING)?).await?;
        println!(
            "tools/list, every default tool: {} bytes",
            writer.request("tools/list", json!({})).await?.response.len()
        );
        server.commands(&["plugin enable assets", "plugin enable destructive"])?;

        let workload = Workload::sample(&mut writer, pages).await?;
        let run = Run {
            bench: &self,
            server: &server,
            address,
            token: server.token("bench", WRITING)?,
            workload,
        };
        run.reads().await?;
        if self.wants("writes") {
            run.writes().await?;
        }
        if self.wants("screens") {
            run.screens().await?;
        }
        if self.wants("review") {
            run.review().await?;
        }
        if self.wants("connections") {
            run.connections().await?;
        }
        if self.wants("sandbox") {
            run.sandbox().await?;
        }
        Ok(())
    }

    fn wants(&self, part: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|only| only == part)
    }
}

/// A served wiki, and the token of a person who is bound by page rules.
struct Run<'a> {
    bench: &'a Bench,
    server: &'a Server,
    address: SocketAddr,
    token: String,
    workload: Workload,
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

    async fn drive(
        &self,
        address: SocketAddr,
        exchanges: &[Exchange],
        connections: usize,
    ) -> Result<Measured> {
        load::drive(
            address,
            &self.token,
            exchanges,
            connections,
            Duration::from_secs_f64(self.bench.seconds),
        )
        .await
    }

    async fn reads(&self) -> Result<()> {
        println!(
            "\n| Tool | Different calls | Median text bytes | Calls/s | Median ms | p99 ms | Bare calls/s | Of bare | Resident MB |"
        );
        println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
        for (tool, calls) in self
            .workload
            .reads()
            .into_iter()
            .filter(|(tool, _)| self.bench.wants("reads") || self.bench.wants(tool))
        {
            let exchanges = self.exchanges(tool, calls).await?;
            let ours = self.drive(self.address, &exchanges, self.bench.connections).await?;
            let resident = self.server.memory("VmRSS")?;
            let bare = Bare::start(&exchanges)?;
            let bare = self.drive(bare.address, &exchanges, self.bench.connections).await?;
            println!(
                "| {tool} | {} | {} | {:.0} | {:.2} | {:.2} | {:.0} | {:.1}% | {resident} |",
                exchanges.len(),
                median(exchanges.iter().map(Exchange::text_bytes).collect()),
                ours.per_second,
                milliseconds(ours.median),
                milliseconds(ours.slowest_percent),
                bare.per_second,
                100.0 * ours.per_second / bare.per_second,
            );
        }
        println!("\nresident at its peak, import included: {} MB", self.server.memory("VmHWM")?);
        Ok(())
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn median<T: Ord + Copy + Default>(mut values: Vec<T>) -> T {
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or_default()
}
