//! What a person is shown before they approve a plugin.

use serde::Serialize;
use serde_json::Value;
use wikicell_store::PluginReleaseRow;

use crate::Result;
use crate::plugins::{Capabilities, Capability, Manifest, Operation, Plugin};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Review {
    pub name: String,
    pub version: String,
    pub description: String,
    pub sha256: String,
    pub prefix: String,
    pub tools: Vec<ToolReview>,
    pub warnings: Vec<String>,
    /// The version that it would take the place of.
    pub replaces: Option<String>,
    /// How it differs from that.
    pub changes: Vec<String>,
    /// Whether this very file was serving already.
    pub was_installed: bool,
}

/// A tool or a resource template, with every word of it that a model will read.
#[derive(Serialize)]
pub struct ToolReview {
    pub name: String,
    pub title: String,
    pub description: String,
    pub guidance: String,
    /// Its input schema as JSON, or its URI template.
    pub takes: String,
    /// In plain words.
    pub may: String,
    #[serde(skip)]
    capabilities: Capabilities,
}

impl Review {
    pub(super) fn new(
        release: &PluginReleaseRow,
        serving: Option<&PluginReleaseRow>,
    ) -> Result<Self> {
        let new = Plugin::installed(release)?.manifest;
        let old = serving.map(Plugin::installed).transpose()?.map(|plugin| plugin.manifest);
        Ok(Self {
            name: new.name.clone(),
            version: new.version.clone(),
            description: new.description.clone(),
            sha256: release.sha256.clone(),
            prefix: release.prefix.clone(),
            tools: new.reviews(),
            warnings: new.warnings(),
            replaces: old.as_ref().map(|old| old.version.clone()),
            changes: old.map(|old| changes(&old, &new)).unwrap_or_default(),
            was_installed: serving.is_some_and(|old| {
                (&old.sha256, &old.prefix) == (&release.sha256, &release.prefix)
            }),
        })
    }
}

impl Manifest {
    pub fn reviews(&self) -> Vec<ToolReview> {
        let review = |operation: &Operation, guidance: Option<String>, takes: String| ToolReview {
            name: operation.name.clone(),
            title: operation.title.clone(),
            description: operation.description.clone(),
            guidance: guidance.unwrap_or_default(),
            takes,
            may: in_plain_words(operation.declared()),
            capabilities: operation.declared(),
        };
        let tools = self.tools.iter().map(|tool| {
            review(&tool.operation, tool.guidance.clone(), tool.input_schema.to_string())
        });
        tools
            .chain(
                self.resource_templates.iter().map(|template| {
                    review(&template.operation, None, template.uri_template.clone())
                }),
            )
            .collect()
    }

    pub fn warnings(&self) -> Vec<String> {
        let all = self.capabilities();
        let reads = |held: Capabilities| {
            held.iter().any(|each| each != Capability::State && !each.writes())
        };
        // Private notes carry text from one of its tools to another.
        let holdings = self
            .operations()
            .map(Operation::declared)
            .chain(all.contains(Capability::State).then_some(all));
        let warnings = [
            (
                all.contains(Capability::Destructive),
                "It can move and delete any page that its caller may.",
            ),
            (
                all.contains(Capability::Publish),
                "It can put a release live, with an administrator's publishing token.",
            ),
            (
                holdings.into_iter().any(|held| reads(held) && held.iter().any(Capability::writes)),
                "It both reads and writes, so it could copy a private page to a public one. Confining it to some paths limits that.",
            ),
        ];
        warnings
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, warning)| warning.to_owned())
            .collect()
    }
}

fn in_plain_words(capabilities: Capabilities) -> String {
    match capabilities.is_empty() {
        true => "do nothing with the wiki".to_owned(),
        false => Vec::from_iter(capabilities.iter().map(Capability::in_plain_words)).join("; "),
    }
}

fn changes(old: &Manifest, new: &Manifest) -> Vec<String> {
    let (before, after, mut changes) = (old.reviews(), new.reviews(), Vec::new());
    for tool in &after {
        let name = &tool.name;
        let Some(was) = before.iter().find(|was| was.name == *name) else {
            changes.push(format!("{name} is new, and may {}.", tool.may));
            continue;
        };
        let (gained, lost) =
            (tool.capabilities - was.capabilities, was.capabilities - tool.capabilities);
        changes.extend(
            (!gained.is_empty())
                .then(|| format!("{name} may now also {}.", in_plain_words(gained))),
        );
        changes.extend(
            (!lost.is_empty()).then(|| format!("{name} may no longer {}.", in_plain_words(lost))),
        );
        let texts = [
            ("title", &was.title, &tool.title),
            ("description", &was.description, &tool.description),
            ("guidance", &was.guidance, &tool.guidance),
            ("arguments", &was.takes, &tool.takes),
        ];
        changes.extend(
            texts
                .iter()
                .filter(|(_, was, is)| was != is)
                .map(|(field, was, _)| format!("{name} has changed its {field}, from: {was}")),
        );
    }
    let gone = before.iter().filter(|was| after.iter().all(|tool| tool.name != was.name));
    changes.extend(gone.map(|was| format!("{} is gone.", was.name)));
    if old.config_schema != new.config_schema {
        changes.push(format!(
            "Its settings are now: {}",
            new.config_schema.as_ref().unwrap_or(&Value::Null)
        ));
    }
    if changes.is_empty() {
        changes.push("Only its code has changed.".to_owned());
    }
    changes
}
