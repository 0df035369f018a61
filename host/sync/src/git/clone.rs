//! Running git on the wiki's bare clone. Names reach it only after `--`, in full refs or on its input.

use std::collections::HashSet;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use tokio::io::AsyncWriteExt;
use wikicell_wiki::remote::Remote;

use crate::history::{History, LOG};
use crate::{Error, Result};

const LISTING_TIME: Duration = Duration::from_secs(60);
const TRANSFER_TIME: Duration = Duration::from_secs(30 * 60);
const EMPTY_TREE: &str = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";
const BRANCH: &str = "refs/wikicell/branch";
const OWN: &str = "refs/wikicell/own";
/// Where the remote is named. Nobody's own configuration has it.
const REMOTE: &str = "wikicell-remote";

pub(super) struct Clone {
    folder: PathBuf,
    remote: Remote,
}

#[derive(PartialEq)]
pub(super) struct Tips {
    pub branch: String,
    /// Of the push branch, if that is another and is there.
    pub own: Option<String>,
}

#[derive(std::clone::Clone, Debug, PartialEq)]
pub(super) struct Entry {
    pub mode: String,
    pub id: String,
}

impl Entry {
    /// And so no folder, symbolic link or submodule.
    pub fn is_file(&self) -> bool {
        self.mode.starts_with("100")
    }
}

/// A file that differs between two commits.
pub(super) struct Difference {
    /// From the repository's root.
    pub name: Vec<u8>,
    pub before: Option<Entry>,
    pub after: Option<Entry>,
}

impl Clone {
    pub fn new(folder: PathBuf, remote: &Remote) -> Self {
        Self { folder, remote: remote.clone() }
    }

    pub fn discard(&self) {
        let _ = std::fs::remove_dir_all(&self.folder);
    }

    pub fn command(&self) -> Command {
        let mut git = Command::new("git");
        // A command may be run from a hook of another repository.
        for name in [
            "GIT_WORK_TREE",
            "GIT_INDEX_FILE",
            "GIT_OBJECT_DIRECTORY",
            "GIT_COMMON_DIR",
            "GIT_QUARANTINE_PATH",
        ] {
            git.env_remove(name);
        }
        git.env("GIT_DIR", &self.folder).env("GIT_TERMINAL_PROMPT", "0").env("LC_ALL", "C");
        git.args([
            "--literal-pathspecs",
            "-c",
            &format!("remote.{REMOTE}.url={}", self.remote.url),
        ]);
        git.args(["-c", "http.lowSpeedLimit=1", "-c", "http.lowSpeedTime=60"]);
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        git
    }

    pub async fn fetch(&self) -> Result<Tips> {
        if !self.folder.join("HEAD").exists() {
            std::fs::create_dir_all(&self.folder)
                .map_err(|error| Error::Clone(error.to_string()))?;
            self.local(&["init", "--bare", "--quiet", "--template="], b"").await?;
        }
        let listed = self
            .distant("cannot reach the remote", &["ls-remote", "--heads", REMOTE], LISTING_TIME)
            .await?;
        let heads =
            Vec::from_iter(listed.lines().filter_map(|line| line.split_once("\trefs/heads/")));
        let tip = |branch: &str| {
            heads.iter().find(|(_, name)| *name == branch).map(|(id, _)| (*id).to_owned())
        };
        let Remote { branch, push_branch, .. } = &self.remote;
        let Some(branch_tip) = tip(branch) else {
            let others = Vec::from_iter(heads.iter().take(10).map(|(_, name)| *name)).join(", ");
            let help = if heads.is_empty() {
                "it has no commit yet".to_owned()
            } else {
                format!("it has {others}")
            };
            return Err(Error::Remote(format!("the remote has no branch {branch}; {help}")));
        };
        let listed =
            Tips { branch: branch_tip, own: tip(push_branch).filter(|_| push_branch != branch) };
        if self.has(&listed.branch).await?
            && self.has(listed.own.as_ref().unwrap_or(&listed.branch)).await?
        {
            return Ok(listed);
        }
        // Only one round runs at a time, so these are from one that was killed.
        [BRANCH, OWN]
            .iter()
            .for_each(|name| _ = std::fs::remove_file(self.folder.join(format!("{name}.lock"))));
        let specs =
            [format!("+refs/heads/{branch}:{BRANCH}"), format!("+refs/heads/{push_branch}:{OWN}")];
        let mut fetch =
            vec!["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", REMOTE, &specs[0]];
        fetch.extend(listed.own.as_ref().map(|_| &*specs[1]));
        self.distant("cannot fetch from the remote", &fetch, TRANSFER_TIME).await?;
        // They may have moved since they were listed.
        let mut fetched = self
            .lines(&["rev-parse", BRANCH, if listed.own.is_some() { OWN } else { BRANCH }])
            .await?
            .into_iter();
        Ok(Tips { branch: fetched.next().unwrap_or_default(), own: listed.own.and(fetched.next()) })
    }

