//! Each locale's terms. Its rules are those of the locale's root.

use serde_json::json;
use wikicell_store::{Db, TermRow};

use super::plain;
use crate::access::Target;
use crate::admin::checked_name;
use crate::ids::new_id;
use crate::secrets::HIDDEN;
use crate::write::Writer;
use crate::{Code, Door, Listing, Locator, Permission, Result, Scope, Seen, Window, path, time};

const LONGEST_DEFINITION: usize = 4000;
const MOST_NAMES: usize = 20;

pub struct Term {
    pub name: String,
    pub locale: String,
    pub definition: String,
    pub aliases: Vec<String>,
    pub category: String,
    /// Their names.
    pub related: Vec<String>,
    /// If the actor may read it.
    pub page: Option<Seen>,
    /// No two states of a term have the same, to the second.
    pub updated_at: i64,
}

/// What is not set stays.
#[derive(Clone, Default)]
pub struct TermChange {
    pub name: Option<String>,
    pub definition: Option<String>,
    pub aliases: Option<Vec<String>>,
    pub category: Option<String>,
    pub related: Option<Vec<String>>,
    /// A path or a URL; empty for none.
    pub page: Option<String>,
}

impl Door {
    /// By name or alias: in `locale`, or else in the first of the site's that has it.
    pub async fn term(&self, name: &str, locale: Option<&str>) -> Result<Term> {
        let db = &mut self.site.db().await?;
        let locales = match locale.filter(|locale| !locale.is_empty()) {
            Some(_) => vec![self.glossary(locale, Permission::ReadGlossary)?],
            None => self
                .settings()
                .locales
                .iter()
                .filter_map(|locale| self.glossary(Some(locale), Permission::ReadGlossary).ok())
                .collect(),
        };
        if locales.is_empty() {
            self.glossary(None, Permission::ReadGlossary)?;
        }
        for locale in locales {
            if let Some(row) = db.term_named(&locale, &folded(name)).await? {
                return self.term_with_related(row, db).await;
            }
        }
        Code::NotFound.refuse("The glossary has no such term. List its terms, or search the pages.")
    }

    /// By name. `query` is part of a name, an alias or a definition.
    pub async fn terms(
        &self,
        locale: Option<&str>,
        category: &str,
        query: &str,
        window: Window,
    ) -> Result<Listing<Term>> {
        let rows =
            self.site.db().await?.terms(&self.glossary(locale, Permission::ReadGlossary)?).await?;
        let names = std::collections::HashMap::<_, _>::from_iter(
            rows.iter().map(|row| (row.id.clone(), row.name.clone())),
        );
        let mut terms = rows
            .into_iter()
            .map(|row| self.describe_term(row, |id| names.get(id).cloned()))
            .collect::<Result<Vec<_>>>()?;
        let (category, query) = (folded(category), folded(query));
        terms.retain(|term| {
            (category.is_empty() || folded(&term.category) == category)
                && [&term.name, &term.definition]
                    .into_iter()
                    .chain(&term.aliases)
                    .any(|text| folded(text).contains(&query))
        });
        terms.sort_by_cached_key(|term| folded(&term.name));
        Ok(window.of(terms))
    }

    pub async fn define_term(&self, locale: Option<&str>, change: &TermChange) -> Result<Term> {
        let locale = self.glossary(locale, Permission::ManageGlossary)?;
        let row = TermRow {
            id: new_id(),
            locale,
            aliases: "[]".to_owned(),
            related: "[]".to_owned(),
            ..TermRow::default()
        };
        Writer::begin(self).await?.put_term(row, change, "term.create").await
    }

    /// `expected` is the term's time as it was read.
    pub async fn update_term(
        &self,
        name: &str,
        locale: Option<&str>,
        expected: &str,
        change: &TermChange,
    ) -> Result<Term> {
        let (writer, row) = self.term_to_change(name, locale).await?;
        if time::parse(expected)? != row.updated_at {
            let message = "The term has changed since. Look it up again, and make your change on what is there now.";
            return Err(Code::Stale
                .because(message)
                .with("updatedAt", time::format(row.updated_at))
                .into());
        }
        writer.put_term(row, change, "term.update").await
    }

    pub async fn delete_term(&self, name: &str, locale: Option<&str>) -> Result<()> {
        crate::Reader { door: self }.require_person()?;
        let (mut writer, row) = self.term_to_change(name, locale).await?;
        writer.tx.remove_term(&row.id).await?;
        let audit = writer.audit_row(
            "term.delete",
            &row.name,
            json!({"locale": row.locale, "definition": row.definition}),
        );
        writer.tx.audit(&[audit]).await?;
        writer.commit().await
    }

    /// The locale, if the actor may do that to its glossary.
    pub fn glossary(&self, locale: Option<&str>, permission: Permission) -> Result<String> {
        self.require_feature("glossary")?;
        let (locales, is_reading) =
            (&self.settings().locales, permission == Permission::ReadGlossary);
        self.require(if is_reading { Scope::GlossaryRead } else { Scope::GlossaryWrite })?;
        let locale = locale
            .filter(|locale| !locale.is_empty())
            .map_or(self.settings().primary_locale().to_owned(), path::fold_locale);
        if !locales.contains(&locale) {
            return Code::Invalid
                .refuse(format!("This wiki's locales are: {}.", locales.join(", ")));
        }
        let root = Target { locale: &locale, path: "", tags: &[] };
        if !self.actor.permissions(root).contains(Permission::ReadGlossary) {
            return Code::Forbidden
                .refuse("The glossary is beyond your rights, or your token's folders.");
        }
        if !is_reading {
            self.require_right(permission, root)?;
        }
        Ok(locale)
    }

