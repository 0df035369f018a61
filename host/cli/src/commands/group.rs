use anyhow::Result;
use wikicell_wiki::{Admin, SitePermission};

use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Group {
    /// Add a group. It can do nothing with pages until it has rules
    Add(Definition),
    /// Replace a group's site permissions
    Set(Definition),
    /// List the groups
    List,
    /// Remove a group, with its rules
    Remove { name: String },
}

#[derive(clap::Args)]
pub struct Definition {
    name: String,
    /// use:mcp, access:admin, manage:users or manage:site; repeat it for more
    #[arg(long, value_delimiter = ',')]
    permission: Vec<SitePermission>,
}

impl Group {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        let done = match self {
            Self::List => {
                return output.table(&admin.groups().await?, &["name", "members", "permissions"]);
            }
            Self::Add(Definition { name, permission }) => {
                admin.add_group(&name, &permission).await.map(|()| format!("Added {name}."))
            }
            Self::Set(Definition { name, permission }) => {
                admin.set_group(&name, &permission).await.map(|()| format!("Changed {name}."))
            }
            Self::Remove { name } => {
                admin.remove_group(&name).await.map(|()| format!("Removed {name}."))
            }
        };
        output.done(&done?)
    }
}
