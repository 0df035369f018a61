use anyhow::Result;
use wikicell_wiki::{Admin, Matcher, Permission};

use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Rule {
    /// Add a page rule, and print its id. Without --path, --exact or --tag it covers the whole site
    Add(Add),
    /// List the rules
    List,
    /// Remove a rule
    Remove { id: String },
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("effect").required(true))]
pub struct Add {
    #[arg(long)]
    group: String,
    /// Page permissions to allow, such as read:pages,read:source
    #[arg(long, group = "effect", value_name = "PERM,...", value_delimiter = ',')]
    allow: Vec<Permission>,
    /// Page permissions to deny; without read:pages, nothing else is possible
    #[arg(long, group = "effect", value_name = "PERM,...", value_delimiter = ',')]
    deny: Vec<Permission>,
    /// This path and all under it
    #[arg(long, group = "matcher", value_name = "PREFIX")]
    path: Option<String>,
    /// This path alone
    #[arg(long, group = "matcher", value_name = "PATH")]
    exact: Option<String>,
    /// Pages with this tag
    #[arg(long, group = "matcher")]
    tag: Option<String>,
    /// Only in this locale; repeat it for more
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    locale: Vec<String>,
}

impl Rule {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        match self {
            Self::Add(add) => {
                let matcher = add.exact.map(Matcher::Exact).or(add.tag.map(Matcher::Tag));
                let rule = wikicell_wiki::Rule {
                    allows: add.deny.is_empty(),
                    permissions: [add.allow, add.deny].concat(),
                    matcher: matcher.unwrap_or(Matcher::Prefix(add.path.unwrap_or_default())),
                    locales: add.locale,
                };
                let added = admin.add_rule(&add.group, rule).await?;
                output.result(&added, || vec![added.id.clone()])
            }
            Self::List => output.table(
                &admin.rules().await?,
                &["id", "group", "allows", "path", "exact", "tag", "locales", "permissions"],
            ),
            Self::Remove { id } => {
                admin.remove_rule(&id).await?;
                output.done("Removed the rule.")
            }
        }
    }
}
