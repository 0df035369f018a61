//! One thin adapter per WIT interface. Each function counts the call, checks that the running tool
//! declared the capability, and acts through the wiki's door.

mod context;
mod page;
mod pages;
mod search;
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
