use crate::Scope;
use crate::access::named;

named!(
    /// What a tool declares, and so what the host lets it call.
    Capability, "capability" {
        Search = "search",
        Pages = "pages",
        History = "history",
        Edit = "edit",
        Destructive = "destructive",
        Assets = "assets",
        AssetsWrite = "assets-write",
        Glossary = "glossary",
        GlossaryWrite = "glossary-write",
        Comments = "comments",
        CommentsWrite = "comments-write",
        Releases = "releases",
        ReleasesWrite = "releases-write",
        Suggest = "suggest",
        Publish = "publish",
        State = "state",
    }
);

pub type Capabilities = enumset::EnumSet<Capability>;

impl Capability {
    pub fn scope(self) -> Option<Scope> {
        Some(match self {
            Self::Search | Self::Pages | Self::History => Scope::PagesRead,
            Self::Edit | Self::Destructive => Scope::PagesWrite,
            Self::Assets => Scope::AssetsRead,
            Self::AssetsWrite => Scope::AssetsWrite,
            Self::Glossary => Scope::GlossaryRead,
            Self::GlossaryWrite => Scope::GlossaryWrite,
            Self::Comments => Scope::CommentsRead,
            Self::CommentsWrite => Scope::CommentsWrite,
            Self::Releases => Scope::ReleasesRead,
            Self::ReleasesWrite => Scope::ReleasesWrite,
            Self::Suggest => Scope::ApprovalsWrite,
            Self::Publish => Scope::McpPublish,
            Self::State => return None,
        })
    }

    /// Whether it can change the wiki.
    pub fn writes(self) -> bool {
        self.scope().is_some_and(|scope| !Scope::reading().contains(scope))
    }

    /// Whether it can change what readers see in a way that an edit does not undo.
    pub fn destroys(self) -> bool {
        matches!(self, Self::Destructive | Self::Publish)
    }

    pub(super) fn feature(self) -> Option<&'static str> {
        match self {
            Self::Glossary | Self::GlossaryWrite => Some("glossary"),
            Self::Comments | Self::CommentsWrite => Some("comments"),
            _ => None,
        }
    }
}
