//! An access token is a JWT that names its grant, so it ends when that does.

use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use serde::{Deserialize, Serialize};
use wikicell_store::TokenRow;

use crate::ids::new_id;
use crate::{Entrance, Error, Result, time};

pub(super) const LIFETIME_SECONDS: i64 = 3600;

#[derive(Serialize, Deserialize)]
struct Claims {
    iss: String,
    aud: String,
    sub: String,
    grant: String,
    client_id: String,
    iat: i64,
    exp: i64,
    jti: String,
}

impl Entrance {
    pub(super) fn access_token(&self, grant: &TokenRow) -> Result<String> {
        let now = time::now() / 1000;
        let claims = Claims {
            iss: self.origin.clone(),
            aud: self.resource(),
            sub: grant.account_id.clone(),
            grant: grant.id.clone(),
            client_id: grant.client_id.clone().unwrap_or_default(),
            iat: now,
            exp: now + LIFETIME_SECONDS,
            jti: new_id(),
        };
        let header = Header { typ: Some("at+jwt".to_owned()), ..Header::new(Algorithm::HS256) };
        let signed = EncodingKey::from_secret(self.access.signing_key.as_bytes())
            .and_then(|key| jsonwebtoken::encode(&header, &claims, &key));
        signed.map_err(|error| Error::Damaged(error.to_string()))
    }

    /// The grant that an access token names, expiring when the first of the two does.
    pub(crate) async fn grant_of(&self, access_token: &str) -> Result<Option<TokenRow>> {
        let mut validation = Validation::new(Algorithm::HS256);
        validation.set_audience(&[self.resource()]);
        let key = DecodingKey::from_secret(self.access.signing_key.as_bytes());
        let Ok(token) =
            key.and_then(|key| jsonwebtoken::decode::<Claims>(access_token, &key, &validation))
        else {
            return Ok(None);
        };
        let grant = self.site.db().await?.token(&token.claims.grant).await?;
        Ok(grant.map(|grant| TokenRow {
            expires_at: grant.expires_at.min(token.claims.exp * 1000),
            ..grant
        }))
    }
}
