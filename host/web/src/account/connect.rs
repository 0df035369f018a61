//! Making a token, and what to paste into each client.

use askama::Template;
use serde_json::json;
use wikicell_wiki::Scope;

use super::TokenForm;
use crate::failure::Result;
use crate::fields::Fields;
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "account/connect.html")]
struct Connect<'a> {
    visit: &'a Visitor,
    form: TokenForm,
    /// Of the token that has just been made.
    secret: Option<&'a str>,
    set_up: SetUp,
}

#[derive(Template)]
#[template(path = "account/set_up.html")]
pub(crate) struct SetUp {
    url: String,
    /// Each has its name, where the text goes, and the text.
    clients: [(&'static str, &'static str, String); 4],
}

impl SetUp {
    /// Without a token, the client signs in through the browser.
    pub fn new(visit: &Visitor, token: Option<&str>) -> Self {
        let (url, bearer) =
            (visit.entrance.resource(), token.map(|token| format!("Bearer {token}")));
        let mut server = json!({"type": "http", "url": url});
        bearer.iter().for_each(|bearer| server["headers"] = json!({ "Authorization": bearer }));
        let with = |text: fn(&String) -> String| bearer.as_ref().map(text).unwrap_or_default();
        let clients = [
            (
                "Claude Code",
                "Run this",
                format!(
                    "claude mcp add --transport http wikicell {url}{}",
                    with(|bearer| format!(" --header \"Authorization: {bearer}\""))
                ),
            ),
            (
                "VS Code",
                "Put this in your user mcp.json (MCP: Open User Configuration)",
                format!("{:#}", json!({"servers": {"wikicell": server}})),
            ),
            (
                "Cursor",
                "Put this in ~/.cursor/mcp.json",
                format!("{:#}", json!({"mcpServers": {"wikicell": server}})),
            ),
            (
                "Codex",
                "Put this in ~/.codex/config.toml",
                format!(
                    "[mcp_servers.wikicell]\nurl = \"{url}\"{}",
                    with(|bearer| format!("\nhttp_headers = {{ Authorization = \"{bearer}\" }}"))
                ),
            ),
        ];
        Self { url, clients }
    }
}

pub(super) async fn show(visit: Visit) -> Result {
    visit.require_sign_in()?;
    screen(&visit, None)
}

pub(super) async fn create_token(visit: Visit, fields: Fields) -> Result {
    let (_, secret) = visit.admin()?.create_token(TokenForm::read(&visit, &fields)?).await?;
    screen(&visit, Some(&secret))
}

fn screen(visit: &Visitor, secret: Option<&str>) -> Result {
    visit.screen(
        "Connect an assistant",
        &Connect {
            visit,
            form: TokenForm::new(visit, Scope::DEFAULT),
            secret,
            set_up: SetUp::new(visit, secret),
        },
    )
}
