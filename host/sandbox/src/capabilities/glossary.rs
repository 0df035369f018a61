use wasmtime::Result;
use wasmtime::component::Resource;
use wikicell_wiki::plugins::Capability;
use wikicell_wiki::review::{self, TermChange};
use wikicell_wiki::{Door, time};

use super::types::row;
use super::{Answer, answer};
use crate::bindings::wikicell::plugin::glossary::{Host, Term, TermList, Window};
use crate::bindings::wikicell::plugin::glossary_write::{self, HostTermChange};
use crate::state::State;

type Handle = Resource<TermChange>;

impl Host for State {
    async fn lookup_term(&mut self, name: String, locale: Option<String>) -> Answer<Term> {
        let caller = self.enter()?;
        let found =
            async { caller.door_for(Capability::Glossary)?.term(&name, locale.as_deref()).await };
        answer(found.await.map(|found| term(&caller.door, found)))
    }

    async fn list_terms(
        &mut self,
        locale: Option<String>,
        category: String,
        query: String,
        window: Window,
    ) -> Answer<TermList> {
        let caller = self.enter()?;
        let found = async {
            caller
                .door_for(Capability::Glossary)?
                .terms(locale.as_deref(), &category, &query, window.into())
                .await
        };
        answer(found.await.map(|found| TermList {
            total: found.total as u32,
            terms: found.map(|each| term(&caller.door, each)).items,
        }))
    }
}

impl glossary_write::Host for State {
    async fn define_term(&mut self, locale: Option<String>, change: Handle) -> Answer<Term> {
        let change = self.table.get(&change)?.clone();
        self.write_term(async move |door: Door| door.define_term(locale.as_deref(), &change).await)
            .await
    }

    async fn update_term(
        &mut self,
        name: String,
        locale: Option<String>,
        expected: String,
        change: Handle,
    ) -> Answer<Term> {
        let change = self.table.get(&change)?.clone();
        self.write_term(async move |door: Door| {
            door.update_term(&name, locale.as_deref(), &expected, &change).await
        })
        .await
    }
}

impl State {
    async fn write_term<
        Work: Future<Output = wikicell_wiki::Result<review::Term>> + Send + 'static,
    >(
        &mut self,
        work: impl FnOnce(Door) -> Work,
    ) -> Answer<Term> {
        let written = self
            .write(Capability::GlossaryWrite, work, |term| {
                Some(format!("wrote the term {}", term.name))
            })
            .await?;
        let door = &self.current_caller()?.door;
        answer(written.map(|written| term(door, written)))
    }
}

impl HostTermChange for State {
    fn new(&mut self) -> Result<Handle> {
        self.enter()?;
        self.new_handle(TermChange::default())
    }

    fn name(&mut self, change: Handle, text: String) -> Result<()> {
        self.paid(&change, [&text]).map(|change| change.name = Some(text))
    }

    fn definition(&mut self, change: Handle, text: String) -> Result<()> {
        self.paid(&change, [&text]).map(|change| change.definition = Some(text))
    }

    fn aliases(&mut self, change: Handle, names: Vec<String>) -> Result<()> {
        self.paid(&change, &names).map(|change| change.aliases = Some(names))
    }

    fn category(&mut self, change: Handle, text: String) -> Result<()> {
        self.paid(&change, [&text]).map(|change| change.category = Some(text))
    }

    fn related(&mut self, change: Handle, names: Vec<String>) -> Result<()> {
        self.paid(&change, &names).map(|change| change.related = Some(names))
    }

    fn page(&mut self, change: Handle, place: String) -> Result<()> {
        self.paid(&change, [&place]).map(|change| change.page = Some(place))
    }

    fn drop(&mut self, change: Handle) -> Result<()> {
        Ok(self.table.delete(change).map(drop)?)
    }
}

fn term(
    door: &Door,
    review::Term { name, locale, definition, aliases, category, related, page, updated_at }: review::Term,
) -> Term {
    let (page, updated_at) = (page.map(|page| row(door, &page)), time::format(updated_at));
    Term {
        name,
        locale,
        definition,
        aliases,
        category,
        related,
        page,
        updated_at,
        extra: String::new(),
    }
}
