//! Finding out who is calling.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use wikicell_store::Counters;

use crate::access::{AccessState, Actor};
use crate::ids::{TOKEN_PREFIX, hash_token};
use crate::site::Site;
use crate::{Door, Result, Settings, time};

/// A token's last use is written at most this often, in milliseconds.
const LAST_USE_PRECISION: i64 = 5 * 60 * 1000;

/// A site as it stood when a request arrived, before the caller is known.
pub struct Entrance {
    pub(crate) site: Arc<Site>,
    pub(crate) origin: String,
    counters: Counters,
    pub(crate) access: Arc<AccessState>,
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

    /// What the site's URLs start with.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// Whether a web page from `origin` may call the site's endpoint.
    pub fn allows_origin(&self, origin: &str) -> bool {
        self.settings().allowed_origins.iter().any(|allowed| allowed.eq_ignore_ascii_case(origin))
            || self.is_own_origin(origin)
    }

    /// Whether the site is configured to have `origin`.
    pub fn is_own_origin(&self, origin: &str) -> bool {
        url::Url::parse(origin)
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
            None => self
                .access
                .guest_agent
                .get_or_init(|| Arc::new(Actor::guest(&self.access, "mcp")))
                .clone(),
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
        // An access token is good for one origin, and a session is no token.
        let key = hash_token(&format!("{} {secret}", self.origin));
        let mut actor = self.access.token_actors.get(&key);
        if actor.is_none() {
            let row = match secret.starts_with(TOKEN_PREFIX) {
                true => {
                    self.site.db().await?.token_by_hash(&hex::encode(hash_token(secret))).await?
                }
                false => self.grant_of(secret).await?,
            };
            actor = row
                .map(|row| Actor::of_token(&self.access, row))
                .transpose()?
                .flatten()
                .map(Arc::new);
            actor.iter().for_each(|actor| self.access.token_actors.insert(key, actor.clone()));
        }
        let now = time::now();
        let Some(token) = actor
            .as_ref()
            .filter(|actor| now < actor.expires_at)
            .and_then(|actor| actor.token.as_ref())
        else {
            return Ok(None);
        };
        let is_due = |last| (now - last >= LAST_USE_PRECISION).then_some(now);
        if token.last_used_at.fetch_update(Ordering::Relaxed, Ordering::Relaxed, is_due).is_ok() {
            let (site, id) = (self.site.clone(), token.id.clone());
            tokio::spawn(async move {
                let touch = async {
                    let mut tx = site.write().await?;
                    tx.touch_token(&id, now).await?;
                    Result::<_>::Ok(tx.commit().await?)
                };
                touch.await.inspect_err(
                    |error| tracing::warn!(%error, "a token's last use was not recorded"),
                )
            });
        }
        Ok(actor)
    }

    /// A site makes only a few screens at a time, so other sites' requests queue behind no more.
    pub async fn turn_for_screen(&self) -> impl Sized {
        self.site.screen_turns.acquire().await
    }
}
