//! Groups with their rules, and which rule says what for one person.

use askama::Template;
use wikicell_wiki::{
    Account, Group, GroupRule, Matcher, Permission, Right, Rule, SitePermission, Verdict,
};

use crate::failure::Result;
use crate::fields::Fields;
use crate::frame::saved;
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "admin/groups.html")]
struct Groups {
    groups: Vec<Group>,
    rules: Vec<GroupRule>,
    may_change: bool,
}

#[derive(Template)]
#[template(path = "admin/access.html")]
struct Access<'a> {
    visit: &'a Visitor,
    fields: &'a Fields,
    accounts: Vec<Account>,
    /// With whether the person is an administrator.
    verdicts: Option<(bool, Vec<Verdict>)>,
}

pub(super) async fn list(visit: Visit) -> Result {
    let admin = visit.viewer()?;
    visit.admin_screen(
        "Groups and rules",
        &Groups {
            groups: admin.groups().await?,
            rules: admin.rules().await?,
            may_change: admin.has(Right::Site),
        },
    )
}

pub(super) async fn act(visit: Visit, fields: Fields) -> Result {
    let (admin, group) = (visit.admin()?, fields.get("group"));
    match fields.get("action") {
        "add" => admin.add_group(group, &[]).await?,
        "set" => admin.set_group(group, &fields.choices("permission")?).await?,
        "remove" => admin.remove_group(group).await?,
        "remove-rule" => admin.remove_rule(fields.get("rule")).await?,
        _ => {
            let matcher = match fields.get("matches") {
                "exact" => Matcher::Exact,
                "tag" => Matcher::Tag,
                _ => Matcher::Prefix,
            };
            let (allows, permissions) =
                (fields.get("effect") == "allow", fields.choices("permission")?);
            admin
                .add_rule(
                    group,
                    Rule {
                        allows,
                        permissions,
                        matcher: matcher(fields.get("pattern").to_owned()),
                        locales: fields.list("locales"),
                    },
                )
                .await?;
        }
    }
    saved("/_admin/groups")
}

pub(super) async fn explain(visit: Visit, fields: Fields) -> Result {
    let admin = visit.viewer()?;
    let verdicts = match fields.given("user") {
        Some(user) => Some(
            admin
                .explain(
                    user,
                    fields.given("locale").unwrap_or(visit.door.settings().primary_locale()),
                    fields.get("path"),
                )
                .await?,
        ),
        None => None,
    };
    visit.admin_screen(
        "Check access",
        &Access { visit: &visit, fields: &fields, accounts: admin.accounts().await?, verdicts },
    )
}

fn place(rule: &Rule) -> String {
    let place = match &rule.matcher {
        Matcher::Prefix(prefix) if prefix.is_empty() => "everywhere".to_owned(),
        Matcher::Prefix(prefix) => format!("under {prefix}"),
        Matcher::Exact(path) => format!("at {path} alone"),
        Matcher::Tag(tag) => format!("on pages tagged {tag}"),
    };
    if rule.locales.is_empty() { place } else { format!("{place}, in {}", rule.locales.join(", ")) }
}
