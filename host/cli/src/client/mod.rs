//! The commands that reach a wiki over HTTP, as any client does. They open no data folder.

mod bridge;
mod http;
mod keychain;
mod remote;
mod sign_in;

use anyhow::{Result, bail, ensure};
use serde_json::{Map, Value, json};

use self::http::endpoint;
use self::keychain::{Credential, Keychain};
use self::remote::Remote;
use crate::output::{Output, plain};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Sign in to a wiki through the browser, for `bridge` and `call`
    Connect {
        url: String,
        /// Take a personal token from standard input instead
        #[arg(long)]
        token_stdin: bool,
        /// Only print the address to open
        #[arg(long)]
        no_browser: bool,
    },
    /// Relay MCP between standard input and output and a wiki, for clients that start a command
    Bridge {
        /// [default: the last one connected to]
        #[arg(env = "WIKICELL_URL")]
        url: Option<String>,
    },
    /// Call one tool of a wiki
    Call {
        tool: String,
        /// The arguments
        #[arg(value_name = "JSON", default_value = "{}", value_parser = object)]
        arguments: Map<String, Value>,
        /// [default: the last one connected to]
        #[arg(long, env = "WIKICELL_URL")]
        url: Option<String>,
    },
}

pub fn object(text: &str) -> Result<Map<String, Value>> {
    serde_json::from_str(text).map_err(|error| anyhow::anyhow!("give a JSON object: {error}"))
}

impl Command {
    pub fn run(self, output: Output) -> Result<()> {
        match self {
            Self::Connect { url, token_stdin, no_browser } => {
                let url = endpoint(&url)?;
                let credential = match token_stdin {
                    true => Credential::personal(
                        std::io::stdin().lines().next().transpose()?.unwrap_or_default().trim(),
                    ),
                    false => sign_in::through_browser(&url, !no_browser)?,
                };
                ensure!(!credential.access_token.is_empty(), "standard input holds no token");
                let tools = request(
                    &Remote::with(url.clone(), Some(credential.clone()))?,
                    "tools/list",
                    json!({}),
                )?;
                Keychain::open()?.keep(&url, credential, true)?;
                output.done(&format!(
                    "Connected to {url}, with {} tools.",
                    tools["tools"].as_array().map_or(0, Vec::len)
                ))
            }
            Self::Bridge { url } => bridge::run(&Remote::find(url)?),
            Self::Call { tool, arguments, url } => {
                let result = request(
                    &Remote::find(url)?,
                    "tools/call",
                    json!({"name": tool, "arguments": arguments}),
                )?;
                let blocks = result["content"]
                    .as_array()
                    .into_iter()
                    .flatten()
                    .map(|block| plain(block.get("text").unwrap_or(block)));
                output.result(&result, || {
                    blocks
                        .flat_map(|text| {
                            Vec::from_iter(text.lines().map(|line| line.replace('\t', "    ")))
                        })
                        .collect()
                })?;
                ensure!(result["isError"] != true, "the tool answered with an error");
                Ok(())
            }
        }
    }
}

fn request(remote: &Remote, method: &str, params: Value) -> Result<Value> {
    let message =
        json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).to_string();
    let mut response: Value =
        serde_json::from_slice(&remote.relay(message.as_bytes()).unwrap_or_default())?;
    match response["error"]["message"].as_str() {
        Some(message) => bail!("{message}"),
        None => Ok(response["result"].take()),
    }
}
