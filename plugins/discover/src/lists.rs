use wikicell_sdk::pages::{self, Order};
use wikicell_sdk::{Answer, Filter, List, Result, Window, arguments, json, tool};

/// Enough to show what a property is for. Longer values are prose, which nobody filters by.
const SHOWN_VALUES: usize = 8;
const LONGEST_VALUE: usize = 80;

#[arguments]
pub struct Paging {
    #[argument(default = 100, min = 1, max = 500)]
    limit: u32,
    offset: Option<u32>,
}

impl Paging {
    fn window(&self) -> Window {
        Window { offset: self.offset.unwrap_or(0), limit: self.limit }
    }
}

/// List the tags in use, with their page counts.
#[tool(capabilities(pages))]
pub fn list_tags(paging: Paging) -> Result<Answer> {
    let found = pages::tags(&Filter::new(), paging.window())?;
    let tags = found.tags.iter().map(|tag| json!({"tag": tag.value, "count": tag.count}));
    List::new("tags", paging.window().offset, found.total).answer(tags)
}

/// List the page properties that search_pages can filter by, with their commonest values.
#[tool(capabilities(pages))]
pub fn list_properties(paging: Paging) -> Result<Answer> {
    let found = pages::properties(&Filter::new(), paging.window())?;
    let properties = found.properties.iter().map(|property| {
        let values = property.values.iter().map(|tally| &tally.value);
        let values: Vec<_> = values
            .filter(|value| value.chars().count() <= LONGEST_VALUE)
            .take(SHOWN_VALUES)
            .collect();
        json!({"name": property.name, "count": property.count, "values": values})
    });
    List::new("properties", paging.window().offset, found.total).answer(properties)
}

#[arguments]
pub struct Recent {
    /// Only under this path.
    path: Option<String>,
    locales: Option<Vec<String>>,
    /// ISO 8601 day or time.
    since: Option<String>,
    #[argument(default = 20, min = 1, max = 100)]
    limit: u32,
    offset: Option<u32>,
}

/// List pages by when they last changed, newest first.
#[tool(capabilities(pages))]
pub fn recent_changes(arguments: Recent) -> Result<Answer> {
    let filter = Filter::new();
    filter.searchable_only();
    filter.under(&arguments.path.unwrap_or_default());
    filter.locales(&arguments.locales.unwrap_or_default());
    if let Some(since) = arguments.since.filter(|since| !since.is_empty()) {
        filter.updated_since(&since)?;
    }
    let window = Window { offset: arguments.offset.unwrap_or(0), limit: arguments.limit };
    let found = pages::list_pages(&filter, Order::NewestFirst, window)?;
    List::new("results", window.offset, found.total).answer(found.pages)
}
