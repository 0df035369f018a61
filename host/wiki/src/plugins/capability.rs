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

    /// What it lets a tool do, as the caller.
    pub fn in_plain_words(self) -> &'static str {
        match self {
            Self::Search => "search pages",
            Self::Pages => "read and list pages",
            Self::History => "read pages' old versions",
            Self::Edit => "create and change pages",
            Self::Destructive => "move and delete pages",
            Self::Assets => "read files",
            Self::AssetsWrite => "upload files",
            Self::Glossary => "read the glossary",
            Self::GlossaryWrite => "change the glossary",
            Self::Comments => "read comments",
            Self::CommentsWrite => "post comments",
            Self::Releases => "read releases",
            Self::ReleasesWrite => "make releases and add to them",
            Self::Suggest => "suggest edits for review",
            Self::Publish => "publish releases",
            Self::State => "keep private notes between calls",
        }
    }
}
