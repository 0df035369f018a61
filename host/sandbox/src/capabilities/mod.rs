//! One thin adapter per WIT interface. Each function counts the call, checks that the running tool
//! declared the capability, and acts through the wiki's door.

mod assets;
mod change;
mod comments;
mod context;
mod destructive;
mod edit;
mod glossary;
mod history;
mod page;
mod pages;
mod releases;
mod search;
mod state;
mod suggest;
mod text;
mod types;

pub use text::OpenText;
use wikicell_wiki::Error;

use crate::bindings;

/// A refusal is a value for the guest. Any other error is the host's fault, and ends the call.
type Answer<T> = wasmtime::Result<Result<T, bindings::Error>>;

fn answer<T>(result: wikicell_wiki::Result<T>) -> Answer<T> {
    match result {
        Ok(value) => Ok(Ok(value)),
        Err(Error::Refused(refusal)) => {
            let (code, message, details) = refusal.into_parts();
            Ok(Err(bindings::Error { code: code.to_owned(), message, details }))
        }
        Err(error) => Err(error.into()),
    }
}

/// For a value that the guest gets a handle of, which can spend a budget.
fn answer_with<T, U>(
    result: wikicell_wiki::Result<T>,
    hand_over: impl FnOnce(T) -> wasmtime::Result<U>,
) -> Answer<U> {
    match answer(result)? {
        Ok(value) => hand_over(value).map(Ok),
        Err(refusal) => Ok(Err(refusal)),
    }
}
