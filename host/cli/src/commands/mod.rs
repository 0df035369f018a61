//! One module per command.

mod config;
mod group;
mod import;
mod page;
mod plugin;
mod rule;
mod serve;
mod site;
mod token;
mod user;
mod welcome;

use anyhow::Result;
use wikicell_wiki::Addresses;

use crate::setup::Setup;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Serve the wiki to agents, after importing FOLDER if one is given
    Serve(serve::Serve),
    /// Import a folder of Markdown, or what has changed in it
    Import(import::Import),
    /// List pages, and protect them with a password
    #[command(subcommand)]
    Page(page::Page),
    /// People's accounts
    #[command(subcommand)]
    User(user::User),
    /// Groups of people, and their site permissions
    #[command(subcommand)]
    Group(group::Group),
    /// Which group may do what on which pages
    #[command(subcommand)]
    Rule(rule::Rule),
    /// The tokens that agents sign in with
    #[command(subcommand)]
    Token(token::Token),
    /// The site's settings
    #[command(subcommand)]
    Config(config::Config),
    /// Switch groups of tools on and off
    #[command(subcommand)]
    Plugin(plugin::Plugin),
    /// The sites of this instance
    #[command(subcommand)]
    Site(site::Site),
}

impl Command {
    pub async fn run(self, setup: &Setup) -> Result<()> {
        if let Self::Serve(serve) = self {
            return serve.run(setup).await;
        }
        let (wiki, output) = (setup.open(Addresses::default()).await?, setup.output());
        let admin = &setup.operator(&wiki).await?;
        let result = match self {
            Self::Serve(_) => unreachable!("it opens the wiki itself"),
            Self::Import(command) => command.run(admin, output).await,
            Self::Page(command) => command.run(admin, output).await,
            Self::User(command) => command.run(admin, output).await,
            Self::Group(command) => command.run(admin, output).await,
            Self::Rule(command) => command.run(admin, output).await,
            Self::Token(command) => command.run(admin, output).await,
            Self::Config(command) => command.run(admin, output).await,
            Self::Plugin(command) => command.run(admin, output).await,
            Self::Site(command) => command.run(&wiki, output).await,
        };
        wiki.close().await;
        result
    }
}
