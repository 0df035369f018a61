use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{AppendHeaders, IntoResponse};
use wikicell_wiki::SESSION_SECONDS;

use crate::failure::{Failure, Result};
use crate::fields::{Fields, with_query};
use crate::frame::go_to;
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "account/sign_in.html")]
struct SignIn<'a> {
    fields: &'a Fields,
    failure: Option<&'a Failure>,
    /// What the provider is called, and where signing in with it begins.
    provider: Option<(&'a str, String)>,
}

/// Opening a link spends nothing, since chat and mail programs open links by themselves.
#[derive(Template)]
#[template(path = "account/link.html")]
struct Link;

pub(super) async fn ask(visit: Visit, fields: Fields) -> Result {
    if visit.is_signed_in() { go_to(next(&fields)) } else { screen(&visit, &fields, None) }
}

pub(super) async fn with_password(visit: Visit, fields: Fields) -> Result {
    match visit
        .entrance
        .sign_in(fields.get("name"), fields.get("password"), visit.address)
        .await
        .map_err(Failure::from)
    {
        Ok(session) => with_session(&visit, &session, next(&fields)),
        Err(failure) => screen(&visit, &fields, Some(&failure)),
    }
}

pub(super) fn screen(visit: &Visitor, fields: &Fields, failure: Option<&Failure>) -> Result {
    let settings = visit.entrance.settings();
    let provider = settings
        .has_sso()
        .then(|| (&*settings.sso_label, with_query("/_sso", [("next", next(fields))])));
    let screen = visit.screen_beside("", "Sign in", &SignIn { fields, failure, provider })?;
    Ok((failure.map_or(StatusCode::OK, |failure| failure.status), screen).into_response())
}

pub(super) async fn offer_link(visit: Visit) -> Result {
    visit.screen_beside("", "Sign in", &Link)
}

pub(super) async fn with_link(visit: Visit, Path(link): Path<String>) -> Result {
    with_session(&visit, &visit.entrance.sign_in_by_link(&link).await?, "/_profile")
}

pub(super) async fn sign_out(visit: Visit) -> Result {
    visit.entrance.sign_out(visit.session.as_deref().unwrap_or_default()).await?;
    let cookies = ["session", "unlocks"].map(|purpose| visit.cookie(purpose, "", Some(0))).concat();
    Ok((StatusCode::SEE_OTHER, AppendHeaders(cookies), go_to("/")?).into_response())
}

pub(super) fn with_session(visit: &Visitor, session: &str, then: &str) -> Result {
    Ok((visit.cookie("session", session, Some(SESSION_SECONDS)), go_to(then)?).into_response())
}

/// Only a place on this site.
pub(super) fn next(fields: &Fields) -> &str {
    let is_local = |next: &&str| {
        next.starts_with('/')
            && !next.starts_with("//")
            && !next.starts_with("/_login")
            && !next.starts_with("/_sso")
            && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
    };
    fields.given("next").filter(is_local).unwrap_or("/")
}
