//! A person's own things: their session, their password, their tokens and their assistants.

mod connect;
mod profile;
mod provider;
mod sign_in;
mod sso;

mod token_form;

use axum::Router;
use axum::routing::{get, post};
pub(crate) use connect::SetUp;
pub(crate) use profile::TokenTable;
pub use provider::TrustedIssuers;
pub(crate) use sso::redirect_uri;
pub(crate) use token_form::TokenForm;

pub(crate) fn routes() -> Router {
    Router::new()
        .route("/_login", get(sign_in::ask).post(sign_in::with_password))
        .route("/_login/{link}", get(sign_in::offer_link).post(sign_in::with_link))
        .route("/_sso", get(sso::begin))
        .route(sso::CALLBACK, get(sso::finish))
        .route("/_sso/link", post(sso::link))
        .route("/_sso/unlink", post(sso::unlink))
        .route("/_logout", post(sign_in::sign_out))
        .route("/_profile", get(profile::show))
        .route("/_profile/password", post(profile::set_password))
        .route("/_tokens/revoke", post(profile::revoke))
        .route("/_connect", get(connect::show).post(connect::create_token))
}
