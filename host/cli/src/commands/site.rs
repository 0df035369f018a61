use anyhow::Result;
use serde_json::json;
use wikicell_wiki::Wiki;

use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Site {
    /// Add a site that answers on HOST, with its own pages, people and settings
    Add { host: String },
    /// List the sites. The first has no host: it answers on localhost and --public-url
    List,
}

impl Site {
    pub async fn run(self, wiki: &Wiki, output: Output) -> Result<()> {
        match self {
            Self::Add { host } => {
                wiki.add_site(&host).await?;
                output.done(&format!("Added {host}. Other commands reach it with --site {host}."))
            }
            Self::List => {
                let mut rows = Vec::new();
                for host in wiki.hosts().await? {
                    let host = Some(host).filter(|host| !host.is_empty());
                    let title = wiki.operator(host.as_deref()).await?.setting("site.title").await?;
                    rows.push(json!({"host": host, "title": title}));
                }
                output.table(&rows, &["host", "title"])
            }
        }
    }
}
