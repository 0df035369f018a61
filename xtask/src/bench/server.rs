//! The real binary, on a data folder of its own.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader};
use std::net::SocketAddr;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::{repository, run, target_folder};

pub struct Server {
    data: TempDir,
    database_url: Option<String>,
    process: Option<Child>,
}

pub fn build() -> Result<()> {
    let mut cargo = Command::new(env!("CARGO"));
    // Build scripts watch what `cargo run` has set for this program, and would run again.
    for (name, _) in std::env::vars()
        .filter(|(name, _)| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
    {
        cargo.env_remove(name);
    }
    run(cargo.args(["build", "--release", "--quiet"]).current_dir(repository()))
}

/// A field of a process's status on Linux, in MB.
pub fn memory_of(process: u32, field: &str) -> Result<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let line = status.lines().find(|line| line.starts_with(field)).context("no such field")?;
    Ok(line.split_whitespace().nth(1).unwrap_or_default().parse::<u64>()? * 1024 / 1_000_000)
}

impl Server {
    pub fn new(database_url: Option<String>) -> Result<Self> {
        Ok(Self { data: super::scratch_folder()?, database_url, process: None })
    }

    /// Someone who is bound by page rules. The rate limits are counted, and never reached.
    pub fn add_restricted_person(&self) -> Result<()> {
        self.commands(&[
"config set mcp.rateLimitBurst 100000000",
"config set mcp.rateLimitPerMinute 100000000",
"config set mcp.writesPerMinute 100000000",
"group add restricted --permission use:mcp",
"rule add --group restricted --allow read:pages,read:source,read:history,read:assets,read:comments,read:glossary",
"rule add --group restricted --allow write:pages,manage:pages,delete:pages,write:assets,write:comments,manage:glossary",
"rule add --group restricted --deny read:pages --tag confidential",
"user add bench --group restricted",
])
    }

    pub fn token(&self, user: &str, scopes: &str) -> Result<String> {
        let created = self.command(&["token", "create", "--user", user, "--scopes", scopes])?;
        Ok(created["token"].as_str().context("no token was printed")?.to_owned())
    }

    /// Each one's words are parted by spaces.
    pub fn commands(&self, commands: &[&str]) -> Result<()> {
        commands
            .iter()
            .try_for_each(|words| self.command(&Vec::from_iter(words.split(' '))).map(drop))
    }

    /// Denies the token the largest folder that has under a tenth of the pages. Gives all pages.
    pub fn restrict(&self) -> Result<Vec<Value>> {
        let pages: Vec<Value> = serde_json::from_value(self.command(&["page", "list"])?)?;
        let mut sizes = BTreeMap::<&str, usize>::new();
        for (folder, _) in pages.iter().filter_map(|page| page["path"].as_str()?.split_once('/')) {
            *sizes.entry(folder).or_default() += 1;
        }
        if let Some((folder, _)) = sizes
            .into_iter()
            .filter(|(_, size)| size * 10 < pages.len())
            .max_by_key(|(_, size)| *size)
        {
            self.command(&[
                "rule",
                "add",
                "--group",
                "restricted",
                "--deny",
                "read:pages",
                &format!("--path={folder}"),
            ])?;
        }
        Ok(pages)
    }

    /// In place of any that is running.
    pub fn serve(&mut self, folder: Option<&Path>) -> Result<SocketAddr> {
        self.stop();
        let mut command = self.binary();
        command
            .args(["serve", "--listen", "127.0.0.1:0"])
            .args(folder)
            .stdout(Stdio::null())
            .stderr(Stdio::piped());
        let process = self.process.insert(command.spawn()?);
        let mut log =
            BufReader::new(process.stderr.take().expect("piped")).lines().map_while(Result::ok);
        let first = log.next().unwrap_or_default();
        std::thread::spawn(move || {
            log.filter(|line| !line.contains("\"INFO\"")).for_each(|line| eprintln!("{line}"))
        });
        match serde_json::from_str::<Value>(&first).unwrap_or_default()["address"].as_str() {
            Some(address) => Ok(address.parse()?),
            None => bail!("the server did not start: {first}"),
        }
    }

    pub fn command(&self, arguments: &[&str]) -> Result<Value> {
        let output = self.binary().args(arguments).output()?;
        ensure!(
            !output.stdout.is_empty(),
            "{arguments:?} failed: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    pub fn memory(&self, field: &str) -> Result<u64> {
        memory_of(self.process.as_ref().context("the server is not running")?.id(), field)
    }

    fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            let _ = (process.kill(), process.wait());
        }
    }

    pub fn binary(&self) -> Command {
        let mut command = Command::new(target_folder().join("release/wikicell"));
        command.arg("--json").arg("--data").arg(self.data.path());
        command.env("WIKICELL_DATABASE_URL", self.database_url.as_deref().unwrap_or_default());
        command
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.stop();
    }
}
