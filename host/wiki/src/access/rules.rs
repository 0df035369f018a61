//! Page rules, and which of them decides.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use serde::Serialize;
use wikicell_store::RuleRow;

use super::{Permission, Permissions};
use crate::{Result, path};

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Matcher {
    /// A path and everything under it; empty for the whole site.
    #[serde(rename = "path")]
    Prefix(String),
    Exact(String),
    Tag(String),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Rule {
    pub allows: bool,
    pub permissions: Vec<Permission>,
    #[serde(flatten)]
    pub matcher: Matcher,
    /// Empty for all.
    pub locales: Vec<String>,
}

/// What rules are matched against.
#[derive(Clone, Copy)]
pub(crate) struct Target<'a> {
    pub locale: &'a str,
    pub path: &'a str,
    pub tags: &'a [String],
}

impl Rule {
    pub(crate) fn from_row(row: &RuleRow) -> Result<Self> {
        let matcher = match &*row.matches {
            "exact" => Matcher::Exact,
            "tag" => Matcher::Tag,
            _ => Matcher::Prefix,
        };
        Ok(Self {
            allows: row.allows != 0,
            permissions: serde_json::from_str(&row.permissions)?,
            matcher: matcher(row.pattern.clone()),
            locales: serde_json::from_str(&row.locales)?,
        })
    }

    pub(crate) fn to_row(&self, id: String, group: &str, created_at: i64) -> Result<RuleRow> {
        let (matches, pattern) = match &self.matcher {
            Matcher::Prefix(pattern) => ("prefix", pattern),
            Matcher::Exact(pattern) => ("exact", pattern),
            Matcher::Tag(pattern) => ("tag", pattern),
        };
        Ok(RuleRow {
            id,
            group_name: group.to_owned(),
            allows: self.allows.into(),
            permissions: serde_json::to_string(&self.permissions)?,
            matches: matches.to_owned(),
            pattern: pattern.clone(),
            locales: serde_json::to_string(&self.locales)?,
            created_at,
        })
    }

    fn matches(&self, target: Target) -> bool {
        let matches = match &self.matcher {
            Matcher::Prefix(prefix) => path::is_under(target.path, prefix),
            Matcher::Exact(path) => target.path == path,
            Matcher::Tag(tag) => target.tags.contains(tag),
        };
        matches
            && (self.locales.is_empty()
                || self.locales.iter().any(|locale| locale == target.locale))
    }

    /// Sorts first what decides first. Deny wins a tie.
    fn precedence(&self) -> impl Ord + use<> {
        let (tier, length) = match &self.matcher {
            Matcher::Tag(_) if !self.allows => (0, 0),
            Matcher::Exact(_) => (1, 0),
            Matcher::Prefix(prefix) => (2, prefix.len()),
            Matcher::Tag(_) => (3, 0),
        };
        (tier, Reverse(length), self.allows)
    }
}

/// The rules of all of one person's groups.
#[derive(Clone, Default)]
pub(crate) struct RuleSet(Vec<(Rule, Permissions)>);

impl RuleSet {
    pub fn new(rules: impl IntoIterator<Item = Rule>) -> Self {
        let mut rules: Vec<_> = rules.into_iter().collect();
        rules.sort_by_key(Rule::precedence);
        let with_set = |rule: Rule| {
            let permissions = rule.permissions.iter().copied().collect();
            (rule, permissions)
        };
        Self(rules.into_iter().map(with_set).collect())
    }

    /// What the deciding rules allow, and what they deny.
    pub fn decide(&self, target: Target) -> (Permissions, Permissions) {
        let (mut granted, mut decided) = (Permissions::empty(), Permissions::empty());
        for (rule, permissions) in self.0.iter().filter(|(rule, _)| rule.matches(target)) {
            if rule.allows {
                granted |= *permissions - decided;
            }
            decided |= *permissions;
        }
        (granted, decided - granted)
    }

    /// The rule that decides `permission`, if any does.
    pub fn deciding(&self, permission: Permission, target: Target) -> Option<&Rule> {
        self.0
            .iter()
            .find(|(rule, permissions)| permissions.contains(permission) && rule.matches(target))
            .map(|(rule, _)| rule)
    }

