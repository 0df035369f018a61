//! A tool for those who may not write a page, or whose team reviews everything.

use wikicell_sdk::suggest::{self, Proposed};
use wikicell_sdk::{
    Answer, ChangeArguments, PageArguments, PageRow, Result, answer, arguments, plugin, tool,
};

const MOST_BROKEN_LINKS: usize = 20;

#[arguments]
struct Suggest {
    #[argument(flatten)]
    page: PageArguments,
    base_version_id: String,
    /// For the reviewer.
    reason: String,
    #[argument(flatten)]
    change: ChangeArguments,
}

#[answer]
struct Filed {
    #[answer(flatten)]
    page: PageRow,
    changed: bool,
    suggestion_id: Option<String>,
    review_url: String,
    broken_links: Vec<String>,
}

/// Suggest a change for a person to review; the page stays as it is until they accept. A second
/// call builds on your open suggestion.
#[tool(
    capabilities(suggest),
    guidance = "Where you cannot edit, use suggest_edit, and say that it awaits review."
)]
fn suggest_edit(arguments: Suggest) -> Result<Answer> {
    let (page, change) = (arguments.page.reference()?, arguments.change.change()?);
    let Proposed { page, id, url, mut broken_links } =
        suggest::suggest_edit(&page, &arguments.base_version_id, &change, &arguments.reason)?;
    broken_links.truncate(MOST_BROKEN_LINKS);
    Answer::json(&Filed {
        page,
        changed: id.is_some(),
        suggestion_id: id,
        review_url: url,
        broken_links,
    })
}

plugin!("suggest", [suggest_edit]);
