//! Installing, approving, upgrading, rolling back and removing plugins.

use serde_json::json;
use wikicell_store::PluginReleaseRow;

use super::Right;
use super::{Admin, Change, Review};
use crate::plugins::{MAX_COMPONENT_BYTES, Manifest, Plugin, Runner, check_prefix, lint};
use crate::{Code, Result, hash_file, time};

pub(crate) const SERVING: &str = "serving";
const WAITING: &str = "waiting";
const KEPT: &str = "kept";
const MOST_KEPT: usize = 5;

impl Admin {
    /// Checks a component and keeps it until it is approved. Without `prefix`, an upgrade keeps
    /// the plugin's.
    pub async fn stage_plugin(
        &self,
        runner: &dyn Runner,
        component: &[u8],
        prefix: Option<&str>,
    ) -> Result<Review> {
        self.require(Right::System)?;
        if component.len() > MAX_COMPONENT_BYTES {
            return Code::TooLarge.refuse(format!(
                "A plugin has at most {} MiB. Build it optimised and without debug information.",
                MAX_COMPONENT_BYTES >> 20
            ));
        }
        check_prefix(prefix.unwrap_or_default())?;
        let manifest = runner.describe(component).await?;
        let plugin = lint(&manifest, "")?.name;
        let mut change = self.change(Right::System).await?;
        let releases = change.releases_of(&plugin).await?;
        let serving = releases.iter().find(|release| release.standing == SERVING);
        let prefix =
            prefix.or(serving.map(|release| &*release.prefix)).unwrap_or_default().to_owned();
        change.require_free_names(&lint(&manifest, &prefix)?)?;
        let release = PluginReleaseRow {
            ordinal: releases.last().map_or(1, |last| last.ordinal + 1),
            standing: WAITING.to_owned(),
            sha256: hash_file(component),
            added_by: self.actor.name.clone(),
            added_at: time::now(),
            plugin,
            manifest,
            prefix,
        };
        let review = Review::new(&release, serving)?;
        if review.was_installed {
            return Ok(review);
        }
        for waiting in releases.iter().filter(|release| release.standing == WAITING) {
            change.tx.remove_plugin_release(waiting).await?;
        }
        change.tx.add_plugin_release(&release, component).await?;
        change
            .commit("plugin.stage", &release.plugin, json!({ "sha256": release.sha256 }))
            .await
            .map(|()| review)
    }

    pub async fn waiting_plugins(&self) -> Result<Vec<Review>> {
        self.require(Right::View)?;
        let releases = self.site.db().await?.plugin_releases().await?;
        let serving = |name: &str| {
            releases.iter().find(|release| release.plugin == name && release.standing == SERVING)
        };
        releases
            .iter()
            .filter(|release| release.standing == WAITING)
            .map(|release| Review::new(release, serving(&release.plugin)))
            .collect()
    }

    /// Serves exactly what `review` showed.
    pub async fn approve_plugin(&self, review: &Review) -> Result<()> {
        let mut change = self.change(Right::System).await?;
        let releases = change.releases_of(&review.name).await?;
        let is_reviewed = |release: &&PluginReleaseRow| {
            (&*release.standing, &release.sha256, &release.prefix)
                == (WAITING, &review.sha256, &review.prefix)
        };
        let Some(release) = releases.iter().find(is_reviewed) else {
            return Code::Stale
                .refuse("That file is no longer waiting for approval. Install it again.");
        };
        // A version that was rolled back from is not one to go back to.
        let served = releases.iter().rev().skip_while(|release| release.standing != SERVING);
        let kept: Vec<i64> = served.take(MOST_KEPT).map(|release| release.ordinal).collect();
        for older in releases.iter().filter(|older| older.ordinal != release.ordinal) {
            match kept.contains(&older.ordinal) {
                true => change.tx.set_release_standing(older, KEPT).await?,
                false => change.tx.remove_plugin_release(older).await?,
            };
        }
        change.serve(release, "plugin.approve").await.map(drop)
    }

    /// Drops the file that waits for approval.
    pub async fn decline_plugin(&self, name: &str) -> Result<()> {
        let mut change = self.change(Right::System).await?;
        let Some(waiting) =
            change.releases_of(name).await?.into_iter().find(|release| release.standing == WAITING)
        else {
            return Code::NotFound
                .refuse(format!("No version of {name:?} is waiting for approval."));
        };
        change.tx.remove_plugin_release(&waiting).await?;
        change.commit("plugin.decline", name, json!({ "sha256": waiting.sha256 })).await
    }

    /// Goes back to the version that was approved before the serving one, and gives its number.
    pub async fn roll_back_plugin(&self, name: &str) -> Result<String> {
        let mut change = self.change(Right::System).await?;
        change.state.installed_plugin(name)?;
        let releases = change.releases_of(name).await?;
        let Some([earlier, serving]) =
            releases.array_windows().find(|[_, next]| next.standing == SERVING)
        else {
            return Code::NotFound
                .refuse(format!("There is no earlier version of {name} to go back to."));
        };
        change.tx.set_release_standing(serving, KEPT).await?;
        change.serve(earlier, "plugin.rollback").await
    }

    /// Its settings, state and log go with it.
    pub async fn remove_plugin(&self, name: &str) -> Result<()> {
        let mut change = self.change(Right::System).await?;
        if change.releases_of(name).await?.is_empty() {
            change.state.installed_plugin(name)?;
        }
        change.tx.remove_plugin(name).await?;
        change.commit("plugin.remove", name, json!({})).await
    }
}

impl Change {
    /// The oldest first.
    async fn releases_of(&mut self, name: &str) -> Result<Vec<PluginReleaseRow>> {
        Ok(self
            .tx
            .plugin_releases()
            .await?
            .into_iter()
            .filter(|release| release.plugin == name)
            .collect())
    }

    async fn serve(mut self, release: &PluginReleaseRow, action: &str) -> Result<String> {
        let manifest = Plugin::installed(release)?.manifest;
        self.require_free_names(&manifest)?;
        self.tx.set_release_standing(release, SERVING).await?;
        self.commit(
            action,
            &release.plugin,
            json!({"version": manifest.version, "sha256": release.sha256}),
        )
        .await?;
        Ok(manifest.version.clone())
    }

    /// Also of plugins that are off, which may be switched on.
    fn require_free_names(&self, manifest: &Manifest) -> Result<()> {
        let scheme = |template: &crate::plugins::ResourceTemplate| {
            template.uri_template.split(':').next().map(str::to_owned)
        };
        for other in self
            .state
            .plugins
            .iter()
            .filter(|other| other.built_in.is_some() || other.name() != manifest.name)
        {
            let (name, theirs) = (other.name(), &other.manifest);
            if name == manifest.name {
                return Code::Exists
                    .refuse(format!("A built-in plugin is called {name}. Rename this one."));
            }
            if let Some(tool) = manifest
                .tools
                .iter()
                .map(|tool| &tool.operation.name)
                .find(|tool| theirs.tools.iter().any(|other| other.operation.name == **tool))
            {
                return Code::Exists.refuse(format!("The plugin {name} has a tool {tool} already. Install this one with a prefix, such as --prefix my_."));
            }
            if manifest.resource_templates.iter().any(|ours| {
                theirs.resource_templates.iter().any(|other| scheme(other) == scheme(ours))
            }) {
                return Code::Exists.refuse(format!("The plugin {name} serves resources under the same URI scheme. Give this one its own."));
            }
        }
        Ok(())
    }
}
