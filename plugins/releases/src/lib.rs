//! Tools for releases: sets of changes that go live together.

use wikicell_sdk::releases::{self, Release};
use wikicell_sdk::{
    Answer, ChangeArguments, Error, List, PageArguments, PageRow, Result, Value, Window, answer,
    arguments, json, plugin, publish, releases_write, tool,
};

#[arguments]
struct Paging {
    #[argument(default = 50, min = 1, max = 200)]
    limit: u32,
    offset: Option<u32>,
}

impl Paging {
    fn window(&self) -> Window {
        Window { offset: self.offset.unwrap_or(0), limit: self.limit }
    }
}

/// List the releases, newest first.
#[tool(capabilities(releases))]
fn list_releases(paging: Paging) -> Result<Answer> {
    let found = releases::list_releases(paging.window())?;
    List::new("releases", paging.window().offset, found.total)
        .answer(found.releases.into_iter().map(fields))
}

#[arguments]
struct Read {
    release: String,
    #[argument(flatten)]
    paging: Paging,
}

#[answer]
struct Item {
    #[answer(flatten)]
    page: PageRow,
    is_new: Option<bool>,
    author: String,
    reason: String,
    problems: Vec<String>,
}

impl Item {
    fn new(page: PageRow, author: String, reason: String, problems: Vec<String>) -> Self {
        Self { is_new: page.id.is_empty().then_some(true), page, author, reason, problems }
    }
}

/// Get a release's version and items, each with what would stop it from going live.
#[tool(capabilities(releases))]
fn get_release(arguments: Read) -> Result<Answer> {
    let found = releases::get_release(&arguments.release, arguments.paging.window())?;
    let items = found
        .items
        .into_iter()
        .map(|item| Item::new(item.page, item.author, item.reason, item.problems));
    List::new("items", arguments.paging.window().offset, found.total)
        .with_fields(fields(found.release))
        .answer(items)
}

#[arguments]
struct Create {
    name: String,
}

/// Start a release: changes that people review, and that go live all at once.
#[tool(capabilities(releases_write))]
fn create_release(arguments: Create) -> Result<Answer> {
    Answer::json(&fields(releases_write::create_release(&arguments.name)?))
}

#[arguments]
struct Add {
    release: String,
    /// A new page, from path, title and content.
    create: Option<bool>,
    #[argument(flatten)]
    page: PageArguments,
    /// Required unless create is true.
    base_version_id: Option<String>,
    reason: String,
    #[argument(flatten)]
    change: ChangeArguments,
}

/// Add a change or a new page to an open release. Nothing goes live yet. A second change of a page
/// builds on the first.
#[tool(capabilities(releases_write))]
fn add_to_release(arguments: Add) -> Result<Answer> {
    let Add { release, create, page, base_version_id, reason, change } = arguments;
    let (release, mut item) = match (create, base_version_id) {
        (Some(true), _) => {
            releases_write::add_page(&release, &page.new_place()?, &change.change()?, &reason)?
        }
        (_, Some(base)) => releases_write::add_change(
            &release,
            &page.reference()?,
            &base,
            &change.change()?,
            &reason,
        )?,
        (_, None) => {
            return Err(Error::new(
                "invalid",
                "Pass baseVersionId, or create: true for a new page.",
            ));
        }
    };
    let mut answer = fields(release);
    (answer["changed"], answer["page"]) = (item.id.is_some().into(), json!(item.page));
    item.broken_links.truncate(20);
    if !item.broken_links.is_empty() {
        answer["brokenLinks"] = item.broken_links.into();
    }
    Answer::json(&answer)
}

#[arguments]
struct Publish {
    release: String,
    /// From get_release.
    version: String,
    reason: Option<String>,
}

/// Put a whole release live now, or nothing if a check fails.
#[tool(capabilities(publish), guidance = "Publish a release only when asked to.")]
fn publish_release(arguments: Publish) -> Result<Answer> {
    Answer::json(&fields(publish::publish_release(
        &arguments.release,
        &arguments.version,
        arguments.reason.as_deref(),
    )?))
}

fn fields(Release { id, name, url, owner, standing, version, extra }: Release) -> Value {
    let mut fields = json!({"id": id, "name": name, "url": url, "owner": owner, "state": standing, "version": version});
    for (name, value) in extra.parse::<Value>().iter().flat_map(Value::as_object).flatten() {
        fields[name] = value.clone();
    }
    fields
}

plugin!("releases", [list_releases, get_release, create_release, add_to_release, publish_release]);
