//! Tools for creating and changing pages.

use wikicell_sdk::edit::{self, Written};
use wikicell_sdk::{
    Answer, ChangeArguments, Error, FieldArguments, PageArguments, PagePath, PageRow, Result,
    answer, arguments, context, plugin, tool,
};

const MOST_BROKEN_LINKS: usize = 20;

#[arguments]
struct Create {
    path: String,
    locale: Option<String>,
    title: String,
    /// Markdown, without front matter.
    content: String,
    /// For the page's history.
    reason: String,
    #[argument(flatten)]
    fields: FieldArguments,
}

#[arguments]
struct Update {
    #[argument(flatten)]
    page: PageArguments,
    /// The versionId that you read.
    base_version_id: String,
    /// For the page's history.
    reason: String,
    #[argument(flatten)]
    change: ChangeArguments,
}

#[answer]
struct Outcome {
    #[answer(flatten)]
    page: PageRow,
    version_id: String,
    changed: Option<bool>,
    broken_links: Vec<String>,
    more_broken_links: Option<usize>,
}

/// Create a page. For diagrams, use mermaid code blocks rather than pictures.
#[tool(capabilities(edit), guidance = "Correct an existing page before you create a new one.")]
fn create_page(arguments: Create) -> Result<Answer> {
    let change = arguments.fields.change()?;
    change.title(&arguments.title);
    change.content(&arguments.content);
    let at = PagePath { path: arguments.path, locale: arguments.locale };
    answer(edit::create_page(&at, &change, &arguments.reason)?, None)
}

/// Change a page's text or fields; what you leave out stays. Prefer edits to content. A refusal
/// writes nothing.
#[tool(
    capabilities(edit),
    guidance = "With update_page, make small edits and give a reason that helps people."
)]
fn update_page(arguments: Update) -> Result<Answer> {
    let (page, change) = (arguments.page.reference()?, arguments.change.change()?);
    let written = edit::update_page(&page, &arguments.base_version_id, &change, &arguments.reason)
        .map_err(with_other_ways)?;
    let changed = Some(written.is_changed);
    answer(written, changed)
}

fn answer(
    Written { page, version_id, mut broken_links, .. }: Written,
    changed: Option<bool>,
) -> Result<Answer> {
    let more_broken_links =
        broken_links.len().checked_sub(MOST_BROKEN_LINKS).filter(|more| *more > 0);
    broken_links.truncate(MOST_BROKEN_LINKS);
    Answer::json(&Outcome { page, version_id, changed, broken_links, more_broken_links })
}

fn with_other_ways(mut error: Error) -> Error {
    if error.code == "forbidden" && error.details.is_none() {
        let mut ways = context::tools();
        ways.retain(|tool| tool == "suggest_edit" || tool == "post_comment");
        error.message.extend((!ways.is_empty()).then(|| format!(" Or use {}.", ways.join(" or "))));
    }
    error
}

plugin!("edit", [create_page, update_page]);
