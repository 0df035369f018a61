//! What a new site starts with.

use enumset::EnumSet;
use wikicell_store::{AccountRow, GroupRow, Store};

use crate::access::{GUESTS, Permissions};
use crate::ids::{new_id, new_token};
use crate::{Matcher, Permission, Result, Rule, SitePermission, time};

/// Says whether the site is new. An empty `host` is the first site.
pub(crate) async fn found_site(store: &Store, host: &str) -> Result<bool> {
    let Some(mut tx) = store.add_site(host, &new_id(), &new_token()).await? else {
        return Ok(false);
    };
    let use_mcp = EnumSet::only(SitePermission::UseMcp);
    let groups = [
        ("administrators", EnumSet::all(), Permissions::empty()),
        ("editors", use_mcp, Permissions::all()),
        ("readers", use_mcp, Permission::READING | Permission::WriteComments),
        (GUESTS, EnumSet::empty(), Permissions::empty()),
    ];
    let now = time::now();
    for (name, site_permissions, page_permissions) in groups {
        let permissions = serde_json::to_string(&Vec::from_iter(site_permissions))?;
        tx.put_group(GroupRow { name: name.to_owned(), permissions }).await?;
        if !page_permissions.is_empty() {
            let (permissions, matcher) =
                (page_permissions.iter().collect(), Matcher::Prefix(String::new()));
            let everywhere = Rule { allows: true, permissions, matcher, locales: Vec::new() };
            tx.add_rule(everywhere.to_row(new_id(), name, now)?).await?;
        }
    }
    let (id, manages_system) = (new_id(), host.is_empty().into());
    tx.put_account(AccountRow {
        id: id.clone(),
        name: "admin".to_owned(),
        password_hash: None,
        manages_system,
        disabled: 0,
        created_at: now,
    })
    .await?;
    tx.join_group(&id, "administrators").await?;
    tx.commit().await?;
    Ok(true)
}
