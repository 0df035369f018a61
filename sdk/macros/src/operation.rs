//! `#[tool]` and `#[resource]`.

use proc_macro2::TokenStream;
use quote::quote;
use syn::parse::Parser;
use syn::{Error, Expr, FnArg, ItemFn, Lit, LitStr, Result};

#[derive(Default)]
struct Options {
    capabilities: Vec<String>,
    title: Option<String>,
    guidance: String,
    feature: String,
    uri: String,
    mime_type: String,
}

pub fn expand(options: TokenStream, function: &ItemFn, is_resource: bool) -> Result<TokenStream> {
    let Options { capabilities, title, guidance, feature, uri, mime_type } =
        parse(options, is_resource)?;
    let (identifier, visibility) = (&function.sig.ident, &function.vis);
    let (name, description) = (identifier.to_string(), doc_comment(function));
    if description.is_empty() {
        return Err(Error::new_spanned(
            identifier,
            "write a doc comment: it is what a model knows of this",
        ));
    }
    if is_resource && (uri.is_empty() || mime_type.is_empty()) {
        return Err(Error::new_spanned(identifier, "a resource needs `uri` and `mime_type`"));
    }
    let title = title.unwrap_or_else(|| {
        let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
        letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
    });
    let private = quote!(::wikicell_sdk::__private);
    let (schema, run) = match Vec::from_iter(&function.sig.inputs)[..] {
        [] => (quote!(#private::no_schema), quote!(|_| #identifier())),
        [FnArg::Typed(argument)] => {
            let arguments = &argument.ty;
            (
                quote!(#private::schema::<#arguments>),
                quote!(|json| #identifier(#private::parse(json)?)),
            )
        }
        _ => {
            return Err(Error::new_spanned(
                &function.sig.inputs,
                "take one `#[arguments]` struct, or nothing",
            ));
        }
    };
    // A type of the function's name, so that one `use` brings both.
    Ok(quote! {
        #function

        #[doc(hidden)]
        #[allow(non_camel_case_types, reason = "it shares the function's name")]
        #visibility enum #identifier {}

        impl #identifier {
            #[doc(hidden)]
            pub const OPERATION: #private::Operation = #private::Operation {
                name: #name,
                title: #title,
                description: #description,
                capabilities: &[#(#capabilities),*],
                guidance: #guidance,
                feature: #feature,
                uri_template: #uri,
                mime_type: #mime_type,
                schema: #schema,
                run: #run,
            };
        }
    })
}

fn parse(tokens: TokenStream, is_resource: bool) -> Result<Options> {
    let mut options = Options::default();
    let parser = syn::meta::parser(|option| {
        let slot = match &*option.path.require_ident()?.to_string() {
            "capabilities" => {
                return option.parse_nested_meta(|capability| {
                    options
                        .capabilities
                        .push(capability.path.require_ident()?.to_string().replace('_', "-"));
                    Ok(())
                });
            }
            "title" => options.title.insert(String::new()),
            "feature" => &mut options.feature,
            "guidance" if !is_resource => &mut options.guidance,
            "uri" if is_resource => &mut options.uri,
            "mime_type" if is_resource => &mut options.mime_type,
            _ => return Err(option.error("unknown option")),
        };
        *slot = option.value()?.parse::<LitStr>()?.value();
        Ok(())
    });
    parser.parse2(tokens)?;
    Ok(options)
}

/// On one line: the breaks are only where the source was wrapped.
fn doc_comment(function: &ItemFn) -> String {
    let comments = function.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let lines =
        comments.filter_map(|comment| match &comment.meta.require_name_value().ok()?.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(line), .. }) => Some(line.value()),
            _ => None,
        });
    lines.collect::<Vec<_>>().join(" ").split_whitespace().collect::<Vec<_>>().join(" ")
}
