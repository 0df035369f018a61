use enumset::{EnumSet, enum_set};

use super::named;

named!(
    /// What a page rule allows or denies.
    Permission, "page permission" {
        ReadPages = "read:pages",
        ReadSource = "read:source",
        ReadHistory = "read:history",
        WritePages = "write:pages",
        WriteTags = "write:tags",
        ManagePages = "manage:pages",
        DeletePages = "delete:pages",
        ReviewPages = "review:pages",
        ReadAssets = "read:assets",
        WriteAssets = "write:assets",
        ReadComments = "read:comments",
        WriteComments = "write:comments",
        ReadGlossary = "read:glossary",
        ManageGlossary = "manage:glossary",
    }
);

named!(
    /// What a group holds for the whole site.
    SitePermission, "site permission" {
        UseMcp = "use:mcp",
        AccessAdmin = "access:admin",
        ManageUsers = "manage:users",
        ManageSite = "manage:site",
    }
);

pub(crate) type Permissions = EnumSet<Permission>;

impl Permission {
    pub(crate) const READING: Permissions = enum_set!(
        Self::ReadPages
            | Self::ReadSource
            | Self::ReadHistory
            | Self::ReadAssets
            | Self::ReadComments
            | Self::ReadGlossary
    );
    /// What changes a page, and so needs `read:source`.
    pub(crate) const CHANGING: Permissions = enum_set!(
        Self::WritePages
            | Self::WriteTags
            | Self::ManagePages
            | Self::DeletePages
            | Self::ReviewPages
    );
}
