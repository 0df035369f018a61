//! Runs plugins as WebAssembly components: a fresh instance for each call, within budgets, and
//! with no way to the wiki but the capabilities that the running tool declared.

mod budget;
mod capabilities;
mod engine;
mod log;
mod run;
mod sandbox;
mod state;
mod ticker;

pub use budget::Budget;
pub use sandbox::{LoadError, Sandbox, Source};

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        // Only what may wait for the database or the index is asynchronous, which costs more.
        imports: {
            "wikicell:plugin/search.find": async | trappable,
            "wikicell:plugin/pages.links": async | trappable,
            "wikicell:plugin/pages.[method]page.text": async | trappable,
            "wikicell:plugin/pages.[method]page.backlinks": async | trappable,
            default: trappable,
        },
        exports: { default: async },
        with: {
            "wikicell:plugin/types.filter": wikicell_wiki::Filter,
            "wikicell:plugin/pages.page": wikicell_wiki::Opened,
            "wikicell:plugin/pages.text": crate::capabilities::OpenText,
        },
    });
}
