use anyhow::Result;
use wikicell_sync::git;
use wikicell_wiki::Admin;
use wikicell_wiki::remote::{Remote, Status};

use super::folder::Options;
use super::report::{count, with_progress};
use crate::output::{Output, printable};

#[derive(clap::Subcommand, Default)]
pub enum Sync {
    /// Import a git repository, and stay in step with it both ways
    Add(Add),
    /// Pull and push once. A server does so by itself
    Now {
        /// Take the branch as it is, though its history was rewritten
        #[arg(long)]
        rewritten: bool,
    },
    /// The last pull and push, what is waiting, errors and conflicts
    #[default]
    Status,
    /// Stop. The pages and the repository stay as they are
    Remove,
}

#[derive(clap::Args)]
pub struct Add {
    /// A URL or a path, as for `git clone`. Git's own credentials are used
    remote: String,
    /// The branch to pull
    #[arg(long, default_value = "main")]
    branch: String,
    /// The branch that the wiki's changes go to; it may be --branch itself [default: wikicell]
    #[arg(long, value_name = "NAME")]
    push_branch: Option<String>,
    /// The folder that holds the pages [default: the whole repository]
    #[arg(long, default_value = "", hide_default_value = true)]
    folder: String,
    #[command(flatten)]
    options: Options,
}

impl Sync {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        match self {
            Self::Add(add) => add.run(admin, output).await,
            Self::Now { rewritten } => {
                admin.skip_loading_pages();
                if admin.sync_status().await?.is_running && !output.json {
                    eprintln!(
                        "Waiting for another sync to end. One that was killed counts as running for 15 seconds."
                    );
                }
                with_progress("Pulling", output, async |progress| {
                    git::sync(admin, rewritten, progress).await
                })
                .await?;
                let status = admin.sync_status().await?;
                if !output.json {
                    eprintln!("{}", printable(&outstanding(&status)));
                }
                Ok(())
            }
            Self::Status => {
                let status = admin.sync_status().await?;
                output.result(&status, || describe(&status))
            }
            Self::Remove => {
                git::remove(admin).await?;
                output.done("Removed. The pages and the repository stay as they are.")
            }
        }
    }
}

impl Add {
    async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        let Self { remote: url, branch, push_branch, folder, options } = self;
        let push_branch = push_branch.unwrap_or_else(|| {
            format!("wikicell-{}", admin.host()).trim_end_matches('-').to_owned()
        });
        let remote = Remote { url, branch, push_branch, folder };
        with_progress("Importing", output, async |progress| {
            git::add(admin, remote, &options.of_folder(), progress).await
        })
        .await?;
        let Status { remote, waiting, .. } = admin.sync_status().await?;
        eprintln!(
            "Changes made in the wiki will be pushed to the branch {}, drafts and protected pages aside.\n\
             Page rules do not follow the files: whoever can read the repository can read those pages, and whoever can push to it can change them.",
            printable(&remote.push_branch)
        );
        if waiting > 0 {
            eprintln!(
                "The wiki has {} that the repository lacks. A server sends them within a minute, unless you run `wikicell sync remove`.",
                count(waiting, "change")
            );
        }
        Ok(())
    }
}

fn outstanding(status: &Status) -> String {
    let Remote { branch, push_branch, .. } = &status.remote;
    let parts = [
        (
            status.waiting,
            format!(
                "{} to push ({})",
                count(status.waiting, "change"),
                status.waiting_paths.join(", ")
            ),
        ),
        (
            status.unmerged,
            format!("{} on {push_branch} to merge into {branch}", count(status.unmerged, "file")),
        ),
        (
            status.conflicts.len(),
            format!("{} to resolve", count(status.conflicts.len(), "conflict")),
        ),
    ];
    match Vec::from_iter(parts.into_iter().filter(|(number, _)| *number > 0).map(|(_, text)| text))
    {
        parts if parts.is_empty() => "Waiting: nothing".to_owned(),
        parts => format!("Waiting: {}", parts.join("; ")),
    }
}

fn describe(status: &Status) -> Vec<String> {
    let Remote { url, branch, push_branch, folder } = &status.remote;
    let when = |time: &Option<String>| time.clone().unwrap_or("never".to_owned());
    let mut lines = vec![
        format!(
            "Repository: {url}{}",
            if folder.is_empty() { String::new() } else { format!(", folder {folder}") }
        ),
        format!(
            "Last pull: {}, from {branch} at {:.10}",
            when(&status.last_pull),
            status.commit.as_deref().unwrap_or("no commit")
        ),
        format!("Last push: {}, to {push_branch}", when(&status.last_push)),
        format!(
            "Last checked: {}{}",
            when(&status.last_checked),
            if status.is_running { "; running now" } else { "" }
        ),
        outstanding(status),
        format!(
            "Push notifications: {}, with the secret {}",
            status.notification_url, status.notification_secret
        ),
    ];
    lines.extend(
        status
            .notes
            .iter()
            .map(|note| format!("Note on {}, {}: {}", note.file, note.at, note.message)),
    );
    lines.extend(status.conflicts.iter().map(|each| {
        format!("CONFLICT in {}: {} was {} in the wiki", each.file, each.page, each.in_wiki)
    }));
    lines.extend(status.error.iter().map(|error| format!("ERROR: {error}")));
    lines
}
