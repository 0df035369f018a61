use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;
use ureq::http::Response;
use ureq::tls::{PemItem, RootCerts, TlsConfig};
use ureq::{Agent, Body};
use url::{Host, Url};

pub const MOST_AT_ONCE: usize = 16;
/// Past the longest that an administrator can let a call take.
const PATIENCE: Duration = Duration::from_secs(150);

/// Any URL of a wiki stands for its endpoint.
pub fn endpoint(url: &str) -> Result<Url> {
    let url = Url::parse(url.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    Ok(Url::parse(
        &url.context("give the wiki's URL, such as https://wiki.example.com")?
            .origin()
            .ascii_serialization(),
    )?
    .join("/_mcp")?)
}

/// It follows no redirect, which could take a secret elsewhere.
pub fn agent(url: &Url) -> Result<Agent> {
    let mut config = Agent::config_builder().http_status_as_error(false).max_redirects(0);
    // A limit on the whole would start a thread for each lookup of the name.
    config = config
        .timeout_connect(Some(PATIENCE / 10))
        .timeout_send_body(Some(PATIENCE))
        .timeout_recv_response(Some(PATIENCE))
        .timeout_recv_body(Some(PATIENCE));
    config = config.max_idle_connections(MOST_AT_ONCE).max_idle_connections_per_host(MOST_AT_ONCE);
    if matches!(
        url.host(),
        Some(
            Host::Domain("localhost")
                | Host::Ipv4(std::net::Ipv4Addr::LOCALHOST)
                | Host::Ipv6(std::net::Ipv6Addr::LOCALHOST)
        )
    ) {
        config = config.proxy(None);
    }
    if let Some(file) = std::env::var_os("SSL_CERT_FILE").filter(|_| url.scheme() == "https") {
        let pem =
            std::fs::read(&file).with_context(|| format!("cannot read SSL_CERT_FILE, {file:?}"))?;
        let roots = ureq::tls::parse_pem(&pem).flatten().filter_map(|item| {
            if let PemItem::Certificate(root) = item { Some(root) } else { None }
        });
        config = config.tls_config(TlsConfig::builder().root_certs(RootCerts::from(roots)).build());
    }
    Ok(config.build().into())
}

/// The answer of an OAuth endpoint, or its refusal in its own words.
pub fn oauth_answer(response: Result<Response<Body>, ureq::Error>) -> Result<Value> {
    let mut response = response.context("the wiki cannot be reached")?;
    let text = response.body_mut().read_to_string()?;
    match text.parse::<Value>() {
        Ok(answer) if response.status().is_success() => Ok(answer),
        Ok(answer) if answer["error_description"].is_string() => {
            anyhow::bail!("{}", crate::output::plain(&answer["error_description"]))
        }
        _ => anyhow::bail!("the server answered {}: {:.200}", response.status(), text.trim()),
    }
}
