use wikicell_sdk::{
    Answer, Filter, List, PageRow, Result, Window, answer, arguments, search, tool,
};

#[arguments]
pub struct Search {
    query: Option<String>,
    /// Only under this path.
    path: Option<String>,
    tags: Option<Vec<String>>,
    tags_match: Option<TagsMatch>,
    properties: Option<Vec<Property>>,
    locales: Option<Vec<String>>,
    #[argument(default = 5, min = 1, max = 25)]
    limit: u32,
    offset: Option<u32>,
}

#[arguments]
enum TagsMatch {
    All,
    Any,
}

#[arguments]
struct Property {
    name: String,
    value: String,
}

#[answer]
struct Hit {
    #[answer(flatten)]
    page: PageRow,
    section: String,
    snippet: String,
}

/// Search the wiki with a question, keywords or an identifier; a "quoted phrase" is required.
/// Each result names its best section, to pass to get_page. Without query, lists what the filters
/// match, newest first.
#[tool(capabilities(search), guidance = "Search first: search_pages takes whole questions.")]
pub fn search_pages(arguments: Search) -> Result<Answer> {
    let filter = Filter::new();
    if let Some(path) = &arguments.path {
        filter.under(path);
    }
    match (&arguments.tags, arguments.tags_match) {
        (Some(tags), Some(TagsMatch::Any)) => filter.any_tags(tags),
        (Some(tags), Some(TagsMatch::All) | None) => filter.all_tags(tags),
        (None, _) => {}
    }
    for property in arguments.properties.iter().flatten() {
        filter.property(&property.name, &property.value);
    }
    if let Some(locales) = &arguments.locales {
        filter.locales(locales);
    }
    let window = Window { offset: arguments.offset.unwrap_or(0), limit: arguments.limit };
    let found = search::find(&arguments.query.unwrap_or_default(), &filter, window)?;
    let hits = found.hits.into_iter().map(|hit| Hit {
        page: hit.page,
        section: hit.section,
        snippet: hit.snippet,
    });
    List::new("results", window.offset, found.total).with_total("totalHits").answer(hits)
}
