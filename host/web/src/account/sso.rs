//! The browser's way to the provider and back.

use askama::Template;
use axum::Extension;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{AppendHeaders, IntoResponse};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use wikicell_wiki::SESSION_SECONDS;

use super::provider::{Provider, TrustedIssuers};
use super::sign_in;
use crate::failure::{Failure, Result};
use crate::fields::Fields;
use crate::frame::go_to;
use crate::visit::{self, Visit, Visitor};

pub(super) const CALLBACK: &str = "/_sso/callback";
const COOKIE: &str = "sso";
const TRIP_SECONDS: i64 = 30 * 60;
/// Browsers drop a cookie of more than 4,096 bytes.
const LONGEST_COOKIE: usize = 4000;

type Trusted = Extension<TrustedIssuers>;

#[derive(Template)]
#[template(path = "account/to_provider.html")]
struct ToProvider<'a> {
    url: &'a str,
}

/// What the browser keeps while it is away.
struct Trip {
    secret: String,
    is_linking: bool,
    next: String,
}

impl Trip {
    fn cookie_value(&self) -> String {
        let value = |next: &str| {
            format!("{}.{}.{}", self.secret, self.is_linking, BASE64_URL_SAFE_NO_PAD.encode(next))
        };
        Some(value(&self.next))
            .filter(|value| value.len() <= LONGEST_COOKIE)
            .unwrap_or_else(|| value("/"))
    }

    fn of_cookie(value: &str) -> Option<Self> {
        let [secret, is_linking, next] = Vec::from_iter(value.split('.')).try_into().ok()?;
        let next = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(next).ok()?).ok()?;
        Some(Self { secret: secret.to_owned(), is_linking: is_linking.parse().ok()?, next })
    }
}

pub(crate) fn redirect_uri(visit: &Visitor) -> String {
    format!("{}{CALLBACK}", visit.entrance.origin())
}

/// A link leads here and not a form, whose redirect `form-action` would stop.
pub(super) async fn begin(visit: Visit, trusted: Trusted, fields: Fields) -> Result {
    let next = sign_in::next(&fields);
    if visit.is_signed_in() {
        return go_to(next);
    }
    match set_out(&visit, &trusted, None, next).await {
        Ok((cookie, url)) => {
            Ok((visit.cookie(COOKIE, &cookie, Some(TRIP_SECONDS)), go_to(&url)?).into_response())
        }
        Err(failure) => sign_in::screen(&visit, &fields, Some(&failure)),
    }
}

/// This has to be a form, so it answers with a page that moves on by itself.
pub(super) async fn link(visit: Visit, trusted: Trusted) -> Result {
    visit.require_sign_in()?;
    let (cookie, url) =
        set_out(&visit, &trusted, visit.door.account_id(), "/_profile?saved").await?;
    let screen = visit.screen_beside("", "Link this account", &ToProvider { url: &url })?;
    Ok((
        visit.cookie(COOKIE, &cookie, Some(TRIP_SECONDS)),
        [(header::REFRESH, format!("0; url={url}"))],
        screen,
    )
        .into_response())
}

pub(super) async fn unlink(visit: Visit) -> Result {
    visit.admin()?.unlink_identities().await?;
    go_to("/_login")
}

pub(super) async fn finish(
    visit: Visit,
    trusted: Trusted,
    headers: HeaderMap,
    answer: Fields,
) -> Result {
    let trip =
        visit::cookie(&headers, &visit.entrance, COOKIE).and_then(|value| Trip::of_cookie(&value));
    let way_on =
        Fields(Vec::from_iter(trip.as_ref().map(|trip| ("next".to_owned(), trip.next.clone()))));
    match come_back(&visit, &trusted, trip, &answer).await {
        Ok(session) => {
            let cookies = [
                visit.cookie("session", &session, Some(SESSION_SECONDS)),
                visit.cookie(COOKIE, "", Some(0)),
            ];
            Ok((AppendHeaders(cookies.concat()), go_to(sign_in::next(&way_on))?).into_response())
        }
        Err(failure) if visit.is_signed_in() => Err(failure),
        Err(failure) => sign_in::screen(&visit, &way_on, Some(&failure)),
    }
}

/// Gives the cookie's value, and the URL at the provider.
async fn set_out(
    visit: &Visitor,
    trusted: &TrustedIssuers,
    linking: Option<&str>,
    next: &str,
) -> Result<(String, String)> {
    let attempt = visit.entrance.sso_attempt(None, linking, visit.address)?;
    let url = Provider::discover(visit, trusted).await?.authorization_url(&attempt);
    let trip =
        Trip { secret: attempt.secret, is_linking: linking.is_some(), next: next.to_owned() };
    Ok((trip.cookie_value(), url))
}

/// Gives the new session's secret.
async fn come_back(
    visit: &Visitor,
    trusted: &TrustedIssuers,
    trip: Option<Trip>,
    answer: &Fields,
) -> Result<String> {
    let entrance = &visit.entrance;
    let foreign = || {
        entrance.audit_refusal(
            "refused.credential",
            visit.address,
            "A sign-on that began elsewhere",
        );
        Failure::new(
            StatusCode::FORBIDDEN,
            "That sign-in did not begin in this browser, or took too long. Try again.",
        )
    };
    let trip = trip.ok_or_else(foreign)?;
    let linking = visit.door.account_id().filter(|_| trip.is_linking);
    let attempt = entrance.sso_attempt(Some(&trip.secret), linking, visit.address)?;
    // RFC 9207: a provider may say who is answering.
    if answer.get("state") != attempt.state
        || answer.given("iss").is_some_and(|issuer| issuer != entrance.settings().sso_issuer)
    {
        return Err(foreign());
    }
    let Some(code) = answer.given("code") else {
        return Err(Failure::new(
            StatusCode::FORBIDDEN,
            format!("The provider did not sign you in ({:.100}).", answer.get("error")),
        ));
    };
    let claims = Provider::discover(visit, trusted).await?.redeem(code, &attempt).await?;
    Ok(entrance.sign_in_by_provider(&claims, linking).await?)
}
