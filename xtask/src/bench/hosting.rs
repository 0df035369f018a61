//! Memory over time, and with many sites.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::client::Exchange;
use super::server::Server;
use super::{Bench, Run, until_first_search};

const SITES: usize = 100;
const SETTLING: Duration = Duration::from_secs(4);
const SOAK_READINGS: u32 = 10;

impl Bench {
    /// Each site has a few pages.
    pub(super) async fn idle_sites(&self) -> Result<()> {
        let mut server = Server::new(None)?;
        let (token, manual) =
            (server.token("admin", "mcp:read,pages:read")?, crate::repository().join("docs"));
        until_first_search(&mut server, Some(&manual), &token).await?;
        tokio::time::sleep(SETTLING).await;
        let before = server.memory("VmRSS")?;
        for host in (0..SITES).map(|number| format!("site-{number}.test")) {
            server.command(&["site", "add", &host])?;
            server.command(&["--site", &host, "import", &manual.to_string_lossy()])?;
        }
        tokio::time::sleep(3 * SETTLING).await;
        println!(
            "\n{SITES} idle sites that each hold the manual add {} MB",
            server.memory("VmRSS")?.saturating_sub(before)
        );
        Ok(())
    }
}

impl Run<'_> {
    pub(super) async fn soak(&self, minutes: f64) -> Result<()> {
        let mut calls = Vec::new();
        for (tool, arguments) in self.workload.reads() {
            calls.extend(
                self.exchanges(tool, arguments).await?.into_iter().map(Exchange::with_any_answer),
            );
        }
        let (stretch, mut readings, mut writes) =
            (Duration::from_secs_f64(minutes * 60.0) / SOAK_READINGS, Vec::new(), 0);
        let read = async {
            for _ in 0..SOAK_READINGS {
                let start = Instant::now();
                while start.elapsed() < stretch {
                    self.drive(self.address, &calls, self.bench.connections).await?;
                }
                readings.push(self.server.memory("VmRSS")?);
            }
            anyhow::Ok(())
        };
        tokio::select! {
            done = read => done?,
            failed = self.keep_writing(&mut writes) => failed?,
        }
        println!(
            "\nresident MB through {minutes} minutes of every reading tool and {writes} writes: {readings:?}"
        );
        Ok(())
    }
}
