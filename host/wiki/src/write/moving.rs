//! Moving a page, with the links to it and its own.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use wikicell_markdown::{Link, retarget};

use super::guards::checked_reason;
use super::relink::{Destination, relink};
use super::{Cause, MAX_PAGE_BYTES, Revision, Writer};
use crate::access::{Permission, Target};
use crate::page::Page;
use crate::read::link_of;
use crate::{Code, Door, Locator, Reader, Result, Scope, Seen, path};

pub struct Moved {
    pub page: Seen,
    /// How many other pages had their links rewritten.
    pub updated: usize,
    /// The readable pages that still have a link which the move broke.
    pub unfixed: Vec<Seen>,
}

/// A page's links that the move breaks, each with what mends it, if anything does.
struct Repairs {
    page: Seen,
    links: HashMap<Link, Option<Link>>,
}

impl Door {
    pub async fn move_page(
        &self,
        locator: &Locator<'_>,
        path: &str,
        locale: Option<&str>,
        updates_links: bool,
        reason: &str,
    ) -> Result<Moved> {
        self.require(Scope::PagesWrite)?;
        let mut writer = Writer::begin(self).await?;
        let seen = writer.open(locator, Permission::ManagePages)?.page;
        let (locale, path) = self.new_address(path, locale, seen.locale())?;
        if (&*locale, &*path) == (seen.locale(), seen.path()) {
            return Code::Invalid.refuse("The page is at that path already.");
        }
        // Without its tags too: a right by tag is no right to take a path.
        for tags in [&seen.page.real_tags[..], &[]] {
            self.require_right(
                Permission::ManagePages,
                Target { locale: &locale, path: &path, tags },
            )?;
        }
        self.require_free(&locale, &path)?;
        let reason = checked_reason(reason)?;

        let mut moved = writer.revise(seen.page.clone()).await?;
        moved.relocate(locale, path);
        let after = Arc::new(writer.preview(&moved)?);
        let (mut others, mut unfixed) = (Vec::new(), self.redirects_to(&seen));
        for Repairs { page, links } in writer.repairs(&seen, &after).await? {
            let is_fixed = if page.id() == seen.id() {
                updates_links && writer.repair(&mut moved, &links)
            } else if updates_links
                && page.redirect().is_none()
                && self.actor.may_change(Permission::WritePages, page.page.target())
            {
                let mut revision = writer.revise(page.page.clone()).await?;
                let (before, is_fixed) =
                    (revision.file.links.clone(), writer.repair(&mut revision, &links));
                others.extend((revision.file.links != before).then_some(revision));
                is_fixed
            } else {
                false
            };
            if !is_fixed && unfixed.iter().all(|other| other.id() != page.id()) {
                unfixed.push(if page.id() == seen.id() {
                    self.after_writing(after.clone())
                } else {
                    page
                });
            }
        }
        self.take_write()?;
        let (page, updated) = (writer.put_one(moved, &reason).await?, others.len());
        // Not the mover's reason, which may say more than these pages' readers should know.
        writer
            .put(
                others,
                Cause { via: self.actor.via, reason: "Updated links to a page that moved" },
            )
            .await?;
        writer.commit().await?;
        Ok(Moved { page: self.after_writing(page), updated, unfixed })
    }

    fn redirects_to(&self, page: &Seen) -> Vec<Seen> {
        let redirects: Vec<Seen> = {
            let view = self.view();
            view.catalog
                .pages
                .iter()
                .flatten()
                .filter(|page| page.redirect.is_some())
                .filter_map(|page| view.see(page))
                .collect()
        };
        let leads_there = |redirect: &Seen| {
            Reader { door: self }
                .redirect_target(redirect)
                .is_some_and(|target| target.page.id() == page.id())
        };
        redirects.into_iter().filter(leads_there).collect()
    }
}

impl Revision {
    /// A folder's own page stays one, so that a site generator still takes it for that.
    pub fn relocate(&mut self, locale: String, path: String) {
        let name = path::split(&self.place).1;
        self.place = match path::page_stem(name) {
            Some(stem) if path::INDEX_NAMES.contains(&stem) => path::join(&path, name),
            Some(stem) => format!("{path}{}", &name[stem.len()..]),
            None => String::new(),
        };
        // A title that was only the file's name follows that, as it would in an import.
        if self.file.title().is_none()
            && path::fold(&self.title) == path::split(&self.path).1
            && path::split(&self.path).1 != path::split(&path).1
        {
            self.title = path::split(&path).1.to_owned();
        }
        (self.locale, self.path) = (locale, path);
    }
}

impl Writer<'_> {
    /// By address. Only pages that the actor can read are looked at.
    async fn repairs(&mut self, moved: &Seen, after: &Arc<Page>) -> Result<Vec<Repairs>> {
        let door = self.door;
        let mut rows = Reader { door }.links_naming(moved, &mut self.tx).await?;
        rows.extend(self.tx.links_from(&[moved.page.number.into()]).await?);
        let view = door.view();
        let leading = rows.into_iter().filter_map(|row| {
            let from = view.numbered(row.page_number as u32).filter(|from| !from.is_locked())?;
            let link = link_of(row);
            let (target, written) = view.resolve_link(&link, &from.page);
            let (target, is_label) = (Destination::of(target)?, written != link.target);
            (from.id() == moved.id() || target.is(&moved.page))
                .then_some((from, link, is_label, target))
        });
        let leading: Vec<_> = leading.collect();
        drop(view);
        Ok(door.supposing(std::slice::from_ref(after), |view| {
            let mut repairs = BTreeMap::new();
            for (from, link, is_label, target) in leading {
                let now = if from.id() == moved.id() { after } else { &from.page };
                if !target.is_reached(view, &link, now) {
                    let mended = relink(view, &link, is_label, &target, (&from.page, now));
                    repairs
                        .entry(from.page.address())
                        .or_insert_with(|| Repairs { page: from, links: HashMap::new() })
                        .links
                        .insert(link, mended);
                }
            }
            repairs.into_values().collect()
        }))
    }

    /// Says whether every link was mended.
    fn repair(&self, revision: &mut Revision, links: &HashMap<Link, Option<Link>>) -> bool {
        let changes: HashMap<Link, Link> =
            links.iter().filter_map(|(old, new)| Some((old.clone(), new.clone()?))).collect();
        let text = retarget(&revision.file.text(), &changes);
        let file = self.parse(&text, revision.file.markup);
        let fields = (&file.fields, &revision.file.fields);
        if text.len() > MAX_PAGE_BYTES
            || (&fields.0.tags, fields.0.draft) != (&fields.1.tags, fields.1.draft)
        {
            return false;
        }
        revision.file = file;
        let is_mended =
            |link: &Link| !links.contains_key(link) || changes.values().any(|new| new == link);
        revision.file.links.iter().all(is_mended)
    }
}
