use anyhow::{Context, Result};
use wikicell_wiki::Admin;

use crate::output::{Output, plain};

#[derive(clap::Subcommand)]
pub enum Config {
    /// Print one setting, or all
    Get { key: Option<String> },
    /// Change a setting. A list is comma-separated
    Set {
        key: String,
        #[arg(allow_negative_numbers = true)]
        value: String,
    },
    /// Read the client secret for single sign-on from stdin. An empty line removes it
    SsoSecret,
}

impl Config {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        match self {
            Self::Get { key: Some(key) } => {
                let value = admin.setting(&key).await?;
                output.result(&value, || vec![plain(&value)])
            }
            Self::Get { key: None } => {
                let all = admin.settings().await?;
                output.result(&all, || {
                    all.iter().map(|(key, value)| format!("{key} = {}", plain(value))).collect()
                })
            }
            Self::SsoSecret => {
                let secret =
                    std::io::stdin().lines().next().context("give the secret on stdin")??;
                admin.set_sso_secret(&secret).await?;
                output.done(if secret.trim().is_empty() {
                    "Removed the client secret."
                } else {
                    "Stored the client secret."
                })
            }
            Self::Set { key, value } => {
                output.done(&format!("{key} = {}", plain(&admin.set(&key, &value).await?)))
            }
        }
    }
}