    async fn term_to_change(
        &self,
        name: &str,
        locale: Option<&str>,
    ) -> Result<(Writer<'_>, TermRow)> {
        let (locale, mut writer) =
            (self.glossary(locale, Permission::ManageGlossary)?, Writer::begin(self).await?);
        match writer.tx.term_named(&locale, &folded(name)).await? {
            Some(row) => Ok((writer, row)),
            None => Code::NotFound
                .refuse("That locale's glossary has no such term. Define it, or give its locale."),
        }
    }

    async fn term_with_related(&self, row: TermRow, db: &mut Db) -> Result<Term> {
        let mut related = Vec::new();
        for id in serde_json::from_str::<Vec<String>>(&row.related)? {
            related.extend(db.term(&id).await?);
        }
        self.describe_term(row, |id| {
            related.iter().find(|other| other.id == id).map(|other| other.name.clone())
        })
    }

    fn describe_term(
        &self,
        row: TermRow,
        name_of: impl Fn(&str) -> Option<String>,
    ) -> Result<Term> {
        let list = |json: &str| serde_json::from_str::<Vec<String>>(json);
        Ok(Term {
            name: self.scrub(&row.name),
            definition: self.scrub(&row.definition),
            aliases: list(&row.aliases)?.iter().map(|alias| self.scrub(alias)).collect(),
            category: self.scrub(&row.category),
            related: list(&row.related)?
                .iter()
                .filter_map(|id| name_of(id))
                .map(|name| self.scrub(&name))
                .collect(),
            page: row
                .page_id
                .and_then(|id| self.view().locate(&Locator::Id(&id)).ok())
                .map(|opened| opened.page),
            locale: row.locale,
            updated_at: row.updated_at,
        })
    }
}

impl Writer<'_> {
    async fn put_term(
        mut self,
        before: TermRow,
        change: &TermChange,
        action: &str,
    ) -> Result<Term> {
        let (door, mut row) = (self.door, before.clone());
        if [&change.aliases, &change.related]
            .into_iter()
            .flatten()
            .any(|names| names.len() > MOST_NAMES)
        {
            return Code::TooLarge.refuse(format!(
                "A term has at most {MOST_NAMES} aliases, and as many related terms."
            ));
        }
        row.name = checked_name("term", change.name.as_ref().unwrap_or(&row.name))?;
        match change
            .definition
            .as_deref()
            .map(plain)
            .filter(|new| *new != door.scrub(&row.definition))
        {
            Some(new) if new.contains(HIDDEN) && door.scrub(&row.definition) != row.definition => {
                return Code::Hidden
                    .refuse("That would put [hidden] in place of a secret. Leave the secret out.");
            }
            new => row.definition = new.unwrap_or(row.definition),
        }
        if !(1..=LONGEST_DEFINITION).contains(&row.definition.chars().count()) {
            return Code::Invalid
                .refuse(format!("A definition has 1 to {LONGEST_DEFINITION} characters."));
        }
        if let Some(category) = &change.category {
            row.category = if category.trim().is_empty() {
                String::new()
            } else {
                checked_name("category", category)?
            };
        }
        if let Some(aliases) = &change.aliases {
            row.aliases = serde_json::to_string(
                &aliases
                    .iter()
                    .map(|alias| checked_name("term", alias))
                    .collect::<Result<Vec<_>>>()?,
            )?;
        }
        if let Some(related) = &change.related {
            row.related = serde_json::to_string(&self.related_ids(&row, related).await?)?;
        }
        if let Some(page) = change.page.as_deref().map(str::trim) {
            let find = || {
                door.view()
                    .locate(&Locator::Path { path: page, locale: Some(&row.locale) })
                    .or_else(|_| door.view().locate(&Locator::Path { path: page, locale: None }))
            };
            row.page_id = (!page.is_empty())
                .then(find)
                .transpose()?
                .map(|opened| opened.page.id().to_owned());
        }
        let names = std::collections::BTreeSet::from_iter(
            serde_json::from_str::<Vec<String>>(&row.aliases)?
                .iter()
                .chain([&row.name])
                .map(|name| folded(name)),
        );
        for name in &names {
            if let Some(other) =
                self.tx.term_named(&row.locale, name).await?.filter(|other| other.id != row.id)
            {
                let term = door.scrub(&other.name);
                return Err(Code::Exists
                    .because(format!(
                        "The term {term:?} has that name or alias. Update it, or choose another."
                    ))
                    .with("term", term)
                    .into());
            }
        }
        if row == before {
            return door.term_with_related(row, &mut self.tx).await;
        }
        door.take_write()?;
        row.updated_at = (time::now() / 1000 * 1000).max(before.updated_at + 1000);
        self.tx.put_term(&row, names.into_iter().collect()).await?;
        let audit = self.audit_row(
            action,
            &row.name,
            json!({"locale": row.locale, "was": before.definition}),
        );
        self.tx.audit(&[audit]).await?;
        let term = door.term_with_related(row, &mut self.tx).await?;
        self.commit().await.map(|()| term)
    }

    async fn related_ids(&mut self, term: &TermRow, names: &[String]) -> Result<Vec<String>> {
        let mut ids = Vec::new();
        for name in names {
            let Some(other) = self.tx.term_named(&term.locale, &folded(name)).await? else {
                return Code::NotFound.refuse(format!(
                    "The related term {} is not in the glossary. Define it first, or leave it out.",
                    crate::quoted(name)
                ));
            };
            if other.id != term.id && !ids.contains(&other.id) {
                ids.push(other.id);
            }
        }
        Ok(ids)
    }
}

fn folded(name: &str) -> String {
    path::fold(&plain(name))
}
