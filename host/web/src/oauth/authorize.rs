//! The consent screen. A browser is only ever sent to a URI that its client has registered.

use askama::Template;
use axum::http::header;
use axum::response::IntoResponse;
use wikicell_wiki::Scope;
use wikicell_wiki::oauth::{Client, Request};

use super::{Fault, check_resource, metadata};
use crate::account::TokenForm;
use crate::failure::{Failure, Result};
use crate::fields::{Fields, with_query};
use crate::frame::go_to;
use crate::visit::{POLICY, Visit, Visitor};

/// SHA-256 in Base64.
const CHALLENGE_LENGTH: usize = 43;
const LONGEST_STATE: usize = 4000;

#[derive(Template)]
#[template(path = "account/consent.html")]
struct Consent<'a> {
    visit: &'a Visitor,
    request: &'a Request,
    secret: String,
    form: TokenForm,
}

pub(super) async fn ask(visit: Visit, fields: Fields) -> Result {
    require_oauth(&visit)?;
    let client = metadata::client(&visit, fields.get("client_id")).await?;
    let only = client
        .redirect_uris
        .first()
        .filter(|_| client.redirect_uris.len() == 1)
        .map(String::as_str);
    let redirect_uri = fields
        .given("redirect_uri")
        .or(only)
        .filter(|uri| uri.bytes().all(|byte| byte.is_ascii_graphic()) && client.redirects_to(uri));
    let redirect_uri = redirect_uri
        .ok_or_else(|| {
            Failure::invalid(
                "The app asks to be returned to an address that it has not registered.",
            )
        })?
        .to_owned();
    let (state, challenge) =
        (fields.given("state").map(str::to_owned), fields.get("code_challenge").to_owned());
    let request =
        Request { client_id: client.id, client_name: client.name, redirect_uri, state, challenge };
    if let Err(fault) = check(&visit, &fields) {
        return send_back(
            &visit,
            &request,
            &[("error", fault.error), ("error_description", &fault.description)],
        );
    }
    visit.require_sign_in()?;
    let mut asked = Vec::from_iter(
        fields.get("scope").split(' ').filter_map(|scope| scope.parse::<Scope>().ok()),
    );
    if asked.iter().all(|scope| scope.to_string().starts_with("mcp:")) {
        asked.extend(Scope::DEFAULT);
    }
    let screen = Consent {
        visit: &visit,
        request: &request,
        secret: visit.door.ask_consent(&request).await?,
        form: TokenForm::new(&visit, asked),
    };
    // Chromium holds the redirect that follows a form against `form-action` too.
    Ok((
        [(header::CONTENT_SECURITY_POLICY, POLICY)],
        visit.screen_beside("", "Connect an app", &screen)?,
    )
        .into_response())
}

pub(super) async fn answer(visit: Visit, fields: Fields) -> Result {
    require_oauth(&visit)?;
    let granted =
        (fields.get("action") == "allow").then(|| TokenForm::read(&visit, &fields)).transpose()?;
    match visit.door.answer_consent(fields.get("request"), granted).await? {
        (request, Some(code)) => send_back(&visit, &request, &[("code", &code)]),
        (request, None) => send_back(
            &visit,
            &request,
            &[("error", "access_denied"), ("error_description", "The person said no.")],
        ),
    }
}

fn require_oauth(visit: &Visitor) -> Result<()> {
    if visit.entrance.has_oauth() {
        Ok(())
    } else {
        Err(Failure::new(
            axum::http::StatusCode::FORBIDDEN,
            "MCP or personal tokens are switched off on this wiki.",
        ))
    }
}

fn check(visit: &Visit, fields: &Fields) -> std::result::Result<(), Fault> {
    if fields.get("response_type") != "code" {
        return Err(Fault::new("unsupported_response_type", "The only response type is code."));
    }
    if fields.get("code_challenge_method") != "S256"
        || fields.get("code_challenge").len() != CHALLENGE_LENGTH
    {
        return Err(Fault::new(
            "invalid_request",
            "PKCE is required: send code_challenge, with code_challenge_method S256.",
        ));
    }
    if fields.get("state").len() > LONGEST_STATE {
        return Err(Fault::new("invalid_request", "The state is too long."));
    }
    fields.all("resource").try_for_each(|resource| {
        check_resource(visit, Some(resource).filter(|resource| !resource.is_empty()))
    })
}

fn send_back(visit: &Visitor, request: &Request, answer: &[(&str, &str)]) -> Result {
    let state = request.state.as_deref().map(|state| ("state", state));
    go_to(&with_query(
        &request.redirect_uri,
        answer.iter().copied().chain(state).chain([("iss", visit.entrance.origin())]),
    ))
}
