//! Tools for the glossary.

use wikicell_sdk::glossary_write::{self, TermChange};
use wikicell_sdk::{
    Answer, List, PageRow, Result, Window, answer, arguments, glossary, plugin, tool,
};

#[answer]
struct Term {
    name: String,
    locale: String,
    definition: String,
    aliases: Vec<String>,
    category: String,
    related: Vec<String>,
    page: Option<PageRow>,
    updated_at: String,
}

#[answer]
struct Name {
    name: String,
    aliases: Vec<String>,
    category: String,
}

#[arguments]
struct Lookup {
    name: String,
    locale: Option<String>,
}

/// Look up what a term or abbreviation means here.
#[tool(capabilities(glossary))]
fn lookup_term(arguments: Lookup) -> Result<Answer> {
    answer(glossary::lookup_term(&arguments.name, arguments.locale.as_deref())?)
}

#[arguments]
struct Browse {
    locale: Option<String>,
    category: Option<String>,
    query: Option<String>,
    #[argument(default = 100, min = 1, max = 500)]
    limit: u32,
    offset: Option<u32>,
}

/// List the glossary's terms by name.
#[tool(capabilities(glossary))]
fn list_terms(arguments: Browse) -> Result<Answer> {
    let window = Window { offset: arguments.offset.unwrap_or(0), limit: arguments.limit };
    let found = glossary::list_terms(
        arguments.locale.as_deref(),
        &arguments.category.unwrap_or_default(),
        &arguments.query.unwrap_or_default(),
        window,
    )?;
    let names = found.terms.into_iter().map(|term| Name {
        name: term.name,
        aliases: term.aliases,
        category: term.category,
    });
    List::new("terms", window.offset, found.total).answer(names)
}

#[arguments]
struct Details {
    aliases: Option<Vec<String>>,
    category: Option<String>,
    /// Names of existing terms.
    related: Option<Vec<String>>,
    /// The path of a page about it.
    page: Option<String>,
    locale: Option<String>,
}

impl Details {
    fn change(&self) -> TermChange {
        let change = TermChange::new();
        self.aliases.iter().for_each(|names| change.aliases(names));
        self.category.iter().for_each(|text| change.category(text));
        self.related.iter().for_each(|names| change.related(names));
        self.page.iter().for_each(|place| change.page(place));
        change
    }
}

#[arguments]
struct Define {
    name: String,
    definition: String,
    #[argument(flatten)]
    details: Details,
}

/// Add a term to the glossary.
#[tool(capabilities(glossary_write))]
fn define_term(arguments: Define) -> Result<Answer> {
    let change = arguments.details.change();
    change.name(&arguments.name);
    change.definition(&arguments.definition);
    answer(glossary_write::define_term(arguments.details.locale.as_deref(), &change)?)
}

#[arguments]
struct Update {
    name: String,
    /// The updatedAt that you read.
    expected_updated_at: String,
    definition: Option<String>,
    #[argument(flatten)]
    details: Details,
}

/// Change a term; what you leave out stays.
#[tool(capabilities(glossary_write))]
fn update_term(arguments: Update) -> Result<Answer> {
    let change = arguments.details.change();
    arguments.definition.iter().for_each(|text| change.definition(text));
    answer(glossary_write::update_term(
        &arguments.name,
        arguments.details.locale.as_deref(),
        &arguments.expected_updated_at,
        &change,
    )?)
}

fn answer(
    glossary::Term {
        name, locale, definition, aliases, category, related, page, updated_at, ..
    }: glossary::Term,
) -> Result<Answer> {
    Answer::json(&Term { name, locale, definition, aliases, category, related, page, updated_at })
}

plugin!("glossary", [lookup_term, list_terms, define_term, update_term]);
