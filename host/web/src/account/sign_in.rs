use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::{AppendHeaders, IntoResponse};
use wikicell_wiki::SESSION_SECONDS;

use crate::failure::{Failure, Result};
use crate::fields::Fields;
use crate::frame::go_to;
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "account/sign_in.html")]
struct SignIn<'a> {
    fields: &'a Fields,
    failure: Option<&'a Failure>,
}

/// Opening a link spends nothing, since chat and mail programs open links by themselves.
#[derive(Template)]
#[template(path = "account/link.html")]
struct Link;

pub(super) async fn ask(visit: Visit, fields: Fields) -> Result {
    if visit.is_signed_in() {
        go_to(next(&fields))
    } else {
        visit.screen_beside("", "Sign in", &SignIn { fields: &fields, failure: None })
    }
}

pub(super) async fn with_password(visit: Visit, fields: Fields) -> Result {
    match visit
        .entrance
        .sign_in(fields.get("name"), fields.get("password"), visit.address)
        .await
        .map_err(Failure::from)
    {
        Ok(session) => with_session(&visit, &session, next(&fields)),
        Err(failure) => Ok((
            failure.status,
            visit.screen_beside(
                "",
                "Sign in",
                &SignIn { fields: &fields, failure: Some(&failure) },
            )?,
        )
            .into_response()),
    }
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
fn next(fields: &Fields) -> &str {
    let is_local = |next: &&str| {
        next.starts_with('/')
            && !next.starts_with("//")
            && !next.starts_with("/_login")
            && next.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
    };
    fields.given("next").filter(is_local).unwrap_or("/")
}
