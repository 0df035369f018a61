use anyhow::{Context, Result};
use serde_json::json;
use wikicell_wiki::{Admin, NewToken, Scope};

use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Token {
    /// Make a token, and print its secret this once
    Create(Create),
    /// List the tokens
    List,
    /// End a token at once
    Revoke { id: String },
}

#[derive(clap::Args)]
pub struct Create {
    /// The person whom it acts as
    #[arg(long, value_name = "NAME")]
    user: String,
    /// What history and lists call it
    #[arg(long, default_value = "Command line")]
    name: String,
    /// It needs mcp:read or mcp:write, and the areas that it may use
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_values_t = Scope::DEFAULT)]
    scopes: Vec<Scope>,
    /// Confine it to this path; repeat it for more
    #[arg(long, value_name = "PREFIX")]
    path: Vec<String>,
    /// Confine its writes to this path; repeat it for more
    #[arg(long, value_name = "PREFIX")]
    write_path: Vec<String>,
    /// In days, weeks or years, from 7d to 3y
    #[arg(long, default_value = "90d", value_parser = days)]
    expires: u32,
}

fn days(text: &str) -> Result<u32> {
    let in_unit =
        |(unit, days): (char, u32)| text.strip_suffix(unit)?.parse::<u32>().ok()?.checked_mul(days);
    [('d', 1), ('w', 7), ('y', 365)]
        .into_iter()
        .find_map(in_unit)
        .context("give a number and d, w or y, such as 30d")
}

impl Token {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        match self {
            Self::Create(Create { user, name, scopes, path, write_path, expires }) => {
                let new = NewToken {
                    user,
                    name,
                    scopes,
                    paths: path,
                    write_paths: write_path,
                    days: expires,
                };
                let (token, secret) = admin.create_token(new).await?;
                let mut result = json!(token);
                result["token"] = secret.clone().into();
                output.result(&result, || vec![secret])
            }
            Self::List => output.table(
                &admin.tokens().await?,
                &["id", "user", "name", "scopes", "paths", "writePaths", "expiresAt", "lastUsedAt"],
            ),
            Self::Revoke { id } => {
                admin.revoke_token(&id).await?;
                output.done("Revoked the token.")
            }
        }
    }
}
