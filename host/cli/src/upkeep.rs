//! What a server does by itself. No request relies on any of it for a right answer.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::Path;
use std::time::Duration;

use tokio::task::JoinSet;
use wikicell_sandbox::Sandbox;
use wikicell_wiki::{Admin, Wiki};

const EVERY: Duration = Duration::from_secs(1);

/// Logs a failure that repeats only when it starts, and when it ends.
#[derive(Default)]
struct Trouble(Option<String>);

impl Trouble {
    fn note<T>(&mut self, job: &str, result: Result<T, impl Display>) -> Option<T> {
        let now = result.as_ref().err().map(ToString::to_string);
        match (&self.0, &now) {
            (before, Some(error)) if *before != now => {
                tracing::error!(job, error, "a background job is failing")
            }
            (Some(_), None) => tracing::info!(job, "a background job works again"),
            _ => {}
        }
        self.0 = now;
        result.ok()
    }
}

pub async fn follow_database(wiki: &Wiki) {
    let mut trouble = Trouble::default();
    loop {
        tokio::time::sleep(EVERY).await;
        trouble.note("following the database", wiki.index_all().await);
        release_memory();
    }
}

/// Or what an import has freed stays resident. A thread can release only what it allocated.
pub fn release_memory() {
    rayon::spawn_broadcast(|_| mimalloc::collect(true));
    mimalloc::collect(true);
}

pub async fn follow_folder(admin: &Admin, folder: Option<&Path>) {
    let Some(folder) = folder else { return std::future::pending().await };
    let (mut trouble, mut told) = (Trouble::default(), HashSet::new());
    wikicell_sync::follow(admin, folder, |result| {
        let Some(report) = trouble.note("following the folder", result) else { return };
        let (pages, assets) = (report.pages.changes(), report.assets.changes());
        if pages + assets > 0 {
            tracing::info!(pages, assets, "imported the folder's changes");
        }
        let notes = report
            .failed
            .into_iter()
            .map(|note| ("a file was not imported", note.file, note.message));
        let conflicts = report
            .conflicts
            .into_iter()
            .map(|note| ("a file has a conflict", note.file, note.message));
        let remarks =
            report.notes.into_iter().map(|note| ("a file needs a look", note.file, note.message));
        let problems: HashSet<_> = notes.chain(conflicts).chain(remarks).collect();
        problems
            .difference(&told)
            .for_each(|(what, file, cause)| tracing::warn!(file, cause, "{what}"));
        told = problems;
    })
    .await;
}

/// Compiles a plugin that another node installed before anyone has to wait for that, and lets go
/// of those that are gone.
pub async fn follow_plugins(wiki: &Wiki, sandbox: &Sandbox) {
    let (mut trouble, mut known) = (Trouble::default(), Vec::new());
    loop {
        let prepare = async {
            let mut wanted = Vec::new();
            for host in wiki.hosts().await? {
                let door = wiki.operator(Some(&host)).await?.door().await?;
                for plugin in door.plugins() {
                    if plugin.built_in.is_none()
                        && !known.contains(&plugin.sha256)
                        && let Err(error) = sandbox.prepare(plugin, &door).await
                    {
                        tracing::error!(
                            plugin = plugin.name(),
                            error = format!("{error:#}"),
                            "a plugin cannot be loaded"
                        );
                    }
                    wanted.push(plugin.sha256.clone());
                }
            }
            wikicell_wiki::Result::<_>::Ok(wanted)
        };
        if let Some(wanted) =
            trouble.note("following the plugins", prepare.await).filter(|wanted| *wanted != known)
        {
            sandbox.retain(&wanted);
            known = wanted;
        }
        tokio::time::sleep(EVERY).await;
    }
}

pub async fn send_webhooks(wiki: &Wiki) {
    let mut trouble = Trouble::default();
    loop {
        let send = async {
            let mut were_any = false;
            for host in wiki.hosts().await? {
                were_any |= wikicell_web::send_webhooks(&wiki.operator(Some(&host)).await?).await?;
            }
            wikicell_wiki::Result::<_>::Ok(were_any)
        };
        if trouble.note("sending webhooks", send.await) != Some(true) {
            tokio::time::sleep(EVERY).await;
        }
    }
}

/// Each site's round is a task of its own, so that a remote which hangs holds up no other.
pub async fn sync_remotes(wiki: &Wiki) {
    let (mut trouble, mut rounds, mut running) =
        (Trouble::default(), JoinSet::new(), HashMap::new());
    let mut troubles = HashMap::<String, Trouble>::new();
    loop {
        for host in
            trouble.note("looking for git remotes", wiki.due_for_round().await).unwrap_or_default()
        {
            if running.values().all(|other| *other != host) {
                let (wiki, site) = (wiki.clone(), host.clone());
                let round = async move {
                    wikicell_sync::git::sync(&wiki.operator(Some(&site)).await?, false, &|_, _| {})
                        .await
                };
                running.insert(rounds.spawn(round).id(), host);
            }
        }
        tokio::select! {
        Some(ended) = rounds.join_next_with_id() => {
        let (id, outcome) = match ended {
        Ok((id, outcome)) => (id, outcome.map_err(|error| error.to_string())),
        Err(error) => (error.id(), Err(error.to_string())),
        };
        let host = running.remove(&id).unwrap_or_default();
        if troubles.entry(host.clone()).or_default().note(format!("syncing with git {host}").trim_end(), outcome).is_none() {
        tokio::time::sleep(EVERY).await;
        }
        }
        () = wiki.round_wanted() => {}
        () = tokio::time::sleep(EVERY) => {}
        }
    }
}
