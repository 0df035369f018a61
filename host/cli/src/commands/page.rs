use anyhow::Result;
use serde_json::json;
use wikicell_wiki::{Admin, Filter, Locator, Order, Window, time};

use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Page {
    /// List pages with their state
    List {
        /// Only those under this path
        #[arg(long, default_value = "", hide_default_value = true)]
        path: String,
    },
    /// Protect a page with the password on standard input
    Protect(Address),
    /// Remove a page's password
    Unprotect(Address),
}

#[derive(clap::Args)]
pub struct Address {
    path: String,
    /// [default: the site's primary one]
    #[arg(long, value_name = "CODE")]
    locale: Option<String>,
}

impl Address {
    fn locator(&self) -> Locator<'_> {
        Locator::Path { path: &self.path, locale: self.locale.as_deref() }
    }
}

impl Page {
    pub async fn run(self, admin: &Admin, output: Output) -> Result<()> {
        match self {
            Self::List { path } => list(admin, &path, output).await,
            Self::Protect(page) => {
                let password = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
                let name = admin.protect(&page.locator(), Some(&password)).await?;
                output.done(&format!("Protected {name}. Its translations are not."))
            }
            Self::Unprotect(page) => output
                .done(&format!("{} has no password.", admin.protect(&page.locator(), None).await?)),
        }
    }
}

async fn list(admin: &Admin, path: &str, output: Output) -> Result<()> {
    let (door, mut filter) = (admin.door().await?, Filter::default());
    filter.under(path);
    let mut rows = Vec::new();
    loop {
        let found = door.reader()?.list(
            &filter,
            Order::Path,
            Window { offset: rows.len(), limit: usize::MAX },
        );
        if found.items.is_empty() {
            return output.table(
                &rows,
                &["locale", "path", "publishState", "protected", "updatedAt", "title"],
            );
        }
        rows.extend(found.items.iter().map(|page| {
            json!({
                "id": page.id(),
                "locale": page.locale(),
                "path": page.path(),
                "title": page.title(),
                "publishState": if page.is_draft() { "draft" } else { "published" },
                "protected": page.is_protected(),
                "updatedAt": time::format(page.updated_at()),
            })
        }));
    }
}
