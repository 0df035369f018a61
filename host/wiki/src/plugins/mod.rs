//! What plugins declare, which of it a caller is offered, and how they are called.
//!
//! Nothing here knows how a plugin runs: the sandbox implements [`Runner`].

mod calling;
mod capability;
mod checker;
mod lint;
mod manifest;
mod plugin;
mod state;

pub use calling::{Block, Call, Finished, Level, Outcome, Runner};
pub use capability::{Capabilities, Capability};
pub(crate) use checker::Checker;
pub(crate) use lint::check_prefix;
pub use lint::lint;
pub use manifest::{Manifest, Operation, ResourceTemplate, Tool};
pub use plugin::{Budget, Plugin, PluginSettings};

pub const MAX_COMPONENT_BYTES: usize = 32 << 20;
