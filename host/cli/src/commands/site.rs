use std::io::IsTerminal;

use anyhow::{Result, bail};
use wikicell_wiki::Admin;

use crate::output::{Output, printable};

#[derive(clap::Subcommand)]
pub enum Site {
    /// Add a site that answers on HOST, with its own pages, people and settings
    Add {
        /// A name such as team.example.com
        host: String,
    },
    /// List the sites. The first has no host: it answers on localhost and --public-url
    List,
    /// Delete a site with its pages, history, people and tokens, for good
    Remove {
        host: String,
        /// Without being asked
        #[arg(long, short)]
        yes: bool,
    },
}

impl Site {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        match self {
            Self::Add { host } => {
                let site = admin.add_site(&host).await?;
                let host = site.host();
                output.done(&format!("Added {host}. `wikicell --site {host} user link admin` signs its administrator in."))
            }
            Self::List => output.table(&admin.sites().await?, &["host", "title", "url"]),
            Self::Remove { host, yes } => {
                let confirmation = if yes { host.clone() } else { ask_again(&host)? };
                admin.remove_site(&host, &confirmation).await?;
                output.done(&format!("Removed {host}."))
            }
        }
    }
}

fn ask_again(host: &str) -> Result<String> {
    let warning = format!("this deletes all that {} holds, for good", printable(host));
    if !std::io::stdin().is_terminal() {
        bail!("{warning}: confirm it with --yes");
    }
    eprint!("Careful: {warning}. Type its host to go on: ");
    Ok(std::io::stdin().lines().next().transpose()?.unwrap_or_default())
}
