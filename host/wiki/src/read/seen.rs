//! A page as one actor may see it.

use std::sync::Arc;

use crate::access::{Actor, Permission, Permissions};
use crate::page::Page;
use crate::text::Format;
use crate::{Code, Result};

#[derive(Clone)]
pub struct Seen {
    pub(crate) page: Arc<Page>,
    pub(crate) permissions: Permissions,
    pub(super) is_locked: bool,
}

/// What `actor` may do with `page`; `None` when they may not know of it.
pub(super) fn permissions(actor: &Actor, page: &Page) -> Option<Permissions> {
    let permissions = actor.permissions(page.target());
    let needed = if page.is_draft { Permission::WritePages } else { Permission::ReadPages };
    permissions.contains(needed).then_some(permissions)
}

pub(super) fn is_locked(actor: &Actor, page: &Page, permissions: Permissions) -> bool {
    let is_unlocked = || !actor.unlocks.is_empty() && actor.unlocks.contains(&page.unlock());
    page.password_hash.is_some() && !permissions.contains(Permission::WritePages) && !is_unlocked()
}

impl Seen {
    pub(crate) fn new(actor: &Actor, page: Arc<Page>, permissions: Permissions) -> Self {
        Self { is_locked: is_locked(actor, &page, permissions), page, permissions }
    }

    pub fn id(&self) -> &str {
        &self.page.id
    }

    pub fn locale(&self) -> &str {
        &self.page.locale
    }

    pub fn path(&self) -> &str {
        &self.page.path
    }

    pub fn title(&self) -> &str {
        &self.page.title
    }

    pub fn description(&self) -> &str {
        &self.page.description
    }

    pub fn version_id(&self) -> &str {
        &self.page.version_id
    }

    pub fn created_at(&self) -> i64 {
        self.page.created_at
    }

    pub fn updated_at(&self) -> i64 {
        self.page.updated_at
    }

    pub fn is_draft(&self) -> bool {
        self.page.is_draft
    }

    pub fn is_binned(&self) -> bool {
        self.page.is_binned
    }

    /// Whether this is the version that made the page.
    pub fn is_first_version(&self) -> bool {
        self.page.ordinal == 1
    }

    pub fn is_protected(&self) -> bool {
        self.page.password_hash.is_some()
    }

    /// Whether a password keeps everything but the title and description from this actor.
    pub fn is_locked(&self) -> bool {
        self.is_locked
    }

    pub fn tags(&self) -> &[String] {
        self.unlocked().map_or(&[], |page| &page.tags)
    }

    /// A JSON object.
    pub fn properties(&self) -> &str {
        self.unlocked().map_or("{}", |page| &page.properties)
    }

    /// Its name and its colour, either of which may be empty.
    pub fn icon(&self) -> (&str, &str) {
        self.unlocked().map_or(("", ""), |page| (&page.icon, &page.icon_color))
    }

    /// The target, as written.
    pub fn redirect(&self) -> Option<&str> {
        self.unlocked()?.redirect.as_deref()
    }

    /// How its current version was made.
    pub fn edited_via(&self) -> Option<&str> {
        Some(&self.unlocked()?.via)
    }

    /// What its source is written in.
    pub fn markup(&self) -> crate::Markup {
        self.page.markup()
    }

    pub fn format(&self) -> Format {
        if self.permissions.contains(Permission::ReadSource) {
            Format::Source
        } else {
            Format::Rendered
        }
    }

    pub(crate) fn require_unlocked(&self) -> Result<()> {
        match self.is_locked() {
            true => Code::Locked
                .refuse("The page is protected by a password, which only a person can enter."),
            false => Ok(()),
        }
    }

    pub(crate) fn unlocked(&self) -> Option<&Page> {
        (!self.is_locked()).then_some(&self.page)
    }
}
