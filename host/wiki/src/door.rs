//! The one way to a site's pages: a handle bound to that site and to one actor.

use std::sync::Arc;

use crate::access::{AccessState, Actor, Target};
use crate::plugins::Plugin;
use crate::site::Site;
use crate::{Code, Permission, Reader, Result, Scope, Seen, Settings, path};

#[derive(Clone)]
pub struct Door {
    pub(crate) site: Arc<Site>,
    pub(crate) access: Arc<AccessState>,
    pub(crate) actor: Arc<Actor>,
    pub(crate) origin: Arc<str>,
    /// The plugin that acts through this door.
    pub(crate) plugin: Option<Arc<str>>,
}

impl Door {
    pub fn settings(&self) -> &Settings {
        &self.access.settings
    }

    /// What the site's URLs start with.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    pub fn site_id(&self) -> i64 {
        self.site.id
    }

    pub fn actor_name(&self) -> &str {
        &self.actor.name
    }

    /// `None` for a guest.
    pub fn account_id(&self) -> Option<&str> {
        self.actor.account_id.as_deref()
    }

    /// Whether the actor came by OAuth, and can ask their person for more scopes.
    pub fn has_grant(&self) -> bool {
        self.actor.token.as_ref().is_some_and(|token| token.is_grant)
    }

    /// Whether the actor's person passes every page rule.
    pub fn is_administrator(&self) -> bool {
        self.actor.is_administrator()
    }

    pub fn may_use_mcp(&self) -> bool {
        self.actor.may_use_mcp
    }

    /// Whether the actor may do `permission` at a path that has no page.
    pub fn may_at(&self, permission: Permission, locale: &str, path: &str) -> bool {
        self.actor.account_id.is_some()
            && self.actor.may_change(permission, Target { locale, path, tags: &[] })
    }

    /// Whether the actor may do `permission` to `page`. A guest changes nothing.
    pub fn may(&self, permission: Permission, page: &Seen) -> bool {
        page.permissions.contains(permission)
            && !page.is_locked()
            && (Permission::READING.contains(permission) || self.actor.account_id.is_some())
    }

    pub fn token_name(&self) -> Option<&str> {
        self.actor.token.as_ref().map(|token| &*token.name)
    }

    /// For text that reaches an agent from anywhere but a page.
    pub fn scrub(&self, text: &str) -> String {
        self.site.shared.secrets.scrub(text).into_owned()
    }

    /// The same door, confined as the plugin is. History and the audit log name it.
    pub(crate) fn for_plugin(&self, plugin: &Plugin) -> Self {
        Self {
            plugin: Some(plugin.name().into()),
            actor: self.actor.within(plugin),
            ..self.clone()
        }
    }

    /// For working out what is true of pages whoever asks. Nothing read through it is handed on.
    pub(crate) fn all_seeing(&self) -> Self {
        Self { actor: Arc::new(Actor::operator()), ..self.clone() }
    }

    pub fn reader(&self) -> Result<Reader<'_>> {
        self.require(Scope::PagesRead)?;
        Ok(Reader { door: self })
    }

    /// A page, for a capability that does not come with the right to read its text.
    pub fn page(&self, locator: &crate::Locator) -> Result<Seen> {
        Ok(self.view().locate(locator)?.page)
    }

    pub fn url(&self, locale: &str, path: &str) -> String {
        format!("{}/{locale}/{}", self.origin, path::encode(path))
    }

    /// Who made the page's current version, if the site shows that.
    pub fn last_editor<'p>(&self, page: &'p Seen) -> Option<&'p str> {
        page.unlocked().filter(|_| self.settings().last_editor).map(|page| &*page.author)
    }

    pub(crate) fn require(&self, scope: Scope) -> Result<()> {
        match self.actor.scopes.contains(scope) {
            true => Ok(()),
            false => Code::Forbidden.refuse(format!("This needs a token with the scope {scope}.")),
        }
    }

    pub(crate) fn require_feature(&self, feature: &str) -> Result<()> {
        match self.settings().has_feature(feature) {
            true => Ok(()),
            false => Code::Forbidden
                .refuse(format!("The setting features.{feature} is off on this wiki.")),
        }
    }

    pub(crate) fn is_own_url(&self, url: &url::Url) -> bool {
        url.origin().ascii_serialization() == *self.origin
            || self.site.shared.addresses.is_own(&self.site.host, url)
    }
}
