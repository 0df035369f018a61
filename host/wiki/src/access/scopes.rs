//! What a token may be used for. Scopes only ever narrow its owner's rights.

use enumset::EnumSet;

use super::named;
use crate::{Code, Result};

named!(Scope, "scope" {
    McpRead = "mcp:read",
    McpWrite = "mcp:write",
    McpPublish = "mcp:publish",
    PagesRead = "pages:read",
    PagesWrite = "pages:write",
    AssetsRead = "assets:read",
    AssetsWrite = "assets:write",
    CommentsRead = "comments:read",
    CommentsWrite = "comments:write",
    GlossaryRead = "glossary:read",
    GlossaryWrite = "glossary:write",
    ApprovalsRead = "approvals:read",
    ApprovalsWrite = "approvals:write",
    ReleasesRead = "releases:read",
    ReleasesWrite = "releases:write",
});

pub type Scopes = EnumSet<Scope>;

/// Each area's read scope and write scope.
pub const AREAS: [(Scope, Scope); 7] = [
    (Scope::McpRead, Scope::McpWrite),
    (Scope::PagesRead, Scope::PagesWrite),
    (Scope::AssetsRead, Scope::AssetsWrite),
    (Scope::CommentsRead, Scope::CommentsWrite),
    (Scope::GlossaryRead, Scope::GlossaryWrite),
    (Scope::ApprovalsRead, Scope::ApprovalsWrite),
    (Scope::ReleasesRead, Scope::ReleasesWrite),
];

impl Scope {
    pub const DEFAULT: [Self; 3] = [Self::McpRead, Self::PagesRead, Self::GlossaryRead];

    pub(crate) fn reading() -> Scopes {
        AREAS.iter().map(|(read, _)| *read).collect()
    }

    /// What holding `scopes` comes to: write includes read, and the `mcp` scope is a ceiling.
    pub(crate) fn effective(scopes: Scopes, is_administrator: bool) -> Scopes {
        let included =
            AREAS.iter().filter(|(_, write)| scopes.contains(*write)).map(|(read, _)| *read);
        let held = scopes | included.collect::<Scopes>();
        match (held.contains(Self::McpWrite), is_administrator) {
            (true, true) => held,
            (true, false) => held - Self::McpPublish,
            (false, _) => held & Self::reading(),
        }
    }

    pub(crate) fn check(scopes: Scopes, is_administrator: bool) -> Result<()> {
        if scopes.is_disjoint(Self::McpRead | Self::McpWrite) {
            return Code::Invalid
                .refuse("Every token needs mcp:read or, to change anything, mcp:write.");
        }
        if scopes.contains(Self::McpPublish)
            && !(is_administrator && scopes.contains(Self::McpWrite))
        {
            return Code::Invalid
                .refuse("mcp:publish goes with mcp:write, and only on an administrator's token.");
        }
        Ok(())
    }
}
