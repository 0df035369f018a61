//! The authorization code flow with PKCE, coming back to a port on loopback.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::json;
use sha2::{Digest, Sha256};
use url::Url;

use super::http::{self, oauth_answer};
use super::keychain::Credential;

pub fn through_browser(url: &Url, opens_browser: bool) -> Result<Credential> {
    let (agent, origin) = (http::agent(url)?, url.origin().ascii_serialization());
    let server =
        oauth_answer(agent.get(format!("{origin}/.well-known/oauth-authorization-server")).call())?;
    let issuer = server["issuer"].as_str().unwrap_or_default();
    ensure!(issuer == origin, "this wiki's address is {issuer}; connect to that");

    let listener = TcpListener::bind("127.0.0.1:0")?;
    let redirect_uri = format!("http://{}/callback", listener.local_addr()?);
    let metadata =
        json!({"client_name": "wikicell connect", "redirect_uris": [redirect_uri]}).to_string();
    let client = oauth_answer(
        agent
            .post(format!("{origin}/_oauth/register"))
            .content_type("application/json")
            .send(metadata),
    )?;
    let (verifier, state) = (random()?, random()?);
    let shared = [
        ("client_id", client["client_id"].as_str().unwrap_or_default()),
        ("redirect_uri", &redirect_uri),
        ("resource", url.as_str()),
    ];
    let challenge = URL_SAFE_NO_PAD.encode(Sha256::digest(&verifier));
    let asked = [
        ("response_type", "code"),
        ("state", &state),
        ("code_challenge", &challenge),
        ("code_challenge_method", "S256"),
    ];
    let address =
        Url::parse_with_params(&format!("{origin}/_oauth/authorize"), shared.iter().chain(&asked))?;
    eprintln!("Open this in your browser, and choose what it may do:\n\n  {address}\n");
    if opens_browser {
        let opener = std::env::var_os("BROWSER")
            .unwrap_or(if cfg!(target_os = "macos") { "open" } else { "xdg-open" }.into());
        // The address is printed, so nothing is lost without one.
        let _ = Command::new(opener)
            .arg(address.as_str())
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn();
    }

    let answer = wait_for_browser(&listener, &state)?;
    ensure!(answer.get("iss") == Some(&origin), "the answer came from another server");
    let code = answer.get("code").with_context(|| {
        format!(
            "it was not allowed: {}",
            answer.get("error_description").map_or("", String::as_str)
        )
    })?;
    let form = shared.into_iter().chain([
        ("grant_type", "authorization_code"),
        ("code", code),
        ("code_verifier", &verifier),
    ]);
    Credential::issued(&oauth_answer(agent.post(format!("{origin}/_oauth/token")).send_form(form))?)
}

/// Anything that comes without `state` is not the answer.
fn wait_for_browser(listener: &TcpListener, state: &str) -> Result<HashMap<String, String>> {
    loop {
        let (mut stream, mut line) = (listener.accept()?.0, String::new());
        // Browsers open connections that they never use.
        stream.set_read_timeout(Some(Duration::from_secs(2)))?;
        let _ = BufReader::new((&stream).take(16 << 10)).read_line(&mut line);
        let query = line.split([' ', '?']).nth(2).unwrap_or_default();
        let answer: HashMap<String, String> =
            url::form_urlencoded::parse(query.as_bytes()).into_owned().collect();
        if answer.get("state").is_some_and(|given| given == state) {
            let text = "You can close this tab, and go back to the terminal.\n";
            let _ = write!(
                stream,
                "HTTP/1.1 200 OK\r\nContent-Type: text/plain\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{text}",
                text.len()
            );
            return Ok(answer);
        }
    }
}

fn random() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes)?;
    Ok(URL_SAFE_NO_PAD.encode(bytes))
}
