//! Finds a client: one that has registered, or one whose id is the URL of its metadata document.

use std::sync::LazyLock;

use serde_json::Value;
use url::Url;
use wikicell_wiki::oauth::Client;
use wikicell_wiki::{Buckets, time};

use crate::failure::{Failure, Result};
use crate::outbound;
use crate::visit::Visitor;

const FRESH_FOR: i64 = time::HOUR;
const LONGEST_URL: usize = 500;
const FETCHES_A_MINUTE: u32 = 10;

/// By the address that asks, since anyone can make this server fetch.
static FETCHES: LazyLock<Buckets<std::net::IpAddr>> = LazyLock::new(Buckets::default);

pub(super) async fn client(visit: &Visitor, id: &str) -> Result<Client> {
    let known = visit.entrance.client(id).await?;
    if !id.contains("://") {
        return known.ok_or_else(|| Failure::invalid("This wiki does not know that app, or has forgotten it. Remove the connection in the app, and add it again."));
    }
    if !visit.entrance.settings().fetch_client_metadata {
        return Err(Failure::invalid(
            "This wiki does not fetch apps' metadata documents. The app has to register.",
        ));
    }
    if let Some(client) = known.filter(|client| time::now() - client.registered_at < FRESH_FOR) {
        return Ok(client);
    }
    let fetched = async {
        let is_fit = |url: &Url| {
            id.len() <= LONGEST_URL
                && url.as_str() == id
                && url.scheme() == "https"
                && url.path() != "/"
                && url.fragment().is_none()
                && !url.authority().contains('@')
        };
        let url = Url::parse(id)
            .ok()
            .filter(is_fit)
            .ok_or("its id must be a plain https URL with a path")?;
        FETCHES
            .take(visit.address, FETCHES_A_MINUTE, FETCHES_A_MINUTE)
            .map_err(|seconds| format!("too many were asked for; wait {seconds} seconds"))?;
        document(id, &outbound::get(url).await?)
    };
    let document = fetched.await.map_err(|fault: String| {
        Failure::invalid(format!("The app's metadata document cannot be used: {fault}."))
    })?;
    Ok(visit.entrance.register_client(Some(id), &document, visit.address).await?)
}

fn document(id: &str, body: &[u8]) -> std::result::Result<Value, String> {
    match serde_json::from_slice::<Value>(body) {
        Ok(document) if document["client_id"] == id => Ok(document),
        _ => Err("it is not JSON with its own URL as client_id".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_document_must_name_itself() {
        let id = "https://app.example/client.json";
        assert!(
            super::document(id, br#"{"client_id": "https://app.example/client.json"}"#).is_ok()
        );
        assert!(
            super::document(id, br#"{"client_id": "https://other.example/client.json"}"#).is_err()
        );
        assert!(super::document(id, b"<html>").is_err());
    }
}
