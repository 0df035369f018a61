//! Drives the release binary over HTTP, beside a bare handler that returns the same bytes.

pub mod bare;
mod client;
mod load;
mod server;
mod workload;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;
use serde_json::json;

use self::bare::Bare;
use self::client::{Client, Exchange};
use self::server::Server;
use self::workload::Workload;

#[derive(clap::Args)]
pub struct Bench {
    /// A folder of Markdown
    path: PathBuf,
    /// How long each tool is driven
    #[arg(long, default_value_t = 4.0)]
    seconds: f64,
    #[arg(long, default_value_t = 16)]
    connections: usize,
    /// Only these tools
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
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
        let token = server.restricted_token()?;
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

        let workload = Workload::sample(&mut client, pages).await?;
        let mut resident = 0;
        println!(
            "\n| Tool | Different calls | Median text bytes | Calls/s | Median ms | p99 ms | Bare calls/s | Of bare |"
        );
        println!("|---|--:|--:|--:|--:|--:|--:|--:|");
        for (tool, calls) in workload
            .reads()
            .into_iter()
            .filter(|(tool, _)| self.only.is_empty() || self.only.iter().any(|only| only == tool))
        {
            let mut exchanges = Vec::new();
            for arguments in calls {
                exchanges.push(client.call(tool, arguments).await?);
            }
            let time = Duration::from_secs_f64(self.seconds);
            let ours = load::drive(address, &token, &exchanges, self.connections, time).await?;
            resident = resident.max(server.memory("VmRSS")?);
            let bare = Bare::start(&exchanges)?;
            let bare =
                load::drive(bare.address, &token, &exchanges, self.connections, time).await?;
            println!(
                "| {tool} | {} | {} | {:.0} | {:.2} | {:.2} | {:.0} | {:.1}% |",
                exchanges.len(),
                median(exchanges.iter().map(Exchange::text_bytes).collect()),
                ours.per_second,
                ours.median.as_secs_f64() * 1e3,
                ours.slowest_percent.as_secs_f64() * 1e3,
                bare.per_second,
                100.0 * ours.per_second / bare.per_second,
            );
        }
        println!(
            "\nresident under load: {resident} MB; at its peak, import included: {} MB",
            server.memory("VmHWM")?
        );
        println!(
            "tools/list: {} bytes",
            client.request("tools/list", json!({})).await?.response.len()
        );
        Ok(())
    }
}

fn median<T: Ord + Copy + Default>(mut values: Vec<T>) -> T {
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or_default()
}
