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
mod folders;
pub mod icons;
mod ids;
mod indexer;
mod journal;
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
pub use admin::{
    Account, Admin, AuditEntry, Group, GroupRule, LogLine, NewToken, Review, Token, ToolReview,
};
pub use buckets::Buckets;
pub use door::{Door, Entrance, Rejection};
pub use error::{Code, Error, Refusal, Result, quoted};
pub use folders::{
    Arrival, Conflict, Export, Import, Incoming, IncomingPage, KnownFile, Outgoing, Placement,
    Resolution, Source, Standing, hash_file,
};
pub use read::{
    Asset, AssetEntry, Child, Filter, Hit, Listing, Locator, Opened, Order, PageLink, PropertyUse,
    Reader, Seen, Version, Window,
};
pub use secrets::Secrets;
pub use settings::Settings;
pub use text::{Format, Section, Text};
pub use wiki::{Config, DATABASE_FILE, INDEX_FOLDER, Wiki};
pub use wikicell_markdown::LinkKind;
pub use write::{Binned, Change, MAX_ASSET_BYTES, MAX_PAGE_BYTES, Moved, PageFile, Written};
