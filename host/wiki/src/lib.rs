//! The wiki's rules: pages, history, people, tokens and access.
//!
//! Pages are reached only through a [`Door`], which is bound to one site and one actor. People,
//! tokens and settings are changed only through an [`Admin`], which no token can get.

mod access;
mod address;
mod admin;
mod backup;
mod buckets;
mod catalog;
mod door;
mod entrance;
mod error;
mod feed;
mod folders;
pub mod icons;
mod ids;
mod index_mark;
mod indexer;
mod journal;
pub mod oauth;
mod page;
mod passwords;
pub mod path;
pub mod plugins;
mod read;
pub mod remote;
pub mod review;
mod secrets;
mod sessions;
mod settings;
mod site;
pub mod sso;
mod text;
mod tickets;
pub mod time;
mod upkeep;
mod wiki;
mod write;

pub use access::{AREAS, Matcher, Permission, Rule, Scope, Scopes, SitePermission};
pub use address::Addresses;
pub use admin::{
    Account, Admin, AuditEntry, Group, GroupRule, LogLine, NewToken, Review, Right, SiteEntry,
    Token, ToolReview, ToolUse, Verdict,
};
pub use backup::{back_up, restore};
pub use buckets::Buckets;
pub use door::Door;
pub use entrance::{Entrance, Rejection};
pub use error::{Code, Error, Refusal, Result, quoted};
pub use folders::{
    Arrival, Commit, Conflict, ConflictSides, Export, Import, Incoming, IncomingPage, KnownFile,
    Outgoing, Placement, Readers, Resolution, Source, Standing, hash_file,
};
pub use read::{
    Asset, AssetEntry, Child, Filter, Hit, Html, Listing, Locator, Opened, Order, PageLink,
    Painter, Painters, PropertyUse, Reader, Seen, Version, Window,
};
pub use secrets::Secrets;
pub use sessions::SESSION_SECONDS;
pub use settings::Settings;
pub use text::{Format, Section, Text};
pub use upkeep::{SiteStatus, Survey};
pub use wiki::{CLONES_FOLDER, Config, DATABASE_FILE, INDEX_FOLDER, Wiki};
pub use wikicell_markdown::{
    Clash, DiffLine, Heading, LinkKind, Markup, convert_html_page, escape, is_html_page, merge,
    split_front_matter, unify_endings, with_endings_of, word_diff,
};
pub use write::{
    Binned, Change, LEASE_SECONDS, MAX_ASSET_BYTES, MAX_PAGE_BYTES, Moved, PageFile, Written,
};

/// Runs CPU work off the runtime's threads.
async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|error| std::panic::resume_unwind(error.into_panic()))
}
