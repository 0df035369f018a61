//! Migrations and every SQL query, each written once for SQLite and PostgreSQL.
//!
//! Queries hang on [`Db`], which is bound to one site; those that write need a [`Tx`].
//! Nothing here knows what is allowed.

mod assets;
mod audit;
mod backup;
mod changes;
mod comments;
mod connection;
mod error;
mod events;
mod glance;
mod glossary;
mod identities;
mod insert;
mod instance;
mod leases;
mod links;
mod migrations;
mod oauth;
mod pages;
mod people;
mod plugin_activity;
mod plugin_state;
mod plugins;
mod proposals;
mod remotes;
mod rules;
mod schema;
mod settings;
mod sites;
mod sources;
mod tickets;
mod tokens;
mod transaction;
mod turns;

pub use assets::AssetRow;
pub use audit::AuditRow;
pub use backup::{back_up, restore};
pub use changes::{ChangeRow, Span};
pub use comments::CommentRow;
pub use connection::{Location, Store};
pub use error::{Error, Result};
pub use events::{EventRow, WatchRow, WebhookRow};
pub use glossary::TermRow;
pub use identities::IdentityRow;
pub use leases::LeaseRow;
pub use links::LinkRow;
pub use oauth::{ClientRow, RefreshRow};
pub use pages::{CurrentPage, PageRow, TextRow, VersionRow};
pub use people::{AccountRow, GroupRow};
pub use plugin_activity::{CallsRow, LogRow};
pub use plugin_state::StateRow;
pub use plugins::{PluginReleaseRow, PluginSettingsRow};
pub use proposals::{ProposalRow, ReleaseRow};
pub use remotes::{OutboxRow, RemoteRow};
pub use rules::RuleRow;
pub use sites::{Counters, SiteRow, SurveyRow};
pub use sources::{SourceFileRow, SourceRow};
pub use tickets::TicketRow;
pub use tokens::TokenRow;
pub use transaction::{Db, Tx};