    /// Whether it allows, on any page that there could be, all that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        let (mut paths, mut tags, mut locales) =
            (BTreeSet::new(), BTreeSet::from([""]), BTreeSet::from([""]));
        for (rule, _) in self.0.iter().chain(&other.0) {
            locales.extend(rule.locales.iter().map(String::as_str));
            match &rule.matcher {
                // No rule names a segment with a space, so that stands for all the others.
                Matcher::Prefix(path) | Matcher::Exact(path) => {
                    paths.extend([path.clone(), path::join(path, " ")])
                }
                Matcher::Tag(tag) => _ = tags.insert(tag),
            }
        }
        paths.insert(" ".to_owned());
        // One tag that lets the other in and one that keeps this out is all that a difference takes.
        let mut pairs = tags
            .iter()
            .flat_map(|one| tags.range(*one..).map(|other| [one.to_string(), other.to_string()]));
        pairs.all(|tags| {
            let mut targets = paths
                .iter()
                .flat_map(|path| locales.iter().map(|locale| Target { locale, path, tags: &tags }));
            targets.all(|target| self.decide(target).0.is_superset(other.decide(target).0))
        })
    }

    pub fn permissions(&self, target: Target) -> Permissions {
        let (granted, _) = self.decide(target);
        match (granted.contains(Permission::ReadPages), granted.contains(Permission::ReadSource)) {
            (false, _) => Permissions::empty(),
            (true, false) => granted - Permission::CHANGING,
            (true, true) => granted,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};
    use proptest::test_runner::RngSeed;

    use super::*;

    const PATHS: &[&str] = &["", "hr", "hrm", "hr/pay", "hr/pay/2030"];
    const PERMISSIONS: &[Permission] =
        &[Permission::ReadPages, Permission::ReadSource, Permission::WritePages];

    fn strings(choices: &'static [&str]) -> impl Strategy<Value = Vec<String>> {
        subsequence(choices, 0..=choices.len())
            .prop_map(|picked| picked.into_iter().map(String::from).collect())
    }

    fn rule() -> impl Strategy<Value = Rule> {
        let matcher = prop_oneof![
            2 => select(PATHS).prop_map(|path| Matcher::Prefix(path.into())),
            1 => select(PATHS).prop_map(|path| Matcher::Exact(path.into())),
            1 => select(&["a", "b"][..]).prop_map(|tag| Matcher::Tag(tag.into())),
        ];
        (
            prop::bool::weighted(0.7),
            subsequence(PERMISSIONS, 1..=3),
            matcher,
            strings(&["en", "de"]),
        )
            .prop_map(|(allows, permissions, matcher, locales)| Rule {
                allows,
                permissions,
                matcher,
                locales,
            })
    }

    /// The manual's wording, step by step, for one permission.
    fn by_the_manual(rules: &[Rule], permission: Permission, target: Target) -> bool {
        let verdict = |matcher: Matcher| {
            let applies = |rule: &&Rule| {
                rule.matcher == matcher
                    && rule.permissions.contains(&permission)
                    && (rule.locales.is_empty() || rule.locales.contains(&target.locale.to_owned()))
            };
            rules.iter().filter(applies).map(|rule| rule.allows).min()
        };
        let by_tag = target.tags.iter().filter_map(|tag| verdict(Matcher::Tag(tag.clone()))).min();
        let segments: Vec<&str> = target.path.split('/').collect();
        let mut prefixes = (0..=segments.len()).rev().map(|length| segments[..length].join("/"));
        by_tag
            .filter(|allows| !allows)
            .or_else(|| verdict(Matcher::Exact(target.path.into())))
            .or_else(|| prefixes.find_map(|prefix| verdict(Matcher::Prefix(prefix))))
            .or(by_tag)
            .unwrap_or(false)
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 3000,
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn rules_that_cover_others_allow_no_less_anywhere(
            own in prop::collection::vec(rule(), 0..6),
            others in prop::collection::vec(rule(), 0..3),
            path in select(&["hr", "hr/x", "hr/pay", "hr/pay/2030/x", "x"][..]),
            tags in strings(&["a", "b", "c"]),
        ) {
            let (own, others, target) = (RuleSet::new(own), RuleSet::new(others), Target { locale: "en", path, tags: &tags });
            prop_assert!(own.covers(&own));
            prop_assert!(!own.covers(&others) || own.permissions(target).is_superset(others.permissions(target)));
        }

        #[test]
        fn rules_decide_as_the_manual_says(
            rules in prop::collection::vec(rule(), 0..10),
            path in select(&PATHS[1..]),
            tags in strings(&["a", "b"]),
        ) {
            let target = Target { locale: "en", path, tags: &tags };
            let granted = RuleSet::new(rules.clone()).permissions(target);
            // Each of these needs those before it.
            let expected = PERMISSIONS.iter().copied().take_while(|each| by_the_manual(&rules, *each, target));
            prop_assert_eq!(granted, expected.collect::<Permissions>());
        }
    }
}
