//! What one actor may do with every page, kept so that lists and searches need not ask the rules.

use std::sync::Arc;

use parking_lot::Mutex;
use wikicell_search::{Audience, Reach, Snapshot};

use super::seen;
use super::view::View;
use crate::access::Permissions;

/// By page number. `None` is a page that is missing, or that they may not know of.
type Rights = Arc<Vec<Option<Permissions>>>;

/// Each part has the catalog's position that it was worked out at.
#[derive(Default)]
pub(crate) struct Sight {
    rights: Mutex<(i64, Rights)>,
    audience: Mutex<Option<(i64, Arc<Audience>)>>,
}

impl View<'_> {
    /// After a write, only the pages that it changed are looked at again.
    pub fn rights(&self) -> Rights {
        let (actor, catalog) = (&self.door.actor, &*self.catalog);
        let (position, rights) = &mut *actor.sight.rights.lock();
        if *position != catalog.position || rights.len() != catalog.pages.len() {
            let rights = Arc::make_mut(rights);
            rights.resize(catalog.pages.len(), None);
            for (number, _) in catalog
                .changed_at
                .iter()
                .enumerate()
                .filter(|(_, changed_at)| *changed_at > position)
            {
                rights[number] =
                    catalog.pages[number].as_ref().and_then(|page| seen::permissions(actor, page));
            }
            *position = catalog.position;
        }
        rights.clone()
    }

    pub fn audience(&self, snapshot: &Snapshot) -> Arc<Audience> {
        let (actor, position) = (&self.door.actor, self.catalog.position);
        let mut kept = actor.sight.audience.lock();
        if let Some((_, audience)) =
            kept.as_ref().filter(|(at, audience)| *at == position && audience.is_of(snapshot))
        {
            return audience.clone();
        }
        let rights = self.rights();
        let reach = self.catalog.pages.iter().zip(&*rights).map(|(page, rights)| {
            match page.as_ref().zip(*rights) {
                Some((page, _)) if !page.is_searchable => Reach::Nothing,
                Some((page, rights)) if seen::is_locked(actor, page, rights) => Reach::Head,
                Some(_) => Reach::Whole,
                None => Reach::Nothing,
            }
        });
        kept.insert((position, snapshot.audience(reach.collect()).into())).1.clone()
    }
}
