//! A site's people, rules and settings, as they stood at one value of its access counter.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use enumset::EnumSet;
use quick_cache::sync::Cache;
use wikicell_store::{AccountRow, Db};

use super::{Actor, Rule, SitePermission};
use crate::admin::SERVING;
use crate::plugins::Plugin;
use crate::{Result, Settings};

pub(crate) const GUESTS: &str = "guests";
const MOST_CACHED_TOKENS: usize = 2000;

#[derive(Default)]
pub(crate) struct GroupState {
    pub permissions: EnumSet<SitePermission>,
    /// Each with its id.
    pub rules: Vec<(String, Rule)>,
}

pub(crate) struct AccessState {
    pub counter: i64,
    pub settings: Settings,
    /// The instance's. It has a token's form, so it is scrubbed like one.
    pub signing_key: String,
    pub plugins: Vec<Plugin>,
    pub groups: HashMap<String, GroupState>,
    /// By id, each with the names of its groups.
    pub accounts: HashMap<String, (AccountRow, Vec<String>)>,
    /// By the hash of their token or session. They go with this state, so they cannot outlive a change.
    pub token_actors: Cache<[u8; 32], Arc<Actor>>,
    pub guest_agent: OnceLock<Arc<Actor>>,
    pub guest_visitor: OnceLock<Arc<Actor>>,
}

impl AccessState {
    pub async fn load(db: &mut Db, built_in: &[Plugin]) -> Result<Self> {
        let mut counter = db.counters().await?.access;
        // Rows from both sides of a change could grant what neither side does.
        loop {
            let state = Self::read(db, counter, built_in).await?;
            counter = db.counters().await?.access;
            if counter == state.counter {
                return Ok(state);
            }
        }
    }

    async fn read(db: &mut Db, counter: i64, built_in: &[Plugin]) -> Result<Self> {
        let mut groups = HashMap::<String, GroupState>::new();
        for group in db.groups().await? {
            let permissions: Vec<SitePermission> = serde_json::from_str(&group.permissions)?;
            groups.entry(group.name).or_default().permissions.extend(permissions);
        }
        for row in db.rules().await? {
            let rule = Rule::from_row(&row)?;
            groups.entry(row.group_name).or_default().rules.push((row.id, rule));
        }
        let accounts = db.accounts().await?.into_iter();
        let mut accounts: HashMap<_, _> =
            accounts.map(|row| (row.id.clone(), (row, Vec::new()))).collect();
        for (account, group) in db.memberships().await? {
            accounts.entry(account).and_modify(|(_, groups)| groups.push(group));
        }

        Ok(Self {
            counter,
            settings: Settings::from_rows(db.settings().await?)?,
            signing_key: db.signing_key().await?,
            plugins: plugins(db, built_in).await?,
            groups,
            accounts,
            token_actors: Cache::new(MOST_CACHED_TOKENS),
            guest_agent: OnceLock::new(),
            guest_visitor: OnceLock::new(),
        })
    }

    pub fn site_permissions(&self, groups: &[String]) -> EnumSet<SitePermission> {
        groups
            .iter()
            .filter_map(|name| self.groups.get(name))
            .flat_map(|group| group.permissions)
            .collect()
    }

    pub fn rules<'a>(&'a self, groups: &'a [String]) -> impl Iterator<Item = Rule> {
        let groups = groups.iter().filter_map(|name| self.groups.get(name));
        groups.flat_map(|group| &group.rules).map(|(_, rule)| rule.clone())
    }
}

async fn plugins(db: &mut Db, built_in: &[Plugin]) -> Result<Vec<Plugin>> {
    let (mut plugins, mut releases) = (built_in.to_vec(), db.plugin_releases().await?);
    releases.sort_by(|one, other| one.plugin.cmp(&other.plugin));
    for release in releases.iter().filter(|release| release.standing == SERVING) {
        plugins.push(Plugin::installed(release)?);
    }
    for row in db.plugin_settings().await? {
        if let Some(plugin) = plugins.iter_mut().find(|plugin| plugin.name() == row.plugin) {
            plugin.settings = serde_json::from_str(&row.settings)?;
            plugin.is_on = plugin.settings.enabled.unwrap_or(plugin.is_on);
        }
    }
    Ok(plugins)
}
