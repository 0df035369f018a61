//! How a client that has only the URL finds the rest, and registers.

use axum::body::Bytes;
use axum::http::StatusCode;
use axum::response::Response;
use serde_json::{Value, json};
use wikicell_wiki::Scope;

use super::{Fault, json_response};
use crate::visit::Visit;

const GRANT_TYPES: [&str; 2] = ["authorization_code", "refresh_token"];

pub(super) async fn resource(visit: Visit) -> Response {
    // Clients ask for all that is listed here, so it is the least that is of use.
    let document = json!({
        "resource": visit.entrance.resource(),
        "resource_name": visit.door.site_title(),
        "authorization_servers": [visit.entrance.origin()],
        "scopes_supported": Scope::DEFAULT,
        "bearer_methods_supported": ["header"],
    });
    json_response(StatusCode::OK, &document)
}

pub(super) async fn server(visit: Visit) -> Response {
    let origin = visit.entrance.origin();
    let document = json!({
        "issuer": origin,
        "authorization_endpoint": format!("{origin}/_oauth/authorize"),
        "token_endpoint": format!("{origin}/_oauth/token"),
        "registration_endpoint": format!("{origin}/_oauth/register"),
        "revocation_endpoint": format!("{origin}/_oauth/revoke"),
        "scopes_supported": Vec::from_iter(Scope::each()),
        "response_types_supported": ["code"],
        "response_modes_supported": ["query"],
        "grant_types_supported": GRANT_TYPES,
        "code_challenge_methods_supported": ["S256"],
        "token_endpoint_auth_methods_supported": ["none"],
        "revocation_endpoint_auth_methods_supported": ["none"],
        "authorization_response_iss_parameter_supported": true,
        "client_id_metadata_document_supported": visit.entrance.settings().fetch_client_metadata,
    });
    json_response(StatusCode::OK, &document)
}

pub(super) async fn register(visit: Visit, body: Bytes) -> Result<Response, Fault> {
    let metadata = serde_json::from_slice(&body).ok().filter(Value::is_object);
    let metadata = metadata
        .ok_or_else(|| Fault::new("invalid_client_metadata", "The body must be a JSON object."))?;
    let client = visit
        .entrance
        .register_client(None, &metadata, visit.address)
        .await
        .map_err(|error| Fault::of(&error, "invalid_redirect_uri"))?;
    let registered = json!({
        "client_id": client.id,
        "client_id_issued_at": client.registered_at / 1000,
        "client_name": client.name,
        "redirect_uris": client.redirect_uris,
        "grant_types": GRANT_TYPES,
        "response_types": ["code"],
        "token_endpoint_auth_method": "none",
    });
    Ok(json_response(StatusCode::CREATED, &registered))
}