    /// Never by force.
    pub async fn push(&self, commit: &str) -> Result<()> {
        let branch = &self.remote.push_branch;
        let push = [
            "push",
            "--quiet",
            "--no-follow-tags",
            REMOTE,
            &format!("{commit}:refs/heads/{branch}"),
        ];
        self.distant(
            &format!("the push to {branch} was refused, or did not get through"),
            &push,
            TRANSFER_TIME,
        )
        .await
        .map(drop)
    }

    pub async fn has(&self, commit: &str) -> Result<bool> {
        Ok(self.output(&["cat-file", "-e", commit], b"").await?.status.success())
    }

    /// Whether `earlier` is `commit`, or in its history.
    pub async fn holds(&self, commit: &str, earlier: &str) -> Result<bool> {
        Ok(commit == earlier
            || self.common(commit, earlier).await?.is_some_and(|common| common == earlier))
    }

    /// The last commit that both hold.
    pub async fn common(&self, one: &str, other: &str) -> Result<Option<String>> {
        let found = self.output(&["merge-base", one, other], b"").await?;
        Ok(found.status.success().then(|| String::from_utf8_lossy(&found.stdout).trim().to_owned()))
    }

    pub async fn is_branch_name(&self, name: &str) -> Result<bool> {
        Ok(self
            .output(&["check-ref-format", &format!("refs/heads/{name}")], b"")
            .await?
            .status
            .success())
    }

    /// Within `folder`, which may be empty. Without `before`, every file is new.
    pub async fn differences(
        &self,
        before: Option<&str>,
        after: &str,
        folder: &str,
    ) -> Result<Vec<Difference>> {
        let listed = self
            .local(
                &within(
                    &["diff-tree", "-r", "-z", "--no-renames", before.unwrap_or(EMPTY_TREE), after],
                    folder,
                ),
                b"",
            )
            .await?;
        let fields = Vec::from_iter(listed.split(|byte| *byte == 0));
        let differences = fields.chunks_exact(2).filter_map(|pair| {
            let words =
                Vec::from_iter(str::from_utf8(pair[0]).ok()?.trim_start_matches(':').split(' '));
            let [old_mode, new_mode, old_id, new_id, _] = words[..] else { return None };
            let entry = |mode: &str, id: &str| {
                (mode != "000000").then(|| Entry { mode: mode.to_owned(), id: id.to_owned() })
            };
            Some(Difference {
                name: pair[1].to_owned(),
                before: entry(old_mode, old_id),
                after: entry(new_mode, new_id),
            })
        });
        Ok(differences.collect())
    }

    /// The commits to import on the way from `from` to `to`, the oldest first. Of the wiki's own,
    /// which have the address `own`, only the last of each run is a state that the wiki was in.
    pub async fn way(&self, from: &str, to: &str, own: &str) -> Result<Vec<String>> {
        let range = format!("{from}..{to}");
        let walk = ["rev-list", "--first-parent", "--reverse", "--format=%H %ae", &range];
        let listed = self.lines(&within(&walk, &self.remote.folder)).await?;
        let mut commits = Vec::from_iter(
            listed.iter().filter_map(|line| line.split_once(' ')).filter(|(id, _)| *id != "commit"),
        );
        if commits.iter().any(|(id, _)| *id != to) {
            // After a fast-forward to another branch, its earlier commits lack what `from` has.
            let later: HashSet<String> =
                self.lines(&["rev-list", "--ancestry-path", &range]).await?.into_iter().collect();
            commits.retain(|(id, _)| later.contains(*id));
        }
        let is_within_run = |at: usize| {
            commits[at].1 == own && commits.get(at + 1).is_some_and(|next| next.1 == own)
        };
        let mut way = Vec::from_iter(
            (0..commits.len()).filter(|at| !is_within_run(*at)).map(|at| commits[at].0.to_owned()),
        );
        way.extend((way.last().is_none_or(|last| last != to)).then(|| to.to_owned()));
        Ok(way)
    }

