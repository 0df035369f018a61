//! When files were created and last changed, and by which commit.

use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;

use wikicell_wiki::Commit;

/// No file's name starts with a slash, so that marks a commit. Paths go after these.
pub(crate) const LOG: [&str; 8] = [
    "log",
    "--no-show-signature",
    "--no-renames",
    "--no-merges",
    "--encoding=UTF-8",
    "--name-only",
    "-z",
    "--format=/%at%x00%an%x00%ae%x00%B",
];

#[derive(Default)]
pub(crate) struct History(HashMap<String, Entry>);

struct Entry {
    /// In milliseconds.
    first: i64,
    last: i64,
    /// The last that is not the wiki's own.
    commit: Option<Arc<Commit>>,
}

impl History {
    /// Without git or a history, it is empty.
    pub fn of_folder(folder: &Path) -> Self {
        if !folder.ancestors().any(|ancestor| ancestor.join(".git").exists()) {
            return Self::default();
        }
        let log = Command::new("git")
            .args(LOG)
            .args(["--relative", "--", "."])
            .current_dir(folder)
            .stdin(Stdio::null())
            .output();
        Self::parse(&log.map(|log| log.stdout).unwrap_or_default(), "")
    }

    /// From what [`LOG`] prints. `own` is the address that the wiki's commits have.
    pub fn parse(log: &[u8], own: &str) -> Self {
        let (log, mut files) = (String::from_utf8_lossy(log), HashMap::new());
        let (mut fields, mut time, mut commit, mut is_first) = (log.split('\0'), 0, None, false);
        while let Some(field) = fields.next() {
            if let Some(seconds) = field.strip_prefix('/') {
                let [author, address, message] =
                    [(); 3].map(|()| fields.next().unwrap_or_default());
                time = seconds.parse::<i64>().unwrap_or_default().saturating_mul(1000);
                (commit, is_first) =
                    ((address != own).then(|| Arc::new(Commit::new(author, message))), true);
                continue;
            }
            // A line break parts a commit from its first file.
            let name = field.get(usize::from(std::mem::take(&mut is_first))..).unwrap_or_default();
            let entry = files.entry(name.to_owned()).or_insert(Entry {
                first: time,
                last: time,
                commit: None,
            });
            (entry.first, entry.last) = (time.min(entry.first), time.max(entry.last));
            entry.commit = entry.commit.take().or(commit.clone());
        }
        Self(files)
    }

    pub fn dates(&self, name: &str) -> Option<(i64, i64)> {
        self.0.get(name).map(|entry| (entry.first, entry.last))
    }

    pub fn commit(&self, name: &str) -> Option<Arc<Commit>> {
        self.0.get(name)?.commit.clone()
    }
}
