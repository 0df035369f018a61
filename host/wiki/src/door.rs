//! The one way to a site's pages: a handle bound to that site and to one actor.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use wikicell_store::Counters;

use crate::access::{AccessState, Actor};
use crate::ids::{TOKEN_PREFIX, hash_token};
use crate::plugins::Plugin;
use crate::site::Site;
use crate::{Code, Reader, Result, Scope, Seen, Settings, path, time};

/// A token's last use is written at most this often, in milliseconds.
const LAST_USE_PRECISION: i64 = 5 * 60 * 1000;

/// A site as it stood when a request arrived, before the caller is known.
pub struct Entrance {
    pub(crate) site: Arc<Site>,
    origin: String,
    counters: Counters,
    access: Arc<AccessState>,
}

/// Why a caller is not let in.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Rejection {
    #[error("This wiki needs a token: send the header `Authorization: Bearer TOKEN`.")]
    NoToken,
    #[error("The token is unknown, expired or revoked. Ask for a new one.")]
    BadToken,
    #[error("Personal tokens are switched off on this wiki.")]
    TokensOff,
    #[error("The token's owner lacks the use:mcp permission. An administrator can grant it.")]
    NoMcpPermission,
}

impl Entrance {
    pub(crate) async fn new(site: Arc<Site>, origin: String) -> Result<Self> {
        let (counters, access) = site.check().await?;
        Ok(Self { site, origin, counters, access })
    }

    pub fn settings(&self) -> &Settings {
        &self.access.settings
    }

    /// Whether a web page from `origin` may call the site.
    pub fn allows_origin(&self, origin: &str) -> bool {
        self.settings().allowed_origins.iter().any(|allowed| allowed.eq_ignore_ascii_case(origin))
            || url::Url::parse(origin)
                .is_ok_and(|origin| self.site.shared.addresses.is_own(&self.site.host, &origin))
    }

    /// Lets an agent in, by its `Authorization` header or, without one, as a guest.
    pub async fn admit_agent(
        &self,
        authorization: Option<&str>,
        address: IpAddr,
    ) -> Result<Result<Door, Rejection>> {
        let bearer = |header| {
            str::split_once(header, ' ').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        };
        let admitted = self
            .admit_token(
                authorization.map(|header| bearer(header).map_or("", |(_, token)| token.trim())),
            )
            .await?;
        if let (Err(rejection), Some(_)) = (&admitted, authorization) {
            self.audit_refusal("refused.credential", address, &rejection.to_string());
        }
        Ok(admitted)
    }

    async fn admit_token(&self, token: Option<&str>) -> Result<Result<Door, Rejection>> {
        let actor = match token {
            None if !self.settings().allow_anonymous => return Ok(Err(Rejection::NoToken)),
            None => self.access.guest.get_or_init(|| Arc::new(Actor::guest(&self.access))).clone(),
            Some(_) if !self.settings().allow_personal_tokens => {
                return Ok(Err(Rejection::TokensOff));
            }
            Some(token) => match self.token_actor(token).await? {
                Some(actor) => actor,
                None => return Ok(Err(Rejection::BadToken)),
            },
        };
        if !actor.may_use_mcp {
            return Ok(Err(Rejection::NoMcpPermission));
        }
        Ok(Ok(self.admit(actor).await?))
    }

    pub(crate) async fn admit(&self, actor: Arc<Actor>) -> Result<Door> {
        self.site.catch_up(self.counters).await?;
        Ok(Door {
            site: self.site.clone(),
            access: self.access.clone(),
            actor,
            origin: self.origin.as_str().into(),
            plugin: None,
        })
    }

    async fn token_actor(&self, secret: &str) -> Result<Option<Arc<Actor>>> {
        let hash = hash_token(secret);
        let mut actor = self.access.token_actors.get(&hash);
        if actor.is_none()
            && secret.starts_with(TOKEN_PREFIX)
            && let Some(row) = self.site.db().await?.token_by_hash(&hex::encode(hash)).await?
        {
            actor = Actor::of_token(&self.access, row)?.map(Arc::new);
            actor.iter().for_each(|actor| self.access.token_actors.insert(hash, actor.clone()));
        }
        let now = time::now();
        let token = actor.as_ref().and_then(|actor| actor.token.as_ref());
        let Some(token) = token.filter(|token| now < token.expires_at) else { return Ok(None) };
        let is_due = |last| (now - last >= LAST_USE_PRECISION).then_some(now);
        if token.last_used_at.fetch_update(Ordering::Relaxed, Ordering::Relaxed, is_due).is_ok() {
            let (site, id) = (self.site.clone(), token.id.clone());
            tokio::spawn(async move {
                let touch =
                    async { Result::<_>::Ok(site.db().await?.touch_token(&id, now).await?) };
                touch.await.inspect_err(
                    |error| tracing::warn!(%error, "a token's last use was not recorded"),
                )
            });
        }
        Ok(actor)
    }
}

#[derive(Clone)]
pub struct Door {
    pub(crate) site: Arc<Site>,
    pub(crate) access: Arc<AccessState>,
    pub(crate) actor: Arc<Actor>,
    origin: Arc<str>,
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
