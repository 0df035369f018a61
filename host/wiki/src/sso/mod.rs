//! Signing in through an OpenID Connect provider. The web crate speaks the protocol.

mod accounts;
mod attempt;
mod claims;

use serde::{Deserialize, Serialize};
use serde_json::json;

pub(crate) use accounts::disown_group;
pub use attempt::Attempt;
pub use claims::Claims;

use crate::{Admin, Code, Result, Right, Settings};

pub(crate) const SECRET_SETTING: &str = "sso.clientSecret";
const LONGEST_SECRET: usize = 1000;

/// It is kept with the issuer that it was given for, so that naming another issuer cannot draw it out.
#[derive(Default, Serialize, Deserialize)]
pub struct ClientSecret {
    issuer: String,
    secret: String,
}

impl std::fmt::Debug for ClientSecret {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(crate::secrets::HIDDEN)
    }
}

impl Settings {
    pub fn has_sso(&self) -> bool {
        !self.sso_issuer.is_empty() && !self.sso_client_id.is_empty()
    }

    /// Without one, the site is a public client.
    pub fn sso_secret(&self) -> Option<&str> {
        let ClientSecret { issuer, secret } = &self.sso_client_secret;
        (*issuer == self.sso_issuer && !secret.is_empty()).then_some(secret)
    }
}

impl Admin {
    /// An empty one removes it.
    pub async fn set_sso_secret(&self, secret: &str) -> Result<()> {
        let mut change = self.change(Right::Site).await?;
        let (issuer, secret) = (change.state.settings.sso_issuer.clone(), secret.trim().to_owned());
        if issuer.is_empty() && !secret.is_empty() {
            return Code::Invalid
                .refuse("Set sso.issuer first: a client secret is kept for one issuer.");
        }
        if secret.len() > LONGEST_SECRET || secret.contains(char::is_control) {
            return Code::Invalid
                .refuse(format!("A client secret is one line of at most {LONGEST_SECRET} bytes."));
        }
        let details = json!({"issuer": issuer, "removed": secret.is_empty()});
        change
            .tx
            .set_setting(SECRET_SETTING, &serde_json::to_string(&ClientSecret { issuer, secret })?)
            .await?;
        change.commit("config.set", SECRET_SETTING, details).await
    }
}

pub(crate) fn is_issuer(text: &str) -> bool {
    url::Url::parse(text).is_ok_and(|url| {
        matches!(url.scheme(), "http" | "https")
            && url.username().is_empty()
            && url.password().is_none()
            && url.query().is_none()
            && url.fragment().is_none()
    })
}

/// The claim's value and the group, in an item of `sso.groups`. LDAP's names have `=` in them.
pub(crate) fn mapping(item: &str) -> Option<(&str, &str)> {
    let (value, group) = item.rsplit_once('=').filter(|_| !item.contains(char::is_control))?;
    Some((value.trim(), group.trim()))
        .filter(|(value, group)| !value.is_empty() && !group.is_empty())
}
