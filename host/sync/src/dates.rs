//! When files were created and last changed, by git's history.

use std::collections::HashMap;
use std::path::Path;
use std::process::{Command, Stdio};

/// Each file's first and last commit, in milliseconds. Without git or a history, it is empty.
pub(crate) fn from_git(folder: &Path) -> HashMap<String, (i64, i64)> {
    let mut dates = HashMap::new();
    if !folder.ancestors().any(|ancestor| ancestor.join(".git").exists()) {
        return dates;
    }
    let log = Command::new("git")
        .args([
            "log",
            "--no-show-signature",
            "--no-renames",
            "--relative",
            "--name-only",
            "-z",
            "--format=/%at",
            "--",
            ".",
        ])
        .current_dir(folder)
        .stdin(Stdio::null())
        .output();
    let mut time = 0;
    // No file's name starts with a slash, so that marks a commit.
    for field in String::from_utf8_lossy(&log.map(|log| log.stdout).unwrap_or_default()).split('\0')
    {
        match field.strip_prefix('/') {
            Some(seconds) => time = seconds.parse::<i64>().unwrap_or_default().saturating_mul(1000),
            None => {
                let (first, last) =
                    dates.entry(field.trim_start_matches('\n').to_owned()).or_insert((time, time));
                (*first, *last) = (time.min(*first), time.max(*last));
            }
        }
    }
    dates
}
