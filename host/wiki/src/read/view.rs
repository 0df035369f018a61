//! The catalog, less what one actor may not see. Every lookup starts here.

use std::sync::Arc;

use parking_lot::RwLockReadGuard;

use super::{Seen, seen};
use crate::Door;
use crate::catalog::Catalog;
use crate::page::Page;

/// It holds a lock, so it cannot be kept across an `await`.
pub(crate) struct View<'d> {
    pub door: &'d Door,
    pub catalog: Held<'d>,
}

pub(crate) enum Held<'d> {
    Locked(RwLockReadGuard<'d, Catalog>),
    /// Under a lock that the caller holds.
    Lent(&'d Catalog),
}

impl std::ops::Deref for Held<'_> {
    type Target = Catalog;

    fn deref(&self) -> &Catalog {
        match self {
            Self::Locked(catalog) => catalog,
            Self::Lent(catalog) => catalog,
        }
    }
}

impl Door {
    pub(crate) fn view(&self) -> View<'_> {
        View { door: self, catalog: Held::Locked(self.site.catalog.read()) }
    }

    /// Looks at the wiki as it would be with `pages` in place of their present states. No one else does.
    pub(crate) fn supposing<T>(&self, pages: &[Arc<Page>], look: impl FnOnce(&View) -> T) -> T {
        let mut catalog = self.site.catalog.write();
        let present = Vec::from_iter(pages.iter().filter_map(|page| catalog.remove(page.number)));
        pages.iter().for_each(|page| catalog.insert(page.clone()));
        let view = View { door: self, catalog: Held::Lent(&catalog) };
        let seen = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| look(&view)));
        drop(view);
        pages.iter().for_each(|page| _ = catalog.remove(page.number));
        present.into_iter().for_each(|page| catalog.insert(page));
        seen.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl View<'_> {
    pub fn see(&self, page: &Arc<Page>) -> Option<Seen> {
        seen::permissions(&self.door.actor, page)
            .map(|permissions| Seen::new(&self.door.actor, page.clone(), permissions))
    }

    pub fn numbered(&self, number: u32) -> Option<Seen> {
        self.see(self.catalog.page(number)?)
    }

    pub fn all(&self) -> impl Iterator<Item = Seen> {
        self.catalog.pages.iter().flatten().filter_map(|page| self.see(page))
    }

    /// The visible pages among `numbers`: first those in `locale`, then in the site's order.
    pub fn by_locale(&self, numbers: Option<&Vec<u32>>, locale: &str) -> Vec<Seen> {
        let mut pages: Vec<Seen> =
            self.catalog.numbered(numbers).filter_map(|page| self.see(page)).collect();
        let locales = &self.door.settings().locales;
        let rank = |seen: &Seen| {
            (
                seen.locale() != locale,
                locales.iter().position(|known| known == seen.locale()).unwrap_or(usize::MAX),
            )
        };
        pages.sort_by(|one, other| (rank(one), one.locale()).cmp(&(rank(other), other.locale())));
        pages
    }
}
