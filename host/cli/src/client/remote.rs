//! Carries one JSON-RPC message to a wiki's endpoint, and its response back.

use anyhow::{Context, Result};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use parking_lot::Mutex;
use serde_json::{Value, json};
use url::Url;

use super::http::{self, oauth_answer};
use super::keychain::{Credential, Kept, Keychain};
use crate::output::{plain, printable};

const VERSION_KEY: &str = "io.modelcontextprotocol/protocolVersion";
const INTERNAL_ERROR: i64 = -32603;
const PARSE_ERROR: i64 = -32700;

pub struct Remote {
    url: Url,
    agent: ureq::Agent,
    credential: Mutex<Option<Credential>>,
    /// Whether the credential is the keychain's, and so can be renewed.
    is_kept: bool,
    /// What `initialize` agreed on.
    version: Mutex<Option<String>>,
}

impl Remote {
    /// What is given, and `WIKICELL_TOKEN`, come before what is kept.
    pub fn find(url: Option<String>) -> Result<Self> {
        let url = match url.filter(|url| !url.is_empty()) {
            Some(url) => url,
            None => Kept::read()?
                .last
                .context("no wiki is known; run `wikicell connect URL`, or set WIKICELL_URL")?,
        };
        let url = http::endpoint(&url)?;
        match std::env::var("WIKICELL_TOKEN").ok().filter(|token| !token.is_empty()) {
            Some(token) => Self::with(url, Some(Credential::personal(token.trim()))),
            None => Ok(Self { is_kept: true, ..Self::with(url.clone(), Kept::read()?.get(&url))? }),
        }
    }

    pub fn with(url: Url, credential: Option<Credential>) -> Result<Self> {
        Ok(Self {
            agent: http::agent(&url)?,
            url,
            credential: credential.into(),
            is_kept: false,
            version: Mutex::default(),
        })
    }

    /// Gives one line of JSON, unless the message needs no response.
    pub fn relay(&self, line: &[u8]) -> Option<Vec<u8>> {
        let message: Value = match serde_json::from_slice(line) {
            Ok(message) => message,
            Err(error) => {
                let error = json!({"code": PARSE_ERROR, "message": format!("The line is not JSON: {error}.")});
                return Some(failure(&Value::Null, &error).to_string().into());
            }
        };
        let error = match self.exchange(line, &message) {
            Ok((202, _)) => return None,
            Ok((200, body))
                if body.starts_with(b"{\"jsonrpc\"")
                    && message["method"] != "initialize"
                    && !body.contains(&b'\n') =>
            {
                return Some(body);
            }
            Ok((status, body)) => {
                match serde_json::from_slice::<Value>(&body).unwrap_or_default() {
                    response if is_response(&response) => {
                        self.note_version(&response);
                        return Some(response.to_string().into());
                    }
                    response => self.refusal(status, &response["error"], &body),
                }
            }
            Err(error) => json!({"code": INTERNAL_ERROR, "message": format!("{error:#}")}),
        };
        // The refusal names no request, so each gets one of its own.
        let requests = message
            .as_array()
            .map_or(std::slice::from_ref(&message), Vec::as_slice)
            .iter()
            .filter(|each| each.get("method").is_some());
        let mut failures = Vec::from_iter(
            requests.filter_map(|request| Some(failure(request.get("id")?, &error))),
        );
        match (message.is_array(), failures.len()) {
            (_, 0) => {
                eprintln!("{}", printable(&plain(&error["message"])));
                None
            }
            (true, _) => Some(Value::from(failures).to_string().into()),
            (false, _) => Some(failures.remove(0).to_string().into()),
        }
    }

    /// The server's own error if it sent one, with its `data`.
    fn refusal(&self, status: u16, error: &Value, body: &[u8]) -> Value {
        let mut error = match error["code"].is_i64() && error["message"].is_string() {
            true => error.clone(),
            false => {
                let body = String::from_utf8_lossy(body);
                json!({"code": status, "message": format!("The server answered {status}: {:.200}", body.trim())})
            }
        };
        if status == 401 && self.is_kept {
            error["message"] =
                format!("{} Run `wikicell connect {}`.", plain(&error["message"]), self.url).into();
        }
        error
    }

    fn note_version(&self, response: &Value) {
        if let Some(version) = response["result"]["protocolVersion"].as_str() {
            *self.version.lock() = Some(version.to_owned());
        }
    }

    fn exchange(&self, line: &[u8], message: &Value) -> Result<(u16, Vec<u8>)> {
        let used = self.credential.lock().clone();
        match self.post(line, message, used.as_ref())? {
            (401, _) if let Some(fresh) = self.renew(used.as_ref())? => {
                self.post(line, message, Some(&fresh))
            }
            answered => Ok(answered),
        }
    }

    fn post(
        &self,
        line: &[u8],
        message: &Value,
        credential: Option<&Credential>,
    ) -> Result<(u16, Vec<u8>)> {
        let params = &message["params"];
        let version = params["_meta"][VERSION_KEY]
            .as_str()
            .map(str::to_owned)
            .or_else(|| self.version.lock().clone());
        let headers = [
            (
                "Authorization",
                credential.map(|credential| format!("Bearer {}", credential.access_token)),
            ),
            ("MCP-Protocol-Version", version.as_deref().map(header_value)),
            ("Mcp-Method", message["method"].as_str().map(header_value)),
            ("Mcp-Name", params["name"].as_str().or(params["uri"].as_str()).map(header_value)),
        ];
        let request = self
            .agent
            .post(self.url.as_str())
            .content_type("application/json")
            .header("Accept", "application/json, text/event-stream");
        let request = headers
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .fold(request, |request, (name, value)| request.header(name, value));
        let mut response =
            request.send(line).with_context(|| format!("{} cannot be reached", self.url))?;
        Ok((
            response.status().as_u16(),
            response.body_mut().with_config().limit(u64::MAX).read_to_vec()?,
        ))
    }

    /// Another credential than `refused`: one that some process has kept since, or a refreshed one.
    fn renew(&self, refused: Option<&Credential>) -> Result<Option<Credential>> {
        if !self.is_kept || Kept::read()?.get(&self.url).is_none() {
            return Ok(None);
        }
        let mut keychain = Keychain::open()?;
        let Some(mut credential) = keychain.kept.get(&self.url) else { return Ok(None) };
        if let Some(secret) =
            credential.refresh_token.as_deref().filter(|_| refused == Some(&credential))
        {
            let form = [
                ("grant_type", "refresh_token"),
                ("refresh_token", secret),
                ("resource", self.url.as_str()),
            ];
            let answer = oauth_answer(
                self.agent.post(self.url.join("/_oauth/token")?.as_str()).send_form(form),
            );
            credential = Credential::issued(&answer.with_context(|| {
                format!("signing in again failed; run `wikicell connect {}`", self.url)
            })?)?;
            keychain.keep(&self.url, credential.clone(), false)?;
        }
        *self.credential.lock() = Some(credential.clone());
        Ok(Some(credential).filter(|credential| Some(credential) != refused))
    }
}

/// A proxy's error can be JSON too, and have an `id`.
fn is_response(body: &Value) -> bool {
    let first = body.get(0).unwrap_or(body);
    first["jsonrpc"] == "2.0" && (body.is_array() || !body["id"].is_null())
}

fn failure(id: &Value, error: &Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": error})
}

fn header_value(text: &str) -> String {
    match text.bytes().all(|byte| byte.is_ascii_graphic()) && !text.starts_with("=?") {
        true => text.to_owned(),
        false => format!("=?base64?{}?=", STANDARD.encode(text)),
    }
}
