//! Tools for reading a page and its links.

mod links;
mod read;
mod resource;

wikicell_sdk::plugin!(
    "pages",
    [read::get_page, links::get_page_links, links::get_backlinks, resource::page]
);
