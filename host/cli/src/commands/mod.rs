//! One module per command.

mod audit;
mod backup;
mod bin;
mod completions;
mod config;
mod conflicts;
mod folder;
mod group;
mod page;
mod plugin;
mod report;
mod rule;
mod serve;
mod site;
mod sync;
mod token;
mod user;
mod welcome;

use anyhow::Result;
use wikicell_wiki::Addresses;

use crate::setup::Setup;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Serve the wiki to agents, following FOLDER if one is given
    Serve(serve::Serve),
    /// Import a folder of Markdown, or what has changed in it
    Import(folder::Import),
    /// Write the pages and assets to a folder
    Export(folder::Export),
    /// Stay in step with a git repository
    Sync {
        #[command(subcommand)]
        command: Option<sync::Sync>,
    },
    /// Files that were changed on both sides
    Conflicts {
        #[command(subcommand)]
        command: Option<conflicts::Conflicts>,
    },
    /// The recycle bin
    Bin {
        #[command(subcommand)]
        command: Option<bin::Bin>,
    },
    /// Who changed what, the newest first
    Audit(audit::Audit),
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
    /// Groups of tools: switch, install, limit and write them
    #[command(subcommand)]
    Plugin(plugin::Plugin),
    /// The sites of this instance
    #[command(subcommand)]
    Site(site::Site),
    /// Write every site to one file, also beside a running server
    Backup(backup::Backup),
    /// Fill an empty database from a backup
    Restore(backup::Restore),
    /// Replace the key that signs OAuth tokens; connected apps refresh by themselves
    RotateKeys,
    /// Print the script that completes these commands in a shell
    Completions(completions::Completions),
    #[command(flatten)]
    Client(crate::client::Command),
}

impl Command {
    pub async fn run(self, setup: &Setup) -> Result<()> {
        match self {
            Self::Serve(serve) => return serve.run(setup).await,
            Self::Backup(command) => return command.run(setup).await,
            Self::Restore(command) => return command.run(setup).await,
            Self::Completions(command) => return command.run(),
            Self::Client(command) => {
                return tokio::task::block_in_place(|| command.run(setup.output()));
            }
            Self::Plugin(plugin::Plugin::Author(command)) => {
                return command.run(setup.output()).await;
            }
            Self::RotateKeys
            | Self::Export(_)
            | Self::Audit(_)
            | Self::Bin { .. }
            | Self::Conflicts { .. }
            | Self::Site(site::Site::List) => setup.require_wiki()?,
            _ => {}
        }
        let (wiki, output) = (setup.open(Addresses::default()).await?, setup.output());
        let admin = &setup.operator(&wiki).await?;
        let result = match self {
            Self::Serve(_)
            | Self::Backup(_)
            | Self::Restore(_)
            | Self::Completions(_)
            | Self::Client(_) => {
                unreachable!("they have returned")
            }
            Self::Import(command) => command.run(admin, output).await,
            Self::Export(command) => command.run(admin, output).await,
            Self::Sync { command } => command.unwrap_or_default().run(admin, output).await,
            Self::Conflicts { command } => command.unwrap_or_default().run(admin, output).await,
            Self::Bin { command } => command.unwrap_or_default().run(admin, output).await,
            Self::Audit(command) => command.run(admin, output).await,
            Self::Page(command) => command.run(admin, output).await,
            Self::User(command) => command.run(admin, output).await,
            Self::Group(command) => command.run(admin, output).await,
            Self::Rule(command) => command.run(admin, output).await,
            Self::Token(command) => command.run(admin, output).await,
            Self::Config(command) => command.run(admin, output).await,
            Self::Plugin(command) => command.run(admin, setup).await,
            Self::Site(command) => command.run(admin, output).await,
            Self::RotateKeys => {
                admin.rotate_signing_key().await?;
                output.done("The signing key is new. Earlier access tokens no longer work.")
            }
        };
        wiki.close().await;
        result
    }
}
