//! Write Wikicell plugins in Rust. A tool is a function with a doc comment:
//!
//! ```no_run
//! use wikicell_sdk::{Answer, PageArguments, Result, json, plugin, tool};
//!
//! /// Count the characters on a page.
//! #[tool(capabilities(pages))]
//! fn page_length(page: PageArguments) -> Result<Answer> {
//!     let text = page.open()?.text()?;
//!     Answer::json(&json!({ "characters": text.length() }))
//! }
//!
//! plugin!("length", [page_length]);
//! # fn main() {}
//! ```
//!
//! Every function here acts as the tool's caller, and works only if the tool declared the
//! capability that its module is named after. `?` turns a refusal into the tool's error.

#![warn(missing_docs)]

mod answer;
#[cfg(target_family = "wasm")]
#[allow(unsafe_code, reason = "an allocator")]
mod arena;
mod change;
mod error;
#[doc(hidden)]
mod operation;
mod page;
mod part;
#[doc(hidden)]
mod schema;

#[allow(missing_docs, unsafe_code, reason = "generated bindings")]
mod bindings {
    wit_bindgen::generate!({
        path: "wit",
        pub_export_macro: true,
        default_bindings_module: "wikicell_sdk::__private::bindings",
    });
}

pub use answer::{Answer, List, shrink};
pub use bindings::wikicell::plugin::types::{
    Change, Error, Filter, PageList, PagePath, PageRef, PageRow, Window,
};
pub use change::{ChangeArguments, FieldArguments};
pub use page::{PageArguments, PageFields};
pub use part::{Part, PartArguments};
pub use serde_json::value::RawValue as RawJson;
pub use serde_json::{Value, json};
pub use wikicell_sdk_macros::{answer, arguments, resource, tool};

/// What tools and host functions return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Who is calling, and on which site. It needs no capability.
pub mod context {
    pub use crate::bindings::wikicell::plugin::context::{
        Level, caller, log, now, result_budget, site_locales, site_origin, site_title, tools,
    };

    /// The plugin's configuration, as the type that [`plugin!`](crate::plugin) was given.
    pub fn config<Config: serde::de::DeserializeOwned>() -> crate::Result<Config> {
        Ok(serde_json::from_str(&crate::bindings::wikicell::plugin::context::config())?)
    }
}

/// The capability `search`.
pub mod search {
    pub use crate::bindings::wikicell::plugin::search::{Hit, HitList, find};
}

/// The capability `pages`.
pub mod pages {
    pub use crate::bindings::wikicell::plugin::pages::{
        Child, ChildList, Format, Link, LinkList, Order, Page, Property, PropertyList, Section,
        SectionList, TagList, Tally, Text, children, links, list_pages, open, properties, tags,
    };
}

/// The capability `history`.
pub mod history {
    pub use crate::bindings::wikicell::plugin::history::{
        Version, VersionList, diff, open_version, versions,
    };
}

/// The capability `edit`.
pub mod edit {
    pub use crate::bindings::wikicell::plugin::edit::{Written, create_page, update_page};
}

/// The capability `destructive`.
pub mod destructive {
    pub use crate::bindings::wikicell::plugin::destructive::{Moved, delete_page, move_page};
}

/// The capability `assets`.
pub mod assets {
    pub use crate::bindings::wikicell::plugin::assets::{
        Asset, Entry, EntryList, find_asset, list_assets, read_asset,
    };
}

/// The capability `assets-write`.
pub mod assets_write {
    pub use crate::bindings::wikicell::plugin::assets_write::upload;
}

/// The capability `suggest`.
pub mod suggest {
    pub use crate::bindings::wikicell::plugin::suggest::{Proposed, suggest_edit};
}

/// The capability `comments`.
pub mod comments {
    pub use crate::bindings::wikicell::plugin::comments::{
        Comment, CommentList, Quote, list_comments,
    };
}

/// The capability `comments-write`.
pub mod comments_write {
    pub use crate::bindings::wikicell::plugin::comments_write::post_comment;
}

/// The capability `glossary`.
pub mod glossary {
    pub use crate::bindings::wikicell::plugin::glossary::{
        Term, TermList, list_terms, lookup_term,
    };
}

/// The capability `glossary-write`.
pub mod glossary_write {
    pub use crate::bindings::wikicell::plugin::glossary_write::{
        TermChange, define_term, update_term,
    };
}

/// The capability `releases`.
pub mod releases {
    pub use crate::bindings::wikicell::plugin::releases::{
        Item, Release, ReleaseItems, ReleaseList, get_release, list_releases,
    };
}

/// The capability `releases-write`.
pub mod releases_write {
    pub use crate::bindings::wikicell::plugin::releases_write::{
        add_change, add_page, create_release,
    };
}

/// The capability `publish`.
pub mod publish {
    pub use crate::bindings::wikicell::plugin::publish::publish_release;
}

/// The capability `state`.
pub mod state {
    pub use crate::bindings::wikicell::plugin::state::{get, keys, remove, set};
}

/// Registers the plugin under a name, with its tools and resources. Its version and description
/// are the crate's.
///
/// `plugin!("name", [tool], config = Settings)` also names an [`arguments`] struct whose fields an
/// administrator can set, and which [`context::config`] gives.
#[macro_export]
macro_rules! plugin {
    ($name:literal, [$($operation:path),* $(,)?] $(, config = $config:ty)? $(,)?) => {
        const _: () = {
            use $crate::__private::{Operation, bindings};

            const OPERATIONS: &[Operation] = &[$(<$operation>::OPERATION),*];
            struct Plugin;

            impl bindings::Guest for Plugin {
                fn describe() -> String {
                    let config = None$(.or(Some($crate::__private::schema::<$config>())))?;
                    Operation::describe($name, env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"), OPERATIONS, config)
                }

                fn call(name: String, arguments: String) -> $crate::Result<Vec<bindings::Block>> {
                    Operation::call(OPERATIONS, &name, &arguments)
                }
            }

            bindings::export!(Plugin with_types_in bindings);
        };
    };
}

#[doc(hidden)]
pub mod __private {
    pub use {schemars, serde};

    pub use crate::operation::{Operation, parse};
    pub use crate::schema::{no_schema, schema};

    pub mod bindings {
        pub use crate::bindings::*;
    }
}