    /// Of the commits that `commit` holds and none of `excluded` does. Names are from the root.
    pub async fn history(
        &self,
        commit: &str,
        excluded: &[&str],
        folder: &str,
        own: &str,
    ) -> Result<History> {
        let log = [&LOG[..], &["--root", commit, "--not"], excluded].concat();
        Ok(History::parse(&self.local(&within(&log, folder), b"").await?, own))
    }

    pub async fn credit(&self, commit: &str) -> Result<wikicell_wiki::Commit> {
        let shown = self.lines(&["rev-list", "--max-count=1", "--format=%an%n%B", commit]).await?;
        Ok(wikicell_wiki::Commit::new(
            shown.get(1).map_or("", |author| author),
            &shown.get(2..).unwrap_or_default().join("\n"),
        ))
    }

    pub async fn sizes(&self, entries: impl Iterator<Item = &Entry>) -> Result<Vec<u64>> {
        let asked: String = entries.flat_map(|entry| [&entry.id, "\n"]).collect();
        let sizes = self
            .local(&["cat-file", "--buffer", "--batch-check=%(objectsize)"], asked.as_bytes())
            .await?;
        String::from_utf8_lossy(&sizes)
            .lines()
            .map(|size| size.parse().map_err(|_| Error::Clone(size.to_owned())))
            .collect()
    }

    async fn lines(&self, arguments: &[&str]) -> Result<Vec<String>> {
        Ok(String::from_utf8_lossy(&self.local(arguments, b"").await?)
            .lines()
            .map(str::to_owned)
            .collect())
    }

    async fn local(&self, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let output = self.output(arguments, input).await?;
        if output.status.success() {
            Ok(output.stdout)
        } else {
            Err(Error::Clone(said(&output.stderr)))
        }
    }

    async fn distant(&self, failure: &str, arguments: &[&str], time: Duration) -> Result<String> {
        let Ok(output) = tokio::time::timeout(time, self.output(arguments, b"")).await else {
            return Err(Error::Remote(format!(
                "{failure}: no answer came in {} seconds",
                time.as_secs()
            )));
        };
        match output? {
            output if output.status.success() => {
                Ok(String::from_utf8_lossy(&output.stdout).into_owned())
            }
            // The remote is named too, where it is the one that is none.
            output if said(&output.stderr).contains("not a git repository: ") => {
                Err(Error::Clone(said(&output.stderr)))
            }
            output => Err(Error::Remote(format!("{failure}. Git says: {}", said(&output.stderr)))),
        }
    }

    async fn output(&self, arguments: &[&str], input: &[u8]) -> Result<Output> {
        let mut git = tokio::process::Command::from(self.command());
        let mut child = git.args(arguments).kill_on_drop(true).spawn().map_err(cannot_run)?;
        let mut pipe = child.stdin.take().expect("piped");
        // If it ends early, its output says why.
        let feed = async move { _ = pipe.write_all(input).await };
        tokio::join!(feed, child.wait_with_output()).1.map_err(cannot_run)
    }
}

pub(super) fn cannot_run(error: std::io::Error) -> Error {
    Error::Remote(format!("cannot run git, which has to be installed: {error}"))
}

fn within<'a>(arguments: &[&'a str], folder: &'a str) -> Vec<&'a str> {
    arguments.iter().copied().chain(["--", folder]).filter(|word| !word.is_empty()).collect()
}

/// As one line, without git's advice to people at a terminal.
pub(super) fn said(stderr: &[u8]) -> String {
    let stderr = String::from_utf8_lossy(stderr);
    let lines = stderr.lines().filter(|line| !line.starts_with("hint:"));
    let words = lines.flat_map(|line| line.trim_start_matches("fatal: ").split_whitespace());
    Vec::from_iter(words.take(80)).join(" ").chars().take(1000).collect()
}
