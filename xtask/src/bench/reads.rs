//! Each reading tool under load.

use anyhow::Result;

use super::bare::Bare;
use super::client::Exchange;
use super::{Run, median, milliseconds};

impl Run<'_> {
    pub(super) async fn reads(&self) -> Result<()> {
        let mut tools = self.workload.reads();
        tools.retain(|(tool, _)| self.bench.wants("reads") || self.bench.wants(tool));
        if tools.is_empty() {
            return Ok(());
        }
        println!(
            "\n| Tool | Different calls | Median text bytes | Calls/s | Median ms | p99 ms | Of bare | Resident MB |"
        );
        println!("|---|--:|--:|--:|--:|--:|--:|--:|");
        for (tool, calls) in tools {
            let exchanges = self.exchanges(tool, calls).await?;
            let ours = self.drive(self.address, &exchanges, self.bench.connections).await?;
            let resident = self.server.memory("VmRSS")?;
            println!(
                "| {tool} | {} | {} | {:.0} | {:.2} | {:.2} | {:.1}% | {resident} |",
                exchanges.len(),
                median(exchanges.iter().map(Exchange::text_bytes).collect()),
                ours.per_second,
                milliseconds(ours.median),
                milliseconds(ours.slowest_percent),
                100.0 * ours.per_second / self.bare_rate(&exchanges).await?,
            );
        }
        println!("\nresident at its peak, import included: {} MB", self.server.memory("VmHWM")?);
        Ok(())
    }

    pub(super) async fn bare_rate(&self, exchanges: &[Exchange]) -> Result<f64> {
        let bare = Bare::start(exchanges)?;
        Ok(self.drive(bare.address, exchanges, self.bench.connections).await?.per_second)
    }
}
