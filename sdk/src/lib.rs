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

mod answer;
mod error;
mod operation;
mod page;
mod part;
mod schema;

#[allow(unsafe_code, reason = "generated bindings")]
mod bindings {
    wit_bindgen::generate!({
        path: "../wit",
        pub_export_macro: true,
        default_bindings_module: "wikicell_sdk::__private::bindings",
    });
}

pub use answer::{Answer, List, shrink};
pub use bindings::wikicell::plugin::types::{
    Error, Filter, PageList, PagePath, PageRef, PageRow, Window,
};
pub use page::PageArguments;
pub use part::{Part, PartArguments};
pub use serde_json::value::RawValue as RawJson;
pub use serde_json::{Value, json};
pub use wikicell_sdk_macros::{answer, arguments, resource, tool};

/// What tools and host functions return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Who is calling, and on which site. It needs no capability.
pub mod context {
    pub use crate::bindings::wikicell::plugin::context::{
        Level, caller, log, result_budget, site_locales, site_origin, site_title, tools,
    };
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

/// Registers the plugin under a name, with its tools and resources. Its version and description
/// are the crate's.
#[macro_export]
macro_rules! plugin {
    ($name:literal, [$($operation:path),* $(,)?]) => {
        const _: () = {
            use $crate::__private::{Operation, bindings};

            const OPERATIONS: &[Operation] = &[$(<$operation>::OPERATION),*];
            struct Plugin;

            impl bindings::Guest for Plugin {
                fn describe() -> String {
                    Operation::describe($name, env!("CARGO_PKG_VERSION"), env!("CARGO_PKG_DESCRIPTION"), OPERATIONS)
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
