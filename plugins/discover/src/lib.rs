//! Tools for finding pages.

mod lists;
mod search;
mod tree;

wikicell_sdk::plugin!(
    "discover",
    [
        search::search_pages,
        tree::browse_tree,
        lists::list_tags,
        lists::list_properties,
        lists::recent_changes
    ]
);
