//! What a person's editor needs: the real text, and a lease that keeps agents off the page.

use wikicell_markdown::split_front_matter;
use wikicell_store::LeaseRow;

use super::Writer;
use crate::page::Page;
use crate::text::stored_file;
use crate::{Code, Door, Permission, Reader, Result, Seen, time};

pub const LEASE_SECONDS: i64 = 60;

impl Door {
    /// A version's Markdown, not scrubbed, for a person who may read its source.
    pub async fn source(&self, page: &Seen) -> Result<String> {
        Reader { door: self }.require_person()?;
        if !self.may(Permission::ReadSource, page) {
            return Code::Forbidden.refuse("You may not read this page's source.");
        }
        let file = stored_file(&mut self.site.db().await?, page.version_id()).await?;
        Ok(split_front_matter(&file).1.to_owned())
    }

    /// Takes or renews the actor's lease, or ends it. Gives the other people who have one.
    pub async fn lease(&self, page: &Seen, is_editing: bool) -> Result<Vec<String>> {
        Reader { door: self }.require_person()?;
        self.require(crate::Scope::PagesWrite)?;
        self.require_right(Permission::WritePages, page.page.target())?;
        let (now, page_number, mut tx) =
            (time::now(), page.page.number.into(), self.site.write().await?);
        let expires_at = if is_editing { now + LEASE_SECONDS * 1000 } else { now };
        tx.put_lease(LeaseRow { page_number, author: self.actor.name.clone(), expires_at }).await?;
        let others = tx
            .leases(page_number, now)
            .await?
            .into_iter()
            .map(|lease| lease.author)
            .filter(|name| *name != self.actor.name)
            .collect();
        Ok(tx.commit().await.map(|()| others)?)
    }
}

impl Writer<'_> {
    pub(crate) async fn require_no_editor(&mut self, page: &Page) -> Result<()> {
        if self.door.actor.is_agent()
            && !self.tx.leases(page.number.into(), time::now()).await?.is_empty()
        {
            let message = "A person has this page open in the editor. Nothing was written. Try again in a few minutes, after reading it again.";
            return Err(Code::Busy.because(message).with("retryAfter", LEASE_SECONDS).into());
        }
        Ok(())
    }
}
