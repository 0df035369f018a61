use anyhow::Result;
use wikicell_wiki::Admin;

use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum User {
    /// Add an account
    Add {
        name: String,
        /// Repeat it for more; without one, the person can do nothing
        #[arg(long, value_name = "GROUP")]
        group: Vec<String>,
    },
    /// List the accounts, with their groups
    List,
    /// Print a URL that signs the person in once, and lets them set a password
    Link { name: String },
    /// Put a person in a group
    Join { name: String, group: String },
    /// Take a person out of a group
    Leave { name: String, group: String },
    /// Stop an account and all its tokens
    Disable { name: String },
    /// Let a disabled account work again
    Enable { name: String },
    /// Give an account manage:system, or take it away
    System {
        name: String,
        /// Whether it may add sites and install plugins
        #[arg(action = clap::ArgAction::Set)]
        manages: bool,
    },
}

impl User {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        let done = match self {
            Self::List => return output.table(&admin.accounts().await?, &["name", "groups", "disabled", "managesSystem"]),
            Self::Link { name } => {
                let url = format!("{}/_login/{}", admin.origin().await?, admin.sign_in_link(&name).await?);
                return output.result(&serde_json::json!({ "url": url }), || vec![url.clone()]);
            }
            Self::Add { name, group } => admin.add_account(&name, &group).await.map(|()| match group.is_empty() {
                true => format!("Added {name}, who can do nothing until `wikicell user join` puts them in a group."),
                false => format!("Added {name}."),
            }),
            Self::Join { name, group } => admin.set_membership(&name, &group, true).await.map(|()| format!("{name} is in {group}.")),
            Self::Leave { name, group } => admin.set_membership(&name, &group, false).await.map(|()| format!("{name} has left {group}.")),
            Self::Disable { name } => admin.set_disabled(&name, true).await.map(|()| format!("Disabled {name}.")),
            Self::Enable { name } => admin.set_disabled(&name, false).await.map(|()| format!("Enabled {name}.")),
            Self::System { name, manages } => {
                admin.set_manages_system(&name, manages).await.map(|()| format!("manage:system is {manages} for {name}."))
            }
        };
        output.done(&done?)
    }
}
