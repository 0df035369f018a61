//! A bare repository, and a colleague's checkout of it in the wiki's `docs`.

use std::collections::BTreeMap;
use std::process::Command;

use serde_json::Value;

use crate::support::Wiki;

impl Wiki {
    /// The files are committed and pushed, and the wiki does not know of them yet.
    pub fn with_repository(files: &[(&str, &str)]) -> Self {
        let wiki = Self::with_files(files);
        wiki.git(&["init", "--bare", "--initial-branch=main", "../remote.git"]);
        wiki.git(&["init", "--initial-branch=main"]);
        wiki.git(&["remote", "add", "origin", "../remote.git"]);
        wiki.push("First");
        wiki.lift_rate_limits();
        for words in [
            "plugin enable assets",
            "plugin enable destructive",
            "plugin enable releases",
            "config set sync.pollSeconds 0",
        ] {
            wiki.run(words);
        }
        wiki
    }

    pub fn synced(files: &[(&str, &str)], options: &str) -> Self {
        let wiki = Self::with_repository(files);
        wiki.run(format!("sync add remote.git {options}").trim());
        wiki
    }

    pub fn try_git(&self, arguments: &[&str]) -> Result<String, String> {
        let mut git = Command::new("git");
        git.current_dir(self.file("")).env("GIT_CONFIG_GLOBAL", "/dev/null");
        git.args(["-c", "user.name=colleague", "-c", "user.email=colleague@example.com"]);
        let output = git.args(arguments).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        if output.status.success() { Ok(text(output.stdout)) } else { Err(text(output.stderr)) }
    }

    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.try_git(arguments).unwrap()
    }

    /// Commits whatever has changed.
    pub fn push(&self, message: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--allow-empty", "--message", message]);
        self.git(&["push", "origin", "HEAD"]);
    }

    /// Syncs, and has the colleague fetch. Gives the status.
    #[track_caller]
    pub fn sync(&self) -> Value {
        self.run("sync now");
        self.git(&["fetch", "--prune", "origin"]);
        self.run("sync status")
    }

    /// `how` is an option of `git merge`.
    pub fn merge(&self, how: &str) {
        self.git(&["merge", how, "--message", "Merged", "origin/wikicell"]);
        if how == "--squash" {
            self.push("Squashed")
        } else {
            _ = self.git(&["push", "origin", "HEAD"])
        }
    }

    /// Each commit's author and subject, the oldest first.
    pub fn log(&self, range: &str) -> Vec<String> {
        self.git(&["log", "--reverse", "--no-merges", "--format=%an: %s", range])
            .lines()
            .map(str::to_owned)
            .collect()
    }

    pub fn files_at(&self, commit: &str) -> BTreeMap<String, String> {
        let names = self.git(&["ls-tree", "-r", "-z", "--name-only", commit]);
        names
            .split_terminator('\0')
            .map(|name| (name.to_owned(), self.git(&["show", &format!("{commit}:{name}")])))
            .collect()
    }

    pub fn set_reachable(&self, is_reachable: bool) {
        let [there, away] = ["remote.git", "away.git"].map(|name| self.root.path().join(name));
        if is_reachable { std::fs::rename(away, there) } else { std::fs::rename(there, away) }
            .unwrap();
    }
}
