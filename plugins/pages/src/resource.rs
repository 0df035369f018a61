use wikicell_sdk::{Answer, PagePath, PageRef, Result, arguments, context, pages, resource};

#[arguments]
pub struct Address {
    locale: String,
    path: String,
}

/// A wiki page's Markdown.
#[resource(
    uri = "wiki://{locale}/{path}",
    mime_type = "text/markdown",
    title = "Wiki page",
    capabilities(pages)
)]
pub fn page(address: Address) -> Result<Answer> {
    let page =
        pages::open(&PageRef::Path(PagePath { path: address.path, locale: Some(address.locale) }))?;
    let text = page.follow_redirect()?.unwrap_or(page).text()?;
    let budget = context::result_budget();
    if text.length() <= budget {
        return Ok(Answer::default().text(text.slice(0, budget)));
    }
    let notice =
        |offset| format!("\n\n[Cut here. Call get_page with offset {offset} for the rest.]");
    let shown = budget - notice(budget).len() as u32;
    Ok(Answer::default().text(text.slice(0, shown) + &notice(shown)))
}
