use anyhow::Result;
use wikicell_wiki::{Admin, time};

use crate::output::Output;

#[derive(clap::Args)]
pub struct Audit {
    /// A day or a time, such as 2025-01-31
    #[arg(long, value_name = "TIME", value_parser = time::parse)]
    since: Option<i64>,
    /// A person's name, or `operator` for commands
    #[arg(long, value_name = "NAME")]
    user: Option<String>,
    /// Such as page.update, or page for all of page.*
    #[arg(long)]
    action: Option<String>,
    #[arg(long, default_value_t = 100)]
    limit: u32,
}

impl Audit {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        let (user, action) = (self.user.unwrap_or_default(), self.action.unwrap_or_default());
        let entries =
            admin.audit(self.since.unwrap_or(i64::MIN), &user, &action, self.limit).await?;
        output.table(&entries, &["at", "actor", "action", "subject", "details"])
    }
}
