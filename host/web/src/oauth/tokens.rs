use axum::body::Bytes;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde_json::{Map, Value, json};

use super::{Fault, check_resource, json_response};
use crate::fields::Fields;
use crate::visit::Visit;

pub(super) async fn issue(visit: Visit, body: Bytes) -> Result<Response, Fault> {
    let (fields, entrance) = (parse(&body), &visit.entrance);
    let required = |name| required(&fields, name);
    if let Err(fault) = check_resource(&visit, fields.given("resource")) {
        if let Some(code) = fields.given("code") {
            entrance
                .discard_code(code)
                .await
                .map_err(|error| Fault::of(&error, "invalid_grant"))?;
        }
        return Err(fault);
    }
    let issued = match required("grant_type")? {
        // What is missing besides the code makes a bad use of it, which spends it too.
        "authorization_code" => {
            entrance
                .exchange_code(
                    required("code")?,
                    fields.get("client_id"),
                    fields.given("redirect_uri"),
                    fields.get("code_verifier"),
                )
                .await
        }
        "refresh_token" => {
            entrance.refresh(required("refresh_token")?, fields.given("client_id")).await
        }
        _ => {
            return Err(Fault::new(
                "unsupported_grant_type",
                "The grant types are authorization_code and refresh_token.",
            ));
        }
    };
    let issued = issued.map_err(|error| {
        entrance.audit_refusal("refused.credential", visit.address, error.for_caller());
        Fault::of(&error, "invalid_grant")
    })?;
    let answer = json!({
        "access_token": issued.access_token,
        "token_type": "Bearer",
        "expires_in": issued.expires_in,
        "refresh_token": issued.refresh_token,
        "scope": Vec::from_iter(issued.scopes.iter().map(ToString::to_string)).join(" "),
    });
    Ok(json_response(StatusCode::OK, &answer))
}

pub(super) async fn revoke(visit: Visit, body: Bytes) -> Result<Response, Fault> {
    visit
        .entrance
        .revoke_grant(required(&parse(&body), "token")?)
        .await
        .map_err(|error| Fault::of(&error, "invalid_request"))?;
    Ok(StatusCode::OK.into_response())
}

/// A form, or the JSON that some clients send.
fn parse(body: &[u8]) -> Fields {
    match serde_json::from_slice::<Map<String, Value>>(body) {
        Ok(members) => Fields(
            members
                .into_iter()
                .filter_map(|(name, value)| Some((name, value.as_str()?.to_owned())))
                .collect(),
        ),
        Err(_) => Fields::parse(body),
    }
}

fn required<'f>(fields: &'f Fields, name: &str) -> Result<&'f str, Fault> {
    fields
        .given(name)
        .ok_or_else(|| Fault::new("invalid_request", &format!("The parameter {name} is missing.")))
}
