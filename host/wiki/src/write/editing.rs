//! Creating and updating a page.

use std::collections::HashSet;

use wikicell_markdown::{Link, split_front_matter};

use super::guards::checked_reason;
use super::{Change, PageFile, Revision, Writer, hidden};
use crate::access::{Permission, Target};
use crate::page::Page;
use crate::read::{Resolved, link_of};
use crate::secrets::HIDDEN;
use crate::text::stored_file;
use crate::{Code, Door, Locator, Opened, Result, Scope, Seen, time};

const MOST_BROKEN_LINKS: usize = 1000;

pub struct Written {
    pub page: Seen,
    pub is_changed: bool,
    /// Those that reach nothing which the actor may read, the ones that this change added first.
    pub broken_links: Vec<String>,
}

impl Door {
    pub async fn create_page(
        &self,
        path: &str,
        locale: Option<&str>,
        change: &Change,
        reason: &str,
    ) -> Result<Written> {
        self.require(Scope::PagesWrite)?;
        let password_hash = self.hashed(&change.password).await?.flatten();
        let (revision, reason) = (self.new_page(path, locale, change)?, checked_reason(reason)?);
        let writer = Writer::begin(self).await?;
        self.require_free(&revision.locale, &revision.path)?;
        writer.finish(Revision { password_hash, ..revision }, HashSet::new(), &reason).await
    }

    /// The first version of a page that the actor may create, if its path is free.
    pub(crate) fn new_page(
        &self,
        path: &str,
        locale: Option<&str>,
        change: &Change,
    ) -> Result<Revision> {
        let (locale, path) = self.new_address(path, locale, self.settings().primary_locale())?;
        // Without its tags, so that an allow by tag never permits creating.
        let untagged = Target { locale: &locale, path: &path, tags: &[] };
        self.require_right(Permission::WritePages, untagged)?;
        let mut file = match change.apply("", None, self)? {
            Some(file) if file.fields.title.is_some() => file,
            _ => return Code::Invalid.refuse("A new page needs a title."),
        };
        self.require_tags(untagged, &file)?;
        if self.actor.is_agent() && self.settings().new_page_publish_state == "draft" {
            file = file.into_draft(&self.site.shared.secrets);
        }
        let title = file.title().unwrap_or_default().to_owned();
        Ok(Revision::new(locale, path, title, file, time::now()))
    }

    pub async fn update_page(
        &self,
        locator: &Locator<'_>,
        base: &str,
        change: &Change,
        reason: &str,
    ) -> Result<Written> {
        self.require(Scope::PagesWrite)?;
        let password_hash = self.hashed(&change.password).await?;
        let mut writer = Writer::begin(self).await?;
        let seen = writer.open_for_change(locator, Permission::WritePages, base, change)?;
        let (page, reason) = (seen.page.clone(), checked_reason(reason)?);
        let old = stored_file(&mut writer.tx, &page.version_id).await?;
        let old_links = writer.tx.links_from(&[page.number.into()]).await?;
        let old_links: Vec<Link> = old_links.into_iter().map(link_of).collect();
        let password_hash = password_hash.unwrap_or_else(|| page.password_hash.clone());
        let same_text =
            || (password_hash != page.password_hash).then(|| writer.parse(&old, page.markup()));
        let Some(file) = change.apply(&old, Some(&page), self)?.or_else(same_text) else {
            return Ok(Written {
                broken_links: self.broken_links(&old_links, &page),
                page: seen,
                is_changed: false,
            });
        };
        self.require_tags(page.target(), &file)?;
        writer.require_no_editor(&page).await?;
        let scrubbed = self.site.shared.secrets.scrub(split_front_matter(&old).1);
        let title = title_after(&page, &scrubbed, &file);
        let keeps_links = file.links == old_links;
        let revision = Revision { title, keeps_links, password_hash, ..Revision::of(page, file) };
        writer.finish(revision, old_links.into_iter().collect(), &reason).await
    }

    async fn hashed(&self, password: &Option<String>) -> Result<Option<Option<String>>> {
        Ok(match password.as_deref() {
            None => None,
            Some("") => Some(None),
            Some(password) => Some(Some(self.site.hash_password(password, 1).await?)),
        })
    }

    /// Tags decide who reads a page, so changing them takes rights both before and after.
    pub(crate) fn require_tags(&self, before: Target, file: &PageFile) -> Result<()> {
        if file.fields.tags != before.tags {
            self.require_right(Permission::WriteTags, before)?;
            self.require_right(
                Permission::WritePages,
                Target { tags: &file.fields.tags, ..before },
            )?;
        }
        Ok(())
    }

