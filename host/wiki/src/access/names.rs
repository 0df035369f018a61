//! Enums that people and the database know by name.

use std::fmt::Display;

use enumset::{EnumSet, EnumSetType};

use crate::{Code, Result};

/// Declares such an enum. `$kind` is what a refusal calls one of its values.
macro_rules! named {
    ($(#[$meta:meta])* $name:ident, $kind:literal { $($variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Debug, enumset::EnumSetType, serde::Serialize, serde::Deserialize, strum::Display)]
        pub enum $name {
            $(#[serde(rename = $text)] #[strum(to_string = $text)] $variant,)*
        }

        impl $name {
            pub fn each() -> impl Iterator<Item = Self> {
                enumset::EnumSet::all().iter()
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                $crate::access::parse_name($kind, text)
            }
        }
    };
}
pub(crate) use named;

pub(crate) fn parse_name<T: EnumSetType + Display>(kind: &str, text: &str) -> Result<T> {
    let all = EnumSet::<T>::all();
    all.iter().find(|value| value.to_string() == text.trim()).map(Ok).unwrap_or_else(|| {
        let names: Vec<_> = all.iter().map(|value| value.to_string()).collect();
        Code::Invalid
            .refuse(format!("There is no {kind} {text:?}. The choices are: {}.", names.join(", ")))
    })
}
