//! OpenID Connect's code flow, as the client. The provider's document and keys are fetched for each
//! step, so a new key works at once and nothing is kept in the process.

use std::error::Error;
use std::pin::Pin;
use std::sync::Arc;

use axum::http::StatusCode;
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use openidconnect::core::{
    CoreAuthenticationFlow, CoreClient, CoreClientAuthMethod, CoreGenderClaim, CoreIdToken,
    CoreProviderMetadata,
};
use openidconnect::{
    AdditionalClaims, AsyncHttpClient, AuthType, AuthorizationCode, ClientId, ClientSecret,
    CsrfToken, EndpointMaybeSet, EndpointNotSet, EndpointSet, HttpRequest, HttpResponse, IssuerUrl,
    Nonce, OAuth2TokenResponse, PkceCodeChallenge, PkceCodeVerifier, RedirectUrl, Scope,
    TokenResponse, UserInfoClaims,
};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use url::Url;
use wikicell_wiki::Settings;
use wikicell_wiki::sso::{Attempt, Claims};

use crate::failure::{Failure, Result};
use crate::outbound;
use crate::visit::Visitor;

type Client = CoreClient<
    EndpointSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointNotSet,
    EndpointMaybeSet,
    EndpointMaybeSet,
>;
type Cause = Box<dyn Error + Send + Sync>;

/// The operator vouches for these, so they and their endpoints may be private, and plain HTTP.
#[derive(Clone)]
pub struct TrustedIssuers(pub Arc<[Url]>);

pub(super) struct Provider<'a> {
    settings: &'a Settings,
    client: Client,
    http: Http,
}

#[derive(Debug, Serialize, Deserialize)]
struct OtherClaims(Map<String, Value>);

impl AdditionalClaims for OtherClaims {}

impl<'a> Provider<'a> {
    pub async fn discover(visit: &'a Visitor, trusted: &TrustedIssuers) -> Result<Self> {
        let settings = visit.entrance.settings();
        let discover = async {
            let issuer = IssuerUrl::new(settings.sso_issuer.clone())?;
            let http = Http { is_trusted: trusted.0.contains(issuer.url()) };
            let metadata = CoreProviderMetadata::discover_async(issuer, &http).await?;
            let scheme = metadata.authorization_endpoint().url().scheme();
            if !(scheme == "https" || scheme == "http" && http.is_trusted) {
                return Err("its authorization endpoint does not use HTTPS".into());
            }
            let methods = metadata.token_endpoint_auth_methods_supported();
            let takes_basic = methods
                .is_none_or(|methods| methods.contains(&CoreClientAuthMethod::ClientSecretBasic));
            let secret = settings.sso_secret().map(|secret| ClientSecret::new(secret.to_owned()));
            let client = CoreClient::from_provider_metadata(
                metadata,
                ClientId::new(settings.sso_client_id.clone()),
                secret,
            )
            .set_auth_type(if takes_basic { AuthType::BasicAuth } else { AuthType::RequestBody })
            .set_redirect_uri(RedirectUrl::new(super::sso::redirect_uri(visit))?);
            Ok(Self { settings, client, http })
        };
        discover.await.map_err(|cause| failure(settings, cause))
    }

    pub fn authorization_url(&self, attempt: &Attempt) -> String {
        let (state, nonce) =
            (CsrfToken::new(attempt.state.clone()), Nonce::new(attempt.nonce.clone()));
        let verifier = PkceCodeVerifier::new(attempt.verifier.clone());
        let scopes = self.settings.sso_scopes.iter().filter(|scope| *scope != "openid");
        let (url, ..) = self
            .client
            .authorize_url(CoreAuthenticationFlow::AuthorizationCode, || state, || nonce)
            .add_scopes(scopes.cloned().map(Scope::new))
            .set_pkce_challenge(PkceCodeChallenge::from_code_verifier_sha256(&verifier))
            .url();
        url.into()
    }

    pub async fn redeem(&self, code: &str, attempt: &Attempt) -> Result<Claims> {
        self.checked_claims(code, attempt).await.map_err(|cause| failure(self.settings, cause))
    }

    async fn checked_claims(
        &self,
        code: &str,
        attempt: &Attempt,
    ) -> std::result::Result<Claims, Cause> {
        let tokens = self
            .client
            .exchange_code(AuthorizationCode::new(code.to_owned()))?
            .set_pkce_verifier(PkceCodeVerifier::new(attempt.verifier.clone()))
            .request_async(&self.http)
            .await?;
        let id_token = tokens.id_token().ok_or("it sent no ID token")?;
        // This checks the signature, the issuer, the audience, the expiry and the nonce.
        let subject = id_token
            .claims(&self.client.id_token_verifier(), &Nonce::new(attempt.nonce.clone()))?
            .subject();
        let mut claims = Claims { subject: subject.to_string(), all: payload(id_token)? };
        if !claims.suffice(self.settings)
            && let Ok(request) =
                self.client.user_info(tokens.access_token().clone(), Some(subject.clone()))
        {
            let more: UserInfoClaims<OtherClaims, CoreGenderClaim> =
                request.request_async(&self.http).await?;
            let more: Map<String, Value> = serde_json::from_value(serde_json::to_value(more)?)?;
            more.into_iter().for_each(|(name, value)| _ = claims.all.entry(name).or_insert(value));
        }
        Ok(claims)
    }
}

/// The library's own reading of the token keeps only the standard claims.
fn payload(token: &CoreIdToken) -> std::result::Result<Map<String, Value>, Cause> {
    let token = token.to_string();
    Ok(serde_json::from_slice(
        &BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1).unwrap_or_default())?,
    )?)
}

/// The screen gives the cause too, since a site's administrator may have no way to the log.
fn failure(settings: &Settings, cause: Cause) -> Failure {
    let causes = std::iter::successors(Some(&*cause as &dyn Error), |cause| (*cause).source());
    let mut cause = Vec::from_iter(causes.map(ToString::to_string)).join(": ");
    if let Some(secret) = settings.sso_secret() {
        cause = cause.replace(secret, "[hidden]");
    }
    let cause = &cause[..cause.floor_char_boundary(400)];
    tracing::warn!(issuer = settings.sso_issuer, cause, "single sign-on failed");
    Failure::new(StatusCode::BAD_GATEWAY, format!("Signing in with the provider failed. {cause}"))
}

struct Http {
    is_trusted: bool,
}

impl<'c> AsyncHttpClient<'c> for Http {
    type Error = ureq::Error;
    type Future =
        Pin<Box<dyn Future<Output = std::result::Result<HttpResponse, ureq::Error>> + Send>>;

    fn call(&'c self, request: HttpRequest) -> Self::Future {
        let is_trusted = self.is_trusted;
        let answer =
            tokio::task::spawn_blocking(move || outbound::ask_provider(request, is_trusted));
        Box::pin(async { answer.await.map_err(std::io::Error::from)? })
    }
}
