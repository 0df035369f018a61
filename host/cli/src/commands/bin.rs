use anyhow::Result;
use wikicell_wiki::Admin;

use crate::output::Output;

#[derive(clap::Subcommand, Default)]
pub enum Bin {
    /// List the deleted pages, the last deleted first
    #[default]
    List,
    /// Bring a page back, with its history
    Restore {
        /// Its id or its path
        page: String,
        /// Another path for it
        #[arg(long, value_name = "PATH")]
        to: Option<String>,
    },
    /// Remove a page and its history for good
    Purge {
        /// Its id or its path
        page: String,
    },
}

impl Bin {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        if matches!(self, Self::List) {
            admin.skip_loading_pages();
        }
        let door = admin.door().await?;
        match self {
            Self::List => output.table(
                &door.bin().await?,
                &["id", "locale", "path", "deletedAt", "deletedBy", "reason"],
            ),
            Self::Restore { page, to } => {
                output.done(&format!("Restored {}.", door.restore(&page, to.as_deref()).await?))
            }
            Self::Purge { page } => output.done(&format!("Purged {}.", door.purge(&page).await?)),
        }
    }
}
