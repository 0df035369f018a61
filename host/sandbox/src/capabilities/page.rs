//! The resource `page`.

use wasmtime::Result;
use wasmtime::component::Resource;
use wikicell_wiki::plugins::Capability;
use wikicell_wiki::{Opened, time};

use super::types::{page_list, row};
use super::{Answer, OpenText, answer, answer_with};
use crate::bindings::wikicell::plugin::pages::{HostPage, PageList, PageRow, Window};
use crate::state::State;

type Page = Resource<Opened>;

fn unless_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

impl HostPage for State {
    fn row(&mut self, page: Page) -> Result<PageRow> {
        let page = self.handle(&page)?.page.clone();
        Ok(row(&self.current_caller()?.door, &page))
    }

    fn version_id(&mut self, page: Page) -> Result<String> {
        Ok(self.handle(&page)?.page.version_id().to_owned())
    }

    fn created_at(&mut self, page: Page) -> Result<String> {
        Ok(time::format(self.handle(&page)?.page.created_at()))
    }

    fn is_draft(&mut self, page: Page) -> Result<bool> {
        Ok(self.handle(&page)?.page.is_draft())
    }

    fn is_locked(&mut self, page: Page) -> Result<bool> {
        Ok(self.handle(&page)?.page.is_locked())
    }

    fn icon(&mut self, page: Page) -> Result<Option<String>> {
        Ok(unless_empty(self.handle(&page)?.page.icon().0))
    }

    fn icon_color(&mut self, page: Page) -> Result<Option<String>> {
        Ok(unless_empty(self.handle(&page)?.page.icon().1))
    }

    fn properties(&mut self, page: Page) -> Result<String> {
        Ok(self.handle(&page)?.page.properties().to_owned())
    }

    fn last_edited_by(&mut self, page: Page) -> Result<Option<String>> {
        let page = self.handle(&page)?.page.clone();
        Ok(self.current_caller()?.door.last_editor(&page).map(str::to_owned))
    }

    fn edited_via(&mut self, page: Page) -> Result<Option<String>> {
        Ok(self.handle(&page)?.page.edited_via().map(str::to_owned))
    }

    fn fragment(&mut self, page: Page) -> Result<Option<String>> {
        Ok(unless_empty(&self.handle(&page)?.fragment))
    }

    fn follow_redirect(&mut self, page: Page) -> Answer<Option<Page>> {
        match self.read_with(&page, |reader, _, opened| reader.redirect_target(&opened.page))? {
            Ok(target) => target.map(|target| self.new_handle(target)).transpose().map(Ok),
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    fn translations(&mut self, page: Page, window: Window) -> Answer<PageList> {
        self.read_with(&page, |reader, door, opened| {
            page_list(door, reader.translations(&opened.page, window.into()))
        })
    }

    async fn backlinks(&mut self, page: Page, window: Window) -> Answer<PageList> {
        let page = self.handle(&page)?.page.clone();
        let caller = self.current_caller()?;
        let found =
            async { caller.reader(Capability::Pages)?.backlinks(&page, window.into()).await };
        answer(found.await.map(|found| page_list(&caller.door, found)))
    }

    async fn text(&mut self, page: Page) -> Answer<Resource<OpenText>> {
        let page = self.handle(&page)?.page.clone();
        let caller = self.current_caller()?;
        let text = async { caller.door.reader()?.text(&page).await };
        answer_with(text.await, |text| self.open_text(text, page.format()))
    }

    fn drop(&mut self, page: Page) -> Result<()> {
        Ok(self.table.delete(page).map(drop)?)
    }
}
