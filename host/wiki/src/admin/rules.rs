use serde::Serialize;
use serde_json::json;

use super::Admin;
use super::Right;
use crate::ids::new_id;
use crate::{Code, Matcher, Result, Rule, path, time};

#[derive(Clone, Serialize)]
pub struct GroupRule {
    pub id: String,
    pub group: String,
    #[serde(flatten)]
    pub rule: Rule,
}

impl Admin {
    /// By group, and then from the oldest.
    pub async fn rules(&self) -> Result<Vec<GroupRule>> {
        self.require(Right::View)?;
        let mut rules = Vec::new();
        for (group, state) in &self.state().await?.groups {
            let with_group = |(id, rule): &(String, Rule)| GroupRule {
                id: id.clone(),
                group: group.clone(),
                rule: rule.clone(),
            };
            rules.extend(state.rules.iter().map(with_group));
        }
        rules.sort_by(|one, other| one.group.cmp(&other.group));
        Ok(rules)
    }

    pub async fn add_rule(&self, group: &str, mut rule: Rule) -> Result<GroupRule> {
        self.require(Right::Site)?;
        if rule.permissions.is_empty() {
            return Code::Invalid.refuse("A rule needs at least one permission.");
        }
        rule.locales =
            rule.locales.iter().map(|locale| path::locale(locale)).collect::<Result<_>>()?;
        rule.matcher = match &rule.matcher {
            Matcher::Prefix(prefix) => Matcher::Prefix(self.checked_path(prefix).await?),
            Matcher::Exact(exact) => Matcher::Exact(
                Some(self.checked_path(exact).await?)
                    .filter(|path| !path.is_empty())
                    .unwrap_or(path::HOME.into()),
            ),
            Matcher::Tag(tag) if path::fold_tag(tag).is_empty() => {
                return Code::Invalid.refuse("The tag is empty.");
            }
            Matcher::Tag(tag) => Matcher::Tag(path::fold_tag(tag)),
        };
        let mut change = self.change(Right::Site).await?;
        let added =
            GroupRule { id: new_id(), group: change.state.group_named(group)?.to_owned(), rule };
        change.tx.add_rule(added.rule.to_row(added.id.clone(), &added.group, time::now())?).await?;
        change.commit("rule.add", &added.id, json!(added)).await?;
        Ok(added)
    }

    pub async fn remove_rule(&self, id: &str) -> Result<()> {
        let mut change = self.change(Right::Site).await?;
        if !change.tx.remove_rule(id).await? {
            return Code::NotFound
                .refuse(format!("There is no rule {id:?}. `wikicell rule list` shows their ids."));
        }
        change.commit("rule.remove", id, json!({})).await
    }

    /// A deny that silently matches nothing is a leak, so the likely slips are refused.
    pub(super) async fn checked_path(&self, written: &str) -> Result<String> {
        let prefix = path::normalise(written);
        let (first, rest) = prefix.split_once('/').unwrap_or((&prefix, ""));
        let (meant, without_locale) = if written.contains("://") || prefix.contains('*') {
            ("a plain path, such as hr/pay, which also covers what is under it".to_owned(), None)
        } else if path::page_stem(&prefix).is_some() || prefix.starts_with('_') {
            (format!("the page's path, {}, and not its file's name", path::of_file(&prefix)), None)
        } else if self.state().await?.settings.locales.iter().any(|locale| locale == first) {
            (
                format!(
                    "the path without its locale ({rest:?}); a rule takes the locale as --locale {first}"
                ),
                Some(rest),
            )
        } else {
            return Ok(prefix);
        };
        let door = self.door().await?;
        let holds_pages =
            |prefix: &str| door.view().all().any(|page| path::is_under(page.path(), prefix));
        if prefix.is_empty()
            || holds_pages(&prefix)
            || without_locale.is_some_and(|rest| !holds_pages(rest))
        {
            return Ok(prefix);
        }
        Code::Invalid.refuse(format!("No page can match {written:?}. Give {meant}."))
    }
}
