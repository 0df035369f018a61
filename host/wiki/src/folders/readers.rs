//! Who can read a folder's pages, for the person who has just imported it.

use serde::Serialize;

use super::Source;
use crate::access::{Actor, GUESTS};
use crate::{Admin, Door, Result, Right};

#[derive(Debug, Serialize)]
pub struct Readers {
    pub group: String,
    /// `None` for the guests, who are anyone.
    pub members: Option<usize>,
    pub pages: usize,
}

impl Admin {
    /// Each group that may read some of them, by name.
    pub async fn readers_of(&self, source: &Source) -> Result<Vec<Readers>> {
        self.require(Right::Site)?;
        let (groups, door) = (self.groups().await?, self.door().await?);
        let readers = groups.into_iter().map(|group| {
            let door =
                Door { actor: Actor::of_group(&door.access, &group.name).into(), ..door.clone() };
            let view = door.view();
            let is_own = |page: &crate::Seen| {
                !page.is_locked()
                    && view
                        .catalog
                        .source_of(&page.page)
                        .is_some_and(|own| own.mount == source.mount)
            };
            let members = (group.name != GUESTS).then_some(group.members);
            Readers { group: group.name, members, pages: view.all().filter(is_own).count() }
        });
        Ok(readers.filter(|readers| readers.pages > 0).collect())
    }
}
