//! What a server does by itself. No request relies on any of it for a right answer.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::{Id, JoinSet};
use wikicell_sandbox::Sandbox;
use wikicell_wiki::plugins::{Capability, Plugin};
use wikicell_wiki::{Admin, Error, SiteStatus, Wiki};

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

/// One kind of work, as a task for each site, so that a site which is slow or failing holds up no
/// other.
struct Jobs {
    name: &'static str,
    tasks: JoinSet<Result<(), String>>,
    /// Their sites' hosts.
    running: HashMap<Id, String>,
    troubles: HashMap<String, Trouble>,
}

impl Jobs {
    fn new(name: &'static str) -> Self {
        Self { name, tasks: JoinSet::new(), running: HashMap::new(), troubles: HashMap::new() }
    }

    /// Does nothing while the site's last one is running.
    fn start<T, E: Display>(
        &mut self,
        host: String,
        job: impl Future<Output = Result<T, E>> + Send + 'static,
    ) {
        if self.running.values().all(|other| *other != host) {
            let job = async { job.await.map(drop).map_err(|error| error.to_string()) };
            self.running.insert(self.tasks.spawn(job).id(), host);
        }
    }

    /// Notes how jobs end, until `next` does.
    async fn until<T>(&mut self, next: impl Future<Output = T>) -> T {
        let mut next = std::pin::pin!(next);
        loop {
            let (id, outcome) = tokio::select! {
                biased;
                Some(ended) = self.tasks.join_next_with_id() => {
                    ended.unwrap_or_else(|error| (error.id(), Err(error.to_string())))
                }
                value = &mut next => return value,
            };
            let host = self.running.remove(&id).unwrap_or_default();
            let job = format!("{} {host}", self.name);
            self.troubles.entry(host).or_default().note(job.trim_end(), outcome);
        }
    }
}

/// Makes the surveys that the other loops wait for. It ends when nothing in memory can be trusted.
pub async fn follow_database(wiki: &Wiki) -> Error {
    let (mut trouble, mut jobs) = (Trouble::default(), Jobs::new("keeping up the site"));
    loop {
        let survey = match wiki.survey().await {
            Err(error @ Error::WentBack) => return error,
            survey => trouble.note("following the database", survey).unwrap_or_default(),
        };
        for site in survey.iter().filter(|site| site.needs_upkeep()) {
            jobs.start(site.host().to_owned(), site.clone().keep_up());
        }
        jobs.until(tokio::time::sleep(EVERY)).await;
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
    let (mut surveys, mut trouble, mut known) = (wiki.surveys(), Trouble::default(), Vec::new());
    // By site: the access counter at which its components were listed, and their hashes.
    let mut listed = HashMap::<i64, (i64, Vec<String>)>::new();
    while surveys.changed().await.is_ok() {
        let (survey, mut outcome, before) =
            (surveys.borrow_and_update().clone(), Ok(()), listed.len());
        listed.retain(|id, _| survey.binary_search_by_key(id, SiteStatus::id).is_ok());
        let mut has_changed = listed.len() != before;
        for site in &*survey {
            if listed.get(&site.id()).is_none_or(|(counter, _)| *counter != site.access_counter()) {
                match prepare_plugins(site, sandbox, &known).await {
                    Ok(hashes) => {
                        listed.insert(site.id(), (site.access_counter(), hashes));
                        has_changed = true;
                    }
                    Err(error) => outcome = Err(error),
                }
            }
        }
        trouble.note("following the plugins", outcome);
        if has_changed {
            let wanted = BTreeSet::from_iter(listed.values().flat_map(|(_, hashes)| hashes));
            if wanted.iter().copied().ne(&known) {
                known = wanted.into_iter().cloned().collect();
                sandbox.retain(&known);
            }
        }
    }
}

/// Gives the hashes of all the site's components.
async fn prepare_plugins(
    site: &SiteStatus,
    sandbox: &Sandbox,
    known: &[String],
) -> wikicell_wiki::Result<Vec<String>> {
    let (door, mut hashes) = (site.operator().door().await?, Vec::new());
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
        hashes.push(plugin.sha256.clone());
    }
    Ok(hashes)
}

pub async fn send_webhooks(wiki: &Wiki) {
    let (mut surveys, mut jobs) = (wiki.surveys(), Jobs::new("sending webhooks"));
    while jobs.until(surveys.changed()).await.is_ok() {
        let survey = surveys.borrow_and_update().clone();
        for admin in survey.iter().filter(|site| site.has_due_webhook()).map(SiteStatus::operator) {
            jobs.start(admin.host().to_owned(), async move {
                while wikicell_web::send_webhooks(&admin).await? {}
                wikicell_wiki::Result::<_>::Ok(())
            });
        }
    }
}

pub async fn sync_remotes(wiki: &Wiki) {
    let (mut trouble, mut jobs) = (Trouble::default(), Jobs::new("syncing with git"));
    loop {
        jobs.until(wiki.round_wanted()).await;
        for admin in
            trouble.note("looking for git remotes", wiki.due_for_round().await).unwrap_or_default()
        {
            jobs.start(admin.host().to_owned(), async move {
                wikicell_sync::git::sync(&admin, false, &|_, _| {}).await
            });
        }
    }
}

/// Agents search first, so those tools are compiled beside the import. The others are when they are
/// first called, which is also when a failure is reported.
pub async fn prepare_search(admin: Admin, sandbox: Arc<Sandbox>) {
    let Ok(door) = admin.door().await else { return };
    let searches = |plugin: &&Plugin| {
        plugin.built_in.is_some() && plugin.manifest.capabilities().contains(Capability::Search)
    };
    for plugin in door.plugins().filter(searches) {
        let _ = sandbox.prepare(plugin, &door).await;
    }
}
