//! Who may do what.

mod actor;
mod names;
mod permissions;
mod rules;
mod scopes;
mod state;

pub(crate) use actor::Actor;
pub(crate) use names::{named, parse_name};
pub(crate) use permissions::Permissions;
pub use permissions::{Permission, SitePermission};
pub use rules::{Matcher, Rule};
pub(crate) use rules::{RuleSet, Target};
pub use scopes::{AREAS, Scope, Scopes};
pub(crate) use state::{AccessState, GUESTS};
