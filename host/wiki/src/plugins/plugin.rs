//! A plugin as one site has it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use wikicell_store::PluginReleaseRow;

use super::{Checker, Manifest};
use crate::{Code, Result};

#[derive(Clone)]
pub struct Plugin {
    pub manifest: Arc<Manifest>,
    pub sha256: String,
    /// The component, if it ships in the binary. Any other is in the database.
    pub built_in: Option<&'static [u8]>,
    pub is_on: bool,
    pub settings: PluginSettings,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PluginSettings {
    /// `None` until someone has used the switch.
    pub enabled: Option<bool>,
    pub config: Map<String, Value>,
    pub budget: Budget,
    /// The prefixes that it is confined to; none for the whole site.
    pub paths: Vec<String>,
    /// The same for its writes.
    pub write_paths: Vec<String>,
}

/// What one call may use.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Budget {
    /// Summed over the instance's memories. The host holds as much again on its behalf.
    pub memory_mib: u32,
    /// Time on a core, in the guest and in the host functions that it calls.
    pub cpu_ms: u32,
    /// From when the call was queued. Only this one sees sleeping and waiting.
    pub wall_ms: u32,
    pub host_calls: u32,
    pub writes: u32,
}

impl Default for Budget {
    fn default() -> Self {
        Self { memory_mib: 64, cpu_ms: 2000, wall_ms: 10_000, host_calls: 10_000, writes: 100 }
    }
}

impl Budget {
    pub(crate) fn check(&self) -> Result<()> {
        let bounds = [
            ("memory, in MiB,", self.memory_mib, 2..=1024),
            ("CPU time, in milliseconds,", self.cpu_ms, 10..=60_000),
            ("wall time, in milliseconds,", self.wall_ms, 10..=120_000),
            ("host calls", self.host_calls, 10..=1_000_000),
            ("writes", self.writes, 0..=10_000),
        ];
        match bounds.into_iter().find(|(_, value, range)| !range.contains(value)) {
            Some((name, _, range)) => Code::Invalid.refuse(format!(
                "The budget of {name} is from {} to {}.",
                range.start(),
                range.end()
            )),
            None => Ok(()),
        }
    }
}

impl Plugin {
    /// `manifest` also has the component's `sha256`.
    pub fn built_in(component: &'static [u8], manifest: &str, is_on: bool) -> Result<Self> {
        #[derive(Deserialize)]
        struct Stamped {
            sha256: String,
            manifest: Manifest,
        }
        let Stamped { sha256, manifest } = serde_json::from_str(manifest)?;
        Ok(Self {
            manifest: manifest.into(),
            sha256,
            built_in: Some(component),
            is_on,
            settings: PluginSettings::default(),
        })
    }

    pub(crate) fn installed(release: &PluginReleaseRow) -> Result<Self> {
        let manifest =
            serde_json::from_str::<Manifest>(&release.manifest)?.prefixed(&release.prefix).into();
        Ok(Self {
            manifest,
            sha256: release.sha256.clone(),
            built_in: None,
            is_on: true,
            settings: PluginSettings::default(),
        })
    }

    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// Its configuration, checked and with its defaults. What only another version knows is left out.
    pub fn config(&self) -> Result<Value> {
        let Some(schema) = &self.manifest.config_schema else { return Ok(Map::new().into()) };
        let mut config = self.settings.config.clone();
        config.retain(|key, _| schema["properties"].get(key).is_some());
        let checker = self.manifest.config_checker.get_or_init(|| Checker::new(schema, "setting"));
        Ok(checker
            .as_ref()
            .map_err(|fault| crate::Error::Damaged(fault.clone()))?
            .check(Some(config.into()))?)
    }
}
