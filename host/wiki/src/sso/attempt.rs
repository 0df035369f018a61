//! One trip to the provider and back. All of it follows from a secret that only the browser keeps,
//! so any node can finish what another began.

use std::net::IpAddr;

use crate::ids::{TOKEN_PREFIX, derived_token, new_token};
use crate::{Code, Entrance, Result};

/// A burst, and then so many a minute. Each step has the server make requests.
const STEPS_BY_ADDRESS: (u32, u32) = (100, 120);

pub struct Attempt {
    pub secret: String,
    pub state: String,
    pub nonce: String,
    /// PKCE's.
    pub verifier: String,
}

impl Entrance {
    /// Without a secret it is a new one. It holds only for this site, provider and client, and for
    /// the account that is `linking`, if one is.
    pub fn sso_attempt(
        &self,
        secret: Option<&str>,
        linking: Option<&str>,
        address: IpAddr,
    ) -> Result<Attempt> {
        let (settings, (burst, per_minute)) = (self.settings(), STEPS_BY_ADDRESS);
        if !settings.has_sso() {
            return Code::Invalid.refuse("This wiki has no single sign-on.");
        }
        if let Err(seconds) =
            self.site.shared.guesses.take(format!("sso {address}"), burst, per_minute)
        {
            self.audit_refusal("refused.rate", address, "single sign-on");
            return Code::Busy
                .refuse(format!("Too many attempts. Wait {seconds} seconds and try again."));
        }
        let secret = secret.map_or_else(new_token, str::to_owned);
        let bounds = format!(
            "{} {:?} {:?} {linking:?}",
            self.site.id, settings.sso_issuer, settings.sso_client_id
        );
        let derived = |purpose: &str| derived_token(&secret, &format!("{purpose} {bounds}"));
        // These travel in URLs, where a token's prefix would alarm secret scanners.
        let [state, nonce] =
            ["state", "nonce"].map(|purpose| derived(purpose).split_off(TOKEN_PREFIX.len()));
        Ok(Attempt { state, nonce, verifier: derived("verifier"), secret })
    }
}
