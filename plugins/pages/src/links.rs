use wikicell_sdk::pages::{self, Page};
use wikicell_sdk::{Answer, Error, List, PageArguments, Result, Window, answer, arguments, tool};

#[arguments]
pub struct Links {
    #[argument(flatten)]
    page: PageArguments,
    #[argument(default = 100, min = 1, max = 500)]
    limit: u32,
    offset: Option<u32>,
}

impl Links {
    fn window(&self) -> Window {
        Window { offset: self.offset.unwrap_or(0), limit: self.limit }
    }
}

#[answer]
struct Link {
    href: String,
    /// Unknown for a link that leaves the wiki.
    exists: Option<bool>,
    external: Option<bool>,
    title: Option<String>,
    url: Option<String>,
}

/// List the links on a page, and whether each leads anywhere.
#[tool(capabilities(pages))]
pub fn get_page_links(arguments: Links) -> Result<Answer> {
    let page = unlocked(arguments.page.open()?)?;
    let found = pages::links(&[page.row().id], arguments.window())?;
    let links = found.links.into_iter().map(|link| Link {
        href: link.href,
        exists: (!link.is_external).then_some(link.url.is_some()),
        external: link.is_external.then_some(true),
        title: link.page.map(|page| page.title),
        url: link.url,
    });
    List::new("links", arguments.window().offset, found.total).answer(links)
}

/// List the pages that link to a page or include it.
#[tool(capabilities(pages), feature = "backlinks")]
pub fn get_backlinks(arguments: Links) -> Result<Answer> {
    let found = arguments.page.open()?.backlinks(arguments.window())?;
    List::new("backlinks", arguments.window().offset, found.total).answer(found.pages)
}

/// Says why a locked page has no links, where the host would only give none.
fn unlocked(page: Page) -> Result<Page> {
    match page.is_locked() {
        true => Err(Error::new(
            "locked",
            "The page is protected by a password, which only a person can enter.",
        )),
        false => Ok(page),
    }
}
