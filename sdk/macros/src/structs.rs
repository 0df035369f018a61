//! `#[arguments]` and `#[answer]`: serde and schemars, without the plugin depending on them.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Attribute, Data, DeriveInput, Expr, Field, ItemStruct, Result, Type, parse_quote};

pub fn arguments(mut item: DeriveInput) -> Result<TokenStream> {
    let (name, mut defaults) = (item.ident.clone(), Vec::new());
    if let Data::Struct(data) = &mut item.data {
        for (at, field) in data.fields.iter_mut().enumerate() {
            for attribute in take(field, "argument") {
                attribute.parse_nested_meta(|option| {
                    let key = option.path.require_ident()?;
                    if key == "flatten" {
                        field.attrs.push(parse_quote!(#[serde(flatten)]));
                        return Ok(());
                    }
                    let value: Expr = option.value()?.parse()?;
                    let added = match &*key.to_string() {
                        "min" => parse_quote!(#[schemars(extend("minimum" = #value))]),
                        "max" => parse_quote!(#[schemars(extend("maximum" = #value))]),
                        "default" => {
                            let (function, kind) = (format_ident!("default_{at}"), &field.ty);
                            defaults.push(quote!(fn #function() -> #kind { #value }));
                            let path = format!("{name}::{function}");
                            parse_quote!(#[serde(default = #path)])
                        }
                        _ => {
                            return Err(
                                option.error("expected `default`, `min`, `max` or `flatten`")
                            );
                        }
                    };
                    field.attrs.push(added);
                    Ok(())
                })?;
            }
        }
    }
    Ok(quote! {
        #[derive(::wikicell_sdk::__private::serde::Deserialize, ::wikicell_sdk::__private::schemars::JsonSchema)]
        #[serde(crate = "::wikicell_sdk::__private::serde", rename_all = "camelCase")]
        #[schemars(crate = "::wikicell_sdk::__private::schemars")]
        #item

        impl #name { #(#defaults)* }
    })
}

pub fn answer(mut item: ItemStruct) -> Result<TokenStream> {
    for field in &mut item.fields {
        if let Some(attribute) = take(field, "answer").pop() {
            attribute.parse_nested_meta(|option| match option.path.is_ident("flatten") {
                true => Ok(()),
                false => Err(option.error("expected `flatten`")),
            })?;
            field.attrs.push(parse_quote!(#[serde(flatten)]));
        } else if let Some(is_empty) = emptiness_test(&field.ty) {
            field.attrs.push(parse_quote!(#[serde(skip_serializing_if = #is_empty)]));
        }
    }
    Ok(quote! {
        #[derive(::wikicell_sdk::__private::serde::Serialize)]
        #[serde(crate = "::wikicell_sdk::__private::serde", rename_all = "camelCase")]
        #item
    })
}

fn emptiness_test(kind: &Type) -> Option<&'static str> {
    match kind {
        Type::Reference(reference) => emptiness_test(&reference.elem),
        Type::Slice(_) => Some("<[_]>::is_empty"),
        Type::Path(path) => match &*path.path.segments.last()?.ident.to_string() {
            "Option" => Some("Option::is_none"),
            "Vec" => Some("Vec::is_empty"),
            "String" | "str" => Some("str::is_empty"),
            _ => None,
        },
        _ => None,
    }
}

fn take(field: &mut Field, name: &str) -> Vec<Attribute> {
    field.attrs.extract_if(.., |attribute| attribute.path().is_ident(name)).collect()
}
