//! The attributes of `wikicell-sdk`. Use them through that crate.

mod operation;
mod structs;

use proc_macro::TokenStream;
use syn::parse_macro_input;

/// Makes a function a tool. Its name is the tool's, and its doc comment the description.
///
/// It takes one [`macro@arguments`] struct, or nothing, and returns `Result<Answer>`.
///
/// - `capabilities(search, pages)`: what the host lets it call; `_` stands for a name's `-`.
/// - `title = "..."`: by default, made from the name.
/// - `guidance = "..."`: a line for the instructions of callers who have the tool.
/// - `feature = "browse"`: offered only while the setting `features.browse` is on.
#[proc_macro_attribute]
pub fn tool(options: TokenStream, function: TokenStream) -> TokenStream {
    finish(operation::expand(options.into(), &parse_macro_input!(function), false))
}

/// Makes a function serve a resource template. It is like [`macro@tool`], and also takes
/// `uri = "scheme://{variable}"` and `mime_type = "..."`. Its arguments are the variables.
#[proc_macro_attribute]
pub fn resource(options: TokenStream, function: TokenStream) -> TokenStream {
    finish(operation::expand(options.into(), &parse_macro_input!(function), true))
}

/// Makes a struct or a plain enum an argument type. Names are camelCase, an `Option` is optional,
/// and doc comments become descriptions.
///
/// A field takes `#[argument(default = 5, min = 1, max = 25)]`, or `#[argument(flatten)]` to
/// stand for its own fields.
#[proc_macro_attribute]
pub fn arguments(_: TokenStream, item: TokenStream) -> TokenStream {
    finish(structs::arguments(parse_macro_input!(item)))
}

/// Makes a struct part of a JSON answer. Names are camelCase, and an empty `Option`, `Vec` or
/// string is left out. `#[answer(flatten)]` makes a field stand for its own fields.
#[proc_macro_attribute]
pub fn answer(_: TokenStream, item: TokenStream) -> TokenStream {
    finish(structs::answer(parse_macro_input!(item)))
}

fn finish(expanded: syn::Result<proc_macro2::TokenStream>) -> TokenStream {
    expanded.unwrap_or_else(syn::Error::into_compile_error).into()
}
