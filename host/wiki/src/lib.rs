//! The wiki's rules: pages, history, people, tokens and access.
//!
//! Pages are reached only through a [`Door`], which is bound to one site and one actor. People,
//! tokens and settings are changed only through an [`Admin`], which no token can get.

mod access;
mod address;
mod admin;
mod buckets;
mod catalog;
mod door;
mod error;
mod ids;
mod indexer;
mod page;
pub mod path;
pub mod plugins;
mod read;
mod secrets;
mod settings;
mod site;
mod text;
pub mod time;
mod wiki;
mod write;

pub use access::{Matcher, Permission, Rule, Scope, Scopes, SitePermission};
pub use address::Addresses;
pub use admin::{Account, Admin, Group, GroupRule, NewToken, Token};
pub use buckets::Buckets;
pub use door::{Door, Entrance, Rejection};
pub use error::{Code, Error, Refusal, Result};
pub use read::{
    Child, Filter, Hit, Listing, Locator, Opened, Order, PageLink, PropertyUse, Reader, Seen,
    Window,
};
pub use secrets::Secrets;
pub use settings::Settings;
pub use text::{Format, Section, Text};
pub use wiki::{Config, DATABASE_FILE, INDEX_FOLDER, Wiki};
pub use wikicell_markdown::LinkKind;
pub use write::{
    Import, Incoming, IncomingAsset, IncomingPage, MAX_ASSET_BYTES, MAX_PAGE_BYTES, PageFile,
    Source,
};
