//! Tools for moving and deleting pages.

use wikicell_sdk::destructive::{self, Moved};
use wikicell_sdk::{
    Answer, PageArguments, PagePath, PageRow, Result, answer, arguments, plugin, tool,
};

#[arguments]
struct Move {
    #[argument(flatten)]
    page: PageArguments,
    new_path: String,
    new_locale: Option<String>,
    #[argument(default = true)]
    update_links: bool,
    reason: String,
}

#[answer]
struct AfterMove {
    #[answer(flatten)]
    page: PageRow,
    version_id: String,
    updated_pages: u32,
    unfixed_pages: Vec<PageRow>,
}

/// Move one page, and rewrite the links to it. unfixedPages still have a link that this broke.
#[tool(capabilities(destructive))]
fn move_page(arguments: Move) -> Result<Answer> {
    let to = PagePath { path: arguments.new_path, locale: arguments.new_locale };
    let Moved { page, version_id, updated, unfixed } = destructive::move_page(
        &arguments.page.reference()?,
        &to,
        arguments.update_links,
        &arguments.reason,
    )?;
    Answer::json(&AfterMove { page, version_id, updated_pages: updated, unfixed_pages: unfixed })
}

#[arguments]
struct Delete {
    #[argument(flatten)]
    page: PageArguments,
    reason: String,
}

#[answer]
struct Deleted {
    #[answer(flatten)]
    page: PageRow,
    deleted: bool,
}

/// Send one page to the recycle bin, from which only a person can restore it.
#[tool(capabilities(destructive), guidance = "Move or delete a page only when asked to.")]
fn delete_page(arguments: Delete) -> Result<Answer> {
    let page = destructive::delete_page(&arguments.page.reference()?, &arguments.reason)?;
    Answer::json(&Deleted { page, deleted: true })
}

plugin!("destructive", [move_page, delete_page]);