    pub(crate) fn broken_links(&self, links: &[Link], page: &Page) -> Vec<String> {
        let view = self.view();
        let broken = links
            .iter()
            .filter(|link| matches!(view.resolve_link(link, page).0, Resolved::Missing));
        broken.take(MOST_BROKEN_LINKS).map(|link| self.scrub(&link.target)).collect()
    }
}

impl Writer<'_> {
    /// The page, if `base` is its current version.
    pub(crate) fn open_for_change(
        &self,
        locator: &Locator,
        permission: Permission,
        base: &str,
        change: &Change,
    ) -> Result<Seen> {
        let Opened { page, fragment } = self.open(locator, permission)?;
        if base.trim() != page.version_id() {
            let message = "The page has changed since that version. Read it again, and make your change on what is there now.";
            return Err(Code::Stale
                .because(message)
                .with("currentVersionId", page.version_id())
                .into());
        }
        if !fragment.is_empty() && change.content.is_some() && change.section.is_none() {
            return Code::Invalid.refuse("The URL names a section. Pass section to replace only that, or the URL without its # part to replace the page.");
        }
        Ok(page)
    }

    pub(super) async fn finish(
        mut self,
        revision: Revision,
        old_links: HashSet<Link>,
        reason: &str,
    ) -> Result<Written> {
        let (door, links) = (self.door, self.checked_links(&revision, &old_links).await?);
        door.take_write()?;
        let page = self.put_one(revision, reason).await?;
        self.commit().await?;
        Ok(Written {
            broken_links: door.broken_links(&links, &page),
            page: door.after_writing(page),
            is_changed: true,
        })
    }

    /// The revision's links, the new ones first, unless one of those would give something away.
    pub(crate) async fn checked_links(
        &mut self,
        revision: &Revision,
        old_links: &HashSet<Link>,
    ) -> Result<Vec<Link>> {
        let mut links = revision.file.links.clone();
        links.sort_by_key(|link| old_links.contains(link));
        let added = &links[..links.partition_point(|link| !old_links.contains(link))];
        // A browser would send the secret to wherever the link leads.
        if self.door.actor.is_agent()
            && revision.file.has_secrets
            && added.iter().any(|link| link.target.contains(HIDDEN) && !is_user_info(&link.target))
        {
            return Err(hidden::refusal());
        }
        self.refuse_hidden_assets(added, &self.preview(revision)?).await.map(|()| links)
    }

    /// A link from a page that the actor can read would open the asset to them.
    async fn refuse_hidden_assets(&mut self, added: &[Link], page: &Page) -> Result<()> {
        let assets: Vec<(String, String, &str)> = {
            let view = self.door.view();
            let reached = added.iter().filter_map(|link| match view.resolve_link(link, page).0 {
                Resolved::Asset(path) => {
                    Some((view.catalog.assets[&path].name.clone(), path, &*link.target))
                }
                _ => None,
            });
            reached.collect()
        };
        for (name, path, written) in assets {
            if self.door.hidden_assets(Some(&name), &mut self.tx).await?.contains(&path) {
                return Code::Forbidden
                    .refuse(format!("You cannot link to {written:?}. Leave that link out."));
            }
        }
        Ok(())
    }
}

/// A password in a URL has kept its URL, or the write was refused before.
fn is_user_info(target: &str) -> bool {
    let authority = target.split_once("://").map_or("", |(_, rest)| rest);
    target.matches(HIDDEN).count() == 1
        && authority
            .split_once(HIDDEN)
            .is_some_and(|(user, host)| !user.contains(['/', '?', '#']) && host.starts_with('@'))
}

/// A title that is the first heading follows that heading's wording, and nothing else changes one.
pub(crate) fn title_after(page: &Page, old_content: &str, file: &PageFile) -> String {
    let Some(title) = file.title().filter(|title| *title != page.title) else {
        return page.title.clone();
    };
    let is_reworded = || {
        let old = page.markup().analyse(old_content).outline;
        let old_first = old.first().filter(|heading| heading.text == page.title);
        old_first.zip(file.outline.first()).is_some_and(|(old, new)| old.level == new.level)
            && old.iter().all(|heading| heading.text != title)
            && file.outline.iter().all(|heading| heading.text != page.title)
    };
    if file.fields.title.is_some() || is_reworded() { title.to_owned() } else { page.title.clone() }
}
