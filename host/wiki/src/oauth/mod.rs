//! The wiki as its own OAuth 2.1 authorization server, for public clients.
//!
//! A grant is a token row, so it has a token's owner, scopes, confinement and checks.

mod access_tokens;
mod clients;
mod consent;
mod grants;

pub use clients::{Client, ClientUse};
pub use consent::Request;
pub use grants::Issued;

use crate::Entrance;

impl Entrance {
    pub fn has_oauth(&self) -> bool {
        self.settings().mcp_enabled && self.settings().allow_personal_tokens
    }

    /// The one thing that a grant is good for.
    pub fn resource(&self) -> String {
        format!("{}/_mcp", self.origin)
    }
}
