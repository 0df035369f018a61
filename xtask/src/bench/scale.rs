//! The same work on ten times the pages.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use super::server::Server;
use super::{Bench, Run, scratch_folder, until_first_search};

pub const COPIES: usize = 10;
const RULES: usize = 200;

/// From the folder's root, by name.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut open) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(path) = open.pop() {
        match folder.join(&path).read_dir() {
            Ok(entries) => open.extend(entries.flatten().map(|entry| path.join(entry.file_name()))),
            Err(_) => files.push(path),
        }
    }
    files.sort();
    Ok(files)
}

/// Each further copy lies within the top-level folders, which may be locales.
pub fn copied(folder: &Path, copies: usize) -> Result<TempDir> {
    let target = scratch_folder()?;
    for file in files_in(folder)?.into_iter().filter(|file| !file.starts_with(".git")) {
        let top: PathBuf = file.parent().into_iter().flat_map(Path::components).take(1).collect();
        let mut first = None;
        for copy in 0..copies {
            let within = if copy == 0 { String::new() } else { format!("copy-{copy}") };
            let path = target.path().join(&top).join(within).join(file.strip_prefix(&top)?);
            std::fs::create_dir_all(path.parent().unwrap_or(&path))?;
            match &first {
                Some(first) => std::fs::hard_link(first, path)?,
                None => _ = std::fs::copy(folder.join(&file), first.insert(path))?,
            }
        }
    }
    Ok(target)
}

impl Bench {
    pub(super) async fn at_both_sizes(&self) -> Result<()> {
        let copies = copied(&self.path, COPIES)?;
        let (small, mut large) =
            (self.start(&self.path, None).await?, self.start(copies.path(), None).await?);
        large.add_rules()?;
        println!(
            "\n| | {} pages | {} pages, {RULES} rules | Times slower |\n|---|--:|--:|--:|",
            small.page_count, large.page_count
        );
        let [few, many] = [&small, &large].map(|run| run.first_search.as_secs_f64());
        println!(
            "| Seconds to import and answer a search | {few:.1} | {many:.1} | {:.1} |",
            many / few
        );
        let small = small.without_folder().await?;
        large = large.without_folder().await?;
        for tool in ["get_page", "search_pages"] {
            let mut rates = Vec::new();
            for run in [&small, &large] {
                rates.push(
                    run.drive(run.address, &run.usual(tool).await?, self.connections)
                        .await?
                        .per_second,
                );
            }
            println!(
                "| {tool} a second | {:.0} | {:.0} | {:.2} |",
                rates[0],
                rates[1],
                rates[0] / rates[1]
            );
        }
        println!(
            "| Resident MB | {} | {} | |",
            small.server.memory("VmRSS")?,
            large.server.memory("VmRSS")?
        );
        let mut empty = Server::new(None)?;
        let token = empty.token("admin", "mcp:read,pages:read")?;
        until_first_search(&mut empty, None, &token).await?;
        let [none, many] =
            [until_first_search(&mut empty, None, &token).await?.1, large.first_search]
                .map(|time| time.as_secs_f64());
        println!(
            "\nrestart until the first search answers: {many:.2} s, and {none:.2} s for an empty wiki"
        );
        Ok(())
    }
}

impl Run<'_> {
    /// Restarts the server, which then follows no folder.
    async fn without_folder(mut self) -> Result<Self> {
        (self.address, self.first_search) =
            until_first_search(&mut self.server, None, &self.token).await?;
        Ok(self)
    }

    /// Of every kind. None takes a page of the workload away.
    fn add_rules(&self) -> Result<()> {
        let have = self
            .server
            .command(&["rule", "list"])?
            .as_array()
            .into_iter()
            .flatten()
            .filter(|rule| rule["group"] == "restricted")
            .count();
        for (number, page) in (have..RULES).zip(self.workload.pages.iter().cycle()) {
            let (effect, matcher) = match number % 4 {
                0 => ("--deny=read:pages", format!("--tag=secret-{number}")),
                1 => ("--deny=read:pages", format!("--path={}/private", page.path)),
                2 => ("--allow=read:pages", format!("--exact={}", page.path)),
                _ => ("--deny=delete:pages", format!("--path={}", page.path)),
            };
            self.server.command(&["rule", "add", "--group=restricted", effect, &matcher])?;
        }
        Ok(())
    }
}
