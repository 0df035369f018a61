//! `plugin run`: one call, as an agent would make it, on a wiki that is thrown away.

use std::net::Ipv4Addr;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value, json};
use wikicell_wiki::plugins::{Block, Finished, Outcome};
use wikicell_wiki::{Addresses, Admin, NewToken, Scope, Wiki};

use super::install::read_component;
use crate::client::object;
use crate::output::{Output, plain, printable};
use crate::setup::Setup;

const CALLER: &str = "author";
const ALL_WRITING: &str = "mcp:write,pages:write,assets:write,comments:write,glossary:write,approvals:write,releases:write";

#[derive(clap::Args)]
pub struct Trial {
    /// A component
    file: PathBuf,
    tool: String,
    /// The arguments
    #[arg(value_name = "JSON", default_value = "{}", value_parser = object)]
    arguments: Map<String, Value>,
    /// A folder of Markdown for the wiki to hold; it is only read
    #[arg(long, value_name = "FOLDER")]
    wiki: Option<PathBuf>,
    /// The caller's group
    #[arg(long, default_value = "editors")]
    group: String,
    /// The caller's scopes [default: every write scope]
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_value = ALL_WRITING, hide_default_value = true)]
    scopes: Vec<Scope>,
    /// The plugin's settings
    #[arg(long, value_name = "JSON", value_parser = object)]
    config: Option<Map<String, Value>>,
}

impl Trial {
    pub async fn run(self, output: Output) -> Result<()> {
        let data = tempfile::tempdir()?;
        let setup = Setup {
            data: data.path().to_owned(),
            database_url: None,
            site: None,
            json: output.json,
        };
        let wiki = setup.open(Addresses::default()).await?;
        let called = self.call(&wiki, &setup).await;
        wiki.close().await;
        let (Finished { outcome, memory, host_calls, log }, milliseconds) = called?;
        let (is_error, blocks) = match outcome {
            Outcome::Answered(blocks) => (false, blocks),
            Outcome::Refused { code, message, details } => {
                (true, vec![Block::refusal(code, message, details)])
            }
        };
        let content = Vec::from_iter(blocks.into_iter().map(|block| match block {
            Block::Text(text) => Value::from(text),
            Block::Json(block) => block,
        }));
        let log = Vec::from_iter(log.iter().map(|(level, message)| format!("{level}: {message}")));
        let result = json!({"isError": is_error, "content": content, "milliseconds": milliseconds, "memoryBytes": memory, "hostCalls": host_calls, "log": log});
        output.result(&result, || {
            content
                .iter()
                .flat_map(|block| Vec::from_iter(plain(block).lines().map(str::to_owned)))
                .collect()
        })?;
        if !output.json {
            log.iter().for_each(|line| eprintln!("{}", printable(line)));
            eprintln!(
                "{milliseconds:.1} ms, {:.1} MiB, {host_calls} host calls",
                memory as f64 / f64::from(1 << 20)
            );
        }
        ensure!(!is_error, "the tool answered with an error");
        Ok(())
    }

    async fn call(self, wiki: &Wiki, setup: &Setup) -> Result<(Finished, f64)> {
        let (admin, sandbox) = (setup.operator(wiki).await?, setup.sandbox()?);
        let review = admin.stage_plugin(&sandbox, &read_component(&self.file)?, None).await?;
        let tools = Vec::from_iter(review.tools.iter().map(|tool| &*tool.name));
        ensure!(
            tools.contains(&&*self.tool),
            "{} has no such tool; it has: {}",
            review.name,
            tools.join(", ")
        );
        admin.approve_plugin(&review).await?;
        let authorization = format!("Bearer {}", self.furnish(&admin, &review.name).await?);
        wiki.index_all().await?;
        let entrance = wiki.entrance("localhost").await?.context("the wiki has its first site")?;
        let door = entrance.admit_agent(Some(&authorization), Ipv4Addr::LOCALHOST.into()).await??;
        sandbox.prepare(&admin.plugin(&review.name).await?, &door).await?;
        let start = Instant::now();
        match door.call_tool(&sandbox, &self.tool, Some(self.arguments.into())).await? {
            Some(finished) => Ok((finished, start.elapsed().as_secs_f64() * 1e3)),
            None => bail!("a caller with these scopes is not offered {}", self.tool),
        }
    }

    /// Gives the caller's token.
    async fn furnish(&self, admin: &Admin, plugin: &str) -> Result<String> {
        if let Some(folder) = &self.wiki {
            wikicell_sync::import(admin, folder, &wikicell_sync::Options::default(), |_, _| {})
                .await?;
        }
        if let Some(config) = &self.config {
            let typed =
                |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            admin
                .configure_plugin(
                    plugin,
                    &Vec::from_iter(
                        config.iter().map(|(key, value)| (key.clone(), Some(typed(value)))),
                    ),
                )
                .await?;
        }
        admin.add_account(CALLER, std::slice::from_ref(&self.group)).await?;
        let (user, name, scopes) = (CALLER.to_owned(), "Trial".to_owned(), self.scopes.clone());
        Ok(admin
            .create_token(NewToken {
                user,
                name,
                scopes,
                paths: Vec::new(),
                write_paths: Vec::new(),
                days: 7,
            })
            .await?
            .1)
    }
}
