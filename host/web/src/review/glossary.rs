//! A locale's glossary.

use askama::Template;
use wikicell_wiki::review::{Term, TermChange};
use wikicell_wiki::{Listing, Permission, time, unify_endings};

use crate::failure::Result;
use crate::fields::{Fields, with_query};
use crate::frame::{self, go_to};
use crate::visit::{Visit, Visitor};

#[derive(Template)]
#[template(path = "review/glossary.html")]
struct Glossary<'a> {
    visit: &'a Visitor,
    locale: String,
    query: &'a str,
    terms: Listing<Term>,
    may_change: bool,
    /// The one that the form is for, if not a new one.
    edited: Option<Term>,
}

impl Glossary<'_> {
    fn field(&self, name: &str) -> String {
        let Some(term) = &self.edited else { return String::new() };
        match name {
            "name" => term.name.clone(),
            "definition" => term.definition.clone(),
            "aliases" => term.aliases.join("\n"),
            "related" => term.related.join("\n"),
            "category" => term.category.clone(),
            "page" => term.page.as_ref().map(|page| page.path().to_owned()).unwrap_or_default(),
            _ => time::format(term.updated_at),
        }
    }
}

pub(super) async fn show(visit: Visit, fields: Fields) -> Result {
    let door = &visit.door;
    let locale = door
        .glossary(fields.given("locale"), Permission::ReadGlossary)
        .or_else(|error| visit.require_sign_in().and(Err(error.into())))?;
    let screen = Glossary {
        visit: &visit,
        query: fields.get("q"),
        terms: door.terms(Some(&locale), "", fields.get("q"), visit.window()).await?,
        may_change: door.glossary(Some(&locale), Permission::ManageGlossary).is_ok(),
        edited: match fields.given("edit") {
            Some(name) => Some(door.term(name, Some(&locale)).await?),
            None => None,
        },
        locale,
    };
    visit.screen("Glossary", &screen)
}

pub(super) async fn act(visit: Visit, fields: Fields) -> Result {
    let (door, locale) = (&visit.door, fields.given("locale"));
    let text = |name| Some(unify_endings(fields.get(name)).into_owned());
    let lines = |name| {
        Some(
            fields
                .get(name)
                .lines()
                .filter(|line| !line.trim().is_empty())
                .map(str::to_owned)
                .collect(),
        )
    };
    let change = TermChange {
        name: text("name"),
        definition: text("definition"),
        aliases: lines("aliases"),
        category: text("category"),
        related: lines("related"),
        // A page that this person cannot see was not in the form, and stays.
        page: text("page").filter(|page| page != fields.get("pageBefore")),
    };
    match fields.given("term") {
        Some(name) if fields.get("action") == "delete" => door.delete_term(name, locale).await?,
        Some(name) => drop(door.update_term(name, locale, fields.get("expected"), &change).await?),
        None => drop(door.define_term(locale, &change).await?),
    }
    go_to(&with_query("/_glossary", [("locale", fields.get("locale"))]))
}
