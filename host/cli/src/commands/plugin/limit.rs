use anyhow::Result;
use serde_json::json;
use wikicell_wiki::Admin;
use wikicell_wiki::plugins::Budget;

use crate::output::{Output, plain};

#[derive(clap::Args)]
pub struct Limit {
    name: String,
    #[arg(long, value_name = "MIB")]
    memory: Option<u32>,
    #[arg(long, value_name = "MILLISECONDS")]
    cpu: Option<u32>,
    #[arg(long, value_name = "MILLISECONDS")]
    wall: Option<u32>,
    #[arg(long, value_name = "COUNT")]
    host_calls: Option<u32>,
    #[arg(long, value_name = "COUNT")]
    writes: Option<u32>,
    /// Confine it to this path; repeat it for more, or give / for the whole site
    #[arg(long, value_name = "PREFIX")]
    path: Option<Vec<String>>,
    /// Confine its writes likewise
    #[arg(long, value_name = "PREFIX")]
    write_path: Option<Vec<String>>,
}

impl Limit {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        let mut settings = admin.plugin(&self.name).await?.settings;
        let has_numbers = [self.memory, self.cpu, self.wall, self.host_calls, self.writes]
            .iter()
            .any(Option::is_some);
        if has_numbers || self.path.is_some() || self.write_path.is_some() {
            let was = settings.budget;
            let budget = Budget {
                memory_mib: self.memory.unwrap_or(was.memory_mib),
                cpu_ms: self.cpu.unwrap_or(was.cpu_ms),
                wall_ms: self.wall.unwrap_or(was.wall_ms),
                host_calls: self.host_calls.unwrap_or(was.host_calls),
                writes: self.writes.unwrap_or(was.writes),
            };
            let paths = |given: Option<Vec<String>>, kept| {
                given.map_or(kept, |given| if given == ["/"] { Vec::new() } else { given })
            };
            settings = admin
                .limit_plugin(
                    &self.name,
                    budget,
                    &paths(self.path, settings.paths),
                    &paths(self.write_path, settings.write_paths),
                )
                .await?
                .settings;
        }
        let mut limits = json!(settings.budget);
        (limits["paths"], limits["writePaths"]) =
            (settings.paths.into(), settings.write_paths.into());
        output.result(&limits, || {
            limits
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, value)| format!("{name} = {}", plain(value)))
                .collect()
        })
    }
}
