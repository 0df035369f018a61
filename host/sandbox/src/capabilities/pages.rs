use wasmtime::component::Resource;
use wikicell_wiki::plugins::Capability;
use wikicell_wiki::{Door, Filter, Opened, Reader};

use super::types::{locator, page_list, row};
use super::{Answer, answer, answer_with};
use crate::bindings::wikicell::plugin::pages::{
    Child, ChildList, Host, Link, LinkList, Order, PageList, PageRef, Property, PropertyList,
    TagList, Tally, Window,
};
use crate::state::State;

impl State {
    /// Reads through the capability `pages`, with what `handle` stands for.
    pub(super) fn read_with<H: 'static, T>(
        &mut self,
        handle: &Resource<H>,
        read: impl FnOnce(Reader, &Door, &H) -> T,
    ) -> Answer<T> {
        self.enter()?;
        let (caller, held) = (self.current_caller()?, self.table.get(handle)?);
        answer(caller.reader(Capability::Pages).map(|reader| read(reader, &caller.door, held)))
    }
}

impl Host for State {
    fn open(&mut self, page: PageRef) -> Answer<Resource<Opened>> {
        let opened =
            self.enter()?.reader(Capability::Pages).and_then(|reader| reader.open(&locator(&page)));
        answer_with(opened, |opened| self.new_handle(opened))
    }

    fn list_pages(
        &mut self,
        filter: Resource<Filter>,
        order: Order,
        window: Window,
    ) -> Answer<PageList> {
        let order = match order {
            Order::Path => wikicell_wiki::Order::Path,
            Order::NewestFirst => wikicell_wiki::Order::NewestFirst,
            Order::OldestFirst => wikicell_wiki::Order::OldestFirst,
        };
        self.read_with(&filter, |reader, door, filter| {
            page_list(door, reader.list(filter, order, window.into()))
        })
    }

    fn children(
        &mut self,
        path: String,
        locale: Option<String>,
        window: Window,
    ) -> Answer<ChildList> {
        let caller = self.enter()?;
        let found = caller
            .reader(Capability::Pages)
            .and_then(|reader| reader.children(&path, locale.as_deref(), window.into()));
        answer(found.map(|found| {
            let found = found.map(|child| Child {
                path: child.path,
                page: child.page.map(|page| row(&caller.door, &page)),
                is_folder: child.is_folder,
            });
            ChildList { total: found.total as u32, children: found.items }
        }))
    }

    async fn links(&mut self, pages: Vec<String>, window: Window) -> Answer<LinkList> {
        let caller = self.enter()?;
        let found = async { caller.reader(Capability::Pages)?.links(&pages, window.into()).await };
        answer(found.await.map(|found| {
            let found = found.map(|link| Link {
                source: link.from,
                href: link.href,
                kind: link.kind.to_string(),
                is_external: link.is_external,
                url: link.url,
                page: link.page.map(|page| row(&caller.door, &page)),
            });
            LinkList { total: found.total as u32, links: found.items }
        }))
    }

    fn tags(&mut self, filter: Resource<Filter>, window: Window) -> Answer<TagList> {
        self.read_with(&filter, |reader, _, filter| {
            let found = reader.tags(filter, window.into()).map(tally);
            TagList { total: found.total as u32, tags: found.items }
        })
    }

    fn properties(&mut self, filter: Resource<Filter>, window: Window) -> Answer<PropertyList> {
        self.read_with(&filter, |reader, _, filter| {
            let found = reader.properties(filter, window.into()).map(|property| Property {
                name: property.name,
                count: property.count as u32,
                values: property.values.into_iter().map(tally).collect(),
            });
            PropertyList { total: found.total as u32, properties: found.items }
        })
    }
}

fn tally((value, count): (String, usize)) -> Tally {
    Tally { value, count: count as u32 }
}
