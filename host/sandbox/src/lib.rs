//! Runs plugins as WebAssembly components: a fresh instance for each call, within budgets, and
//! with no way to the wiki but the capabilities that the running tool declared.

mod budget;
mod capabilities;
mod compiler;
mod ending;
mod engine;
mod fairness;
mod library;
mod log;
mod run;
mod sandbox;
mod state;
mod ticker;

pub use compiler::{Compiler, compile_in_this_process};
pub use sandbox::Sandbox;

#[derive(Debug, thiserror::Error)]
#[error("{0:#}")]
pub struct Error(wasmtime::Error);

/// What rustc links a plugin with. The stack is reset after every call, so it is kept small. The
/// first memory is large enough for a usual call, because growing it takes a system call.
pub const LINK_ARGUMENTS: [&str; 2] =
    ["-Clink-arg=-zstack-size=131072", "-Clink-arg=--initial-memory=1048576"];

mod bindings {
    wasmtime::component::bindgen!({
        path: "../../wit",
        // Only what may wait for the database or the index is asynchronous, which costs more.
        imports: {
            "wikicell:plugin/search.find": async | trappable,
            "wikicell:plugin/pages.links": async | trappable,
            "wikicell:plugin/pages.[method]page.text": async | trappable,
            "wikicell:plugin/pages.[method]page.backlinks": async | trappable,
            "wikicell:plugin/history": async | trappable,
            "wikicell:plugin/edit": async | trappable,
            "wikicell:plugin/destructive": async | trappable,
            "wikicell:plugin/assets": async | trappable,
            "wikicell:plugin/assets-write": async | trappable,
            "wikicell:plugin/state": async | trappable,
            "wikicell:plugin/suggest": async | trappable,
            "wikicell:plugin/comments": async | trappable,
            "wikicell:plugin/comments-write": async | trappable,
            "wikicell:plugin/glossary": async | trappable,
            "wikicell:plugin/releases": async | trappable,
            "wikicell:plugin/releases-write": async | trappable,
            "wikicell:plugin/publish": async | trappable,
            "wikicell:plugin/glossary-write.define-term": async | trappable,
            "wikicell:plugin/glossary-write.update-term": async | trappable,
            default: trappable,
        },
        exports: { default: async },
        with: {
            "wikicell:plugin/types.filter": wikicell_wiki::Filter,
            "wikicell:plugin/types.change": wikicell_wiki::Change,
            "wikicell:plugin/glossary-write.term-change": wikicell_wiki::review::TermChange,
            "wikicell:plugin/pages.page": wikicell_wiki::Opened,
            "wikicell:plugin/pages.text": crate::capabilities::OpenText,
        },
    });
}
