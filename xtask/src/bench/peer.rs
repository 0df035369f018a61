//! qmd in its keyword mode, on the same files and queries.

use std::io::{BufRead, BufReader};
use std::net::{SocketAddr, TcpListener};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::client::{Client, Exchange};
use super::server::memory_of;
use super::{Bench, Run, scale, scratch_folder};

const MOST_FILES: usize = 1000;

struct Qmd {
    launcher: Child,
    address: SocketAddr,
    indexing: Duration,
    _home: tempfile::TempDir,
}

impl Qmd {
    fn start(program: &Path, folder: &Path) -> Result<Self> {
        let home = scratch_folder()?;
        let command = || {
            let mut qmd = Command::new(program);
            qmd.env("XDG_CACHE_HOME", home.path())
                .env("XDG_CONFIG_HOME", home.path())
                .stdout(Stdio::null());
            qmd
        };
        let start = Instant::now();
        crate::run(command().args(["collection", "add"]).arg(folder).args(["--name", "docs"]))?;
        let (indexing, address) =
            (start.elapsed(), TcpListener::bind("127.0.0.1:0")?.local_addr()?);
        let mut launcher = command()
            .args(["mcp", "--http", "--port", &address.port().to_string()])
            .stderr(Stdio::piped())
            .spawn()?;
        let mut log =
            BufReader::new(launcher.stderr.take().expect("piped")).lines().map_while(Result::ok);
        let qmd = Self { launcher, address, indexing, _home: home };
        ensure!(log.any(|line| line.contains("listening")), "qmd did not start");
        std::thread::spawn(move || log.for_each(drop));
        Ok(qmd)
    }

    /// The launcher starts the server, and then only waits. Its own memory is not counted.
    fn server(&self) -> Result<u32> {
        let id = self.launcher.id();
        Ok(std::fs::read_to_string(format!("/proc/{id}/task/{id}/children"))?.trim().parse()?)
    }

    async fn rate(&self, run: &Run<'_>, tool: &str, calls: Vec<Value>) -> Result<f64> {
        let (mut client, mut exchanges) =
            (Client::connect(self.address, "").await?, Vec::<Exchange>::new());
        for arguments in calls {
            exchanges.push(client.attempt(tool, arguments).await?);
        }
        // It refuses some queries, and a refusal would be quick.
        exchanges.retain(|exchange| {
            !String::from_utf8_lossy(&exchange.response).contains(r#""isError":true"#)
        });
        ensure!(!exchanges.is_empty(), "qmd refused every {tool}");
        Ok(super::load::drive(
            self.address,
            "",
            &exchanges,
            run.bench.connections,
            run.bench.time(),
        )
        .await?
        .per_second)
    }
}

impl Drop for Qmd {
    fn drop(&mut self) {
        let _ = self.server().map(|id| Command::new("kill").arg(id.to_string()).status());
        let _ = (self.launcher.kill(), self.launcher.wait());
    }
}

impl Bench {
    pub(super) async fn beside_peer(&self, program: &Path) -> Result<()> {
        let folder = self.path.join(&self.peer_folder);
        let mut files = scale::files_in(&folder)?;
        files.retain(|file| file.extension().is_some_and(|extension| extension == "md"));
        // So that neither pays for reading them from disk.
        files.iter().try_for_each(|file| std::fs::read(folder.join(file)).map(drop))?;
        let run = self.start(&folder, None).await?;
        let reads = run.usual("get_page").await?;
        let (read_rate, bare) = (
            run.drive(run.address, &reads, self.connections).await?.per_second,
            run.bare_rate(&reads).await?,
        );
        let searches = run.usual("search_pages").await?;
        let search_rate = run.drive(run.address, &searches, self.connections).await?.per_second;
        let memory = run.server.memory("VmRSS")? as f64;

        let qmd = Qmd::start(program, &folder)?;
        fastrand::Rng::with_seed(1).shuffle(&mut files);
        let gets =
            files.iter().take(MOST_FILES).map(|file| json!({"file": Path::new("docs").join(file)}));
        let query = |call: &Value| json!({"searches": [{"type": "lex", "query": call["query"]}], "rerank": false, "limit": 5});
        let their_reads = qmd.rate(&run, "get", gets.collect()).await?;
        let their_searches = qmd
            .rate(&run, "query", run.workload.calls("search_pages").iter().map(query).collect())
            .await?;
        let their_memory = memory_of(qmd.server()?, "VmRSS")? as f64;

        let (ours, theirs) = (run.first_search.as_secs_f64(), qmd.indexing.as_secs_f64());
        println!("\n| On {} pages | Wikicell | qmd | Ratio |\n|---|--:|--:|--:|", run.page_count);
        println!(
            "| Reads a second ({} pages) | {read_rate:.0} | {their_reads:.0} | {:.1} times |",
            reads.len(),
            read_rate / their_reads
        );
        println!(
            "| Searches a second ({} queries) | {search_rate:.0} | {their_searches:.0} | {:.1} times |",
            searches.len(),
            search_rate / their_searches
        );
        println!(
            "| Seconds to import and answer a search; to index | {ours:.2} | {theirs:.2} | {:.1} times faster |",
            theirs / ours
        );
        println!(
            "| Resident MB after that load | {memory:.0} | {their_memory:.0} | {:.0}% |",
            100.0 * memory / their_memory
        );
        println!(
            "\nget_page: {:.1}% of the bare handler's {bare:.0} a second",
            100.0 * read_rate / bare
        );
        Ok(())
    }
}
