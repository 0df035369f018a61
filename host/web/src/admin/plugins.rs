use std::sync::Arc;

use askama::Template;
use axum::Extension;
use axum::extract::{Multipart, Path};
use serde_json::Value;
use wikicell_wiki::plugins::{Budget, Capability, Plugin, Runner};
use wikicell_wiki::{LogLine, Review, Right, ToolReview, ToolUse};

use super::settings::typed;
use crate::failure::{Failure, Result};
use crate::fields::Fields;
use crate::frame::{self, go_to, saved};
use crate::visit::Visit;

const LIST: &str = "/_admin/plugins";

#[derive(Template)]
#[template(path = "admin/plugins.html")]
struct Plugins {
    /// Under their headings.
    kinds: [(&'static str, Vec<Plugin>); 2],
    waiting: Vec<Review>,
    may_switch: bool,
    may_install: bool,
}

#[derive(Template)]
#[template(path = "admin/plugin.html")]
struct PluginScreen {
    plugin: Plugin,
    tools: Vec<ToolReview>,
    /// Why its settings will not do.
    fault: Option<String>,
    /// Each has its field, its label and its value.
    budget: [(&'static str, &'static str, u32); 5],
    /// Each has its key, its description, its default and its value.
    config: Vec<[String; 4]>,
    uses: Vec<ToolUse>,
    log: Vec<LogLine>,
    may_switch: bool,
    may_install: bool,
}

pub(super) async fn list(visit: Visit) -> Result {
    let admin = visit.viewer()?;
    let (writing, reading) = admin
        .plugins()
        .await?
        .into_iter()
        .partition(|plugin| plugin.manifest.capabilities().iter().any(Capability::writes));
    let kinds = [("Plugins that only read", reading), ("Plugins that can write", writing)];
    visit.admin_screen(
        "Plugins",
        &Plugins {
            kinds,
            waiting: admin.waiting_plugins().await?,
            may_switch: admin.has(Right::Site),
            may_install: admin.has(Right::System),
        },
    )
}

pub(super) async fn upload(
    visit: Visit,
    Extension(runner): Extension<Arc<dyn Runner>>,
    form: Multipart,
) -> Result {
    let admin = visit.admin()?;
    admin.require(Right::System)?;
    let (fields, _, component) = Fields::with_file(form).await?;
    match admin.stage_plugin(&*runner, &component, fields.given("prefix")).await? {
        review if review.was_installed => Err(Failure::invalid(format!(
            "{} {} is installed already.",
            review.name, review.version
        ))),
        _ => go_to(LIST),
    }
}

pub(super) async fn show(visit: Visit, Path(name): Path<String>) -> Result {
    let admin = visit.viewer()?;
    let (plugin, mut uses, may_install) =
        (admin.plugin(&name).await?, admin.tool_use(7).await?, admin.has(Right::System));
    uses.retain(|each| each.plugin == name);
    let known = plugin.manifest.config_keys();
    let row = |(key, schema): (&String, &Value)| {
        [
            key.clone(),
            typed(&schema["description"]),
            typed(&schema["default"]),
            plugin.settings.config.get(key).map(typed).unwrap_or_default(),
        ]
    };
    let (config, log) = (
        known.map(row).collect(),
        if may_install { admin.plugin_log(&name, 100).await? } else { Vec::new() },
    );
    let (Budget { memory_mib, cpu_ms, wall_ms, host_calls, writes }, fault) =
        (plugin.settings.budget, plugin.config().err().map(|fault| fault.to_string()));
    let budget = [
        ("memory", "Memory, MiB", memory_mib),
        ("cpu", "CPU, ms", cpu_ms),
        ("wall", "Wall time, ms", wall_ms),
        ("hostCalls", "Host calls", host_calls),
        ("writes", "Writes", writes),
    ];
    visit.admin_screen(
        &name,
        &PluginScreen {
            fault,
            budget,
            tools: plugin.manifest.reviews(),
            plugin,
            config,
            uses,
            log,
            may_switch: admin.has(Right::Site),
            may_install,
        },
    )
}

pub(super) async fn act(visit: Visit, Path(name): Path<String>, fields: Fields) -> Result {
    let admin = visit.admin()?;
    match fields.get("action") {
        action @ ("enable" | "disable") => {
            drop(admin.switch_plugin(&name, action == "enable").await?)
        }
        "decline" => admin.decline_plugin(&name).await?,
        "remove" => admin.remove_plugin(&name).await?,
        "rollback" => drop(admin.roll_back_plugin(&name).await?),
        "approve" => {
            let is_shown = |review: &Review| {
                (&*review.name, &*review.sha256, &*review.prefix)
                    == (&name, fields.get("sha256"), fields.get("prefix"))
            };
            let review = admin.waiting_plugins().await?.into_iter().find(is_shown);
            admin
                .approve_plugin(&review.ok_or_else(|| {
                    Failure::invalid("Another file is waiting by now. Look at it first.")
                })?)
                .await?;
        }
        "configure" => {
            let values = fields.0.iter().filter_map(|(key, value)| {
                Some((
                    key.strip_prefix("config.")?.to_owned(),
                    Some(value.clone()).filter(|value| !value.is_empty()),
                ))
            });
            admin.configure_plugin(&name, &Vec::from_iter(values)).await?;
            return saved(visit.uri.path());
        }
        _ => {
            let number = |name| fields.number(name);
            let budget = Budget {
                memory_mib: number("memory")?,
                cpu_ms: number("cpu")?,
                wall_ms: number("wall")?,
                host_calls: number("hostCalls")?,
                writes: number("writes")?,
            };
            admin
                .limit_plugin(&name, budget, &fields.list("paths"), &fields.list("writePaths"))
                .await?;
            return saved(visit.uri.path());
        }
    }
    saved(LIST)
}
