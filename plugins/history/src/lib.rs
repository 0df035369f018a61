//! Tools for a page's old versions.

use wikicell_sdk::{
    Answer, List, PageArguments, PageFields, Part, PartArguments, Result, Value, Window, answer,
    arguments, history, json, plugin, tool,
};

#[arguments]
struct Versions {
    #[argument(flatten)]
    page: PageArguments,
    #[argument(default = 20, min = 1, max = 100)]
    limit: u32,
    offset: Option<u32>,
}

#[answer]
struct Version {
    version_id: String,
    author: String,
    created_at: String,
    reason: String,
    via: String,
    #[answer(flatten)]
    agent: Option<Value>,
}

/// List a page's versions, newest first.
#[tool(capabilities(history))]
fn list_versions(arguments: Versions) -> Result<Answer> {
    let window = Window { offset: arguments.offset.unwrap_or(0), limit: arguments.limit };
    let found = history::versions(&arguments.page.reference()?, window)?;
    let versions = found.versions.into_iter().map(|version| Version {
        version_id: version.id,
        author: version.author,
        created_at: version.created_at,
        reason: version.reason,
        via: version.via,
        agent: version.extra.parse().ok(),
    });
    List::new("versions", window.offset, found.total).answer(versions)
}

#[arguments]
struct Read {
    #[argument(flatten)]
    page: PageArguments,
    version_id: String,
    #[argument(flatten)]
    part: PartArguments,
}

/// Read a page as it was at a version.
#[tool(capabilities(history))]
fn get_version(arguments: Read) -> Result<Answer> {
    let page = history::open_version(&arguments.page.reference()?, &arguments.version_id)?;
    let part = Part::new(page.text()?, &arguments.part, page.fragment())?;
    part.answer(&PageFields::of(&page, !part.is_section())?)
}

#[arguments]
struct Diff {
    #[argument(flatten)]
    page: PageArguments,
    from_version_id: String,
    /// By default the current one.
    to_version_id: Option<String>,
    offset: Option<u32>,
}

/// Show what changed between two versions of a page, as a unified diff.
#[tool(capabilities(pages, history))]
fn diff_versions(arguments: Diff) -> Result<Answer> {
    let page = arguments.page.reference()?;
    let before = history::open_version(&page, &arguments.from_version_id)?;
    let after = match arguments.to_version_id.filter(|id| !id.is_empty()) {
        Some(id) => history::open_version(&page, &id)?,
        None => arguments.page.open()?,
    };
    let (old, new) = (json!(PageFields::of(&before, true)?), json!(PageFields::of(&after, true)?));
    let mut fields = json!(after.row());
    (fields["fromVersionId"], fields["toVersionId"]) =
        (before.version_id().into(), after.version_id().into());
    for name in [
        "title",
        "description",
        "locale",
        "path",
        "tags",
        "properties",
        "icon",
        "iconColor",
        "publishState",
    ] {
        if old[name] != new[name] {
            fields["changedFields"][name] = json!({"from": old[name], "to": new[name]});
        }
    }
    Part::from_offset(history::diff(&before, &after)?, arguments.offset.unwrap_or(0))
        .answer(&fields)
}

plugin!("history", [list_versions, get_version, diff_versions]);
