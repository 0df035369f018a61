//! The resource `change`.

use wasmtime::Result;
use wasmtime::component::Resource;
use wikicell_wiki::{Change, Code};

use super::{Answer, answer};
use crate::bindings::wikicell::plugin::types::HostChange;
use crate::state::State;

type Handle = Resource<Change>;

/// A tree of JSON values takes up to this many times the bytes of its text.
const JSON_SWELLING: usize = 40;

impl State {
    fn set_text(
        &mut self,
        change: &Handle,
        text: String,
        field: fn(&mut Change) -> &mut Option<String>,
    ) -> Result<()> {
        self.paid(change, [&text]).map(|change| *field(change) = Some(text))
    }
}

impl HostChange for State {
    fn new(&mut self) -> Result<Handle> {
        self.enter()?;
        self.new_handle(Change::default())
    }

    fn edit(&mut self, change: Handle, old: String, new: String) -> Result<()> {
        self.paid(&change, [&old, &new]).map(|change| change.edits.push((old, new)))
    }

    fn content(&mut self, change: Handle, text: String) -> Result<()> {
        self.set_text(&change, text, |change| &mut change.content)
    }

    fn append(&mut self, change: Handle, text: String) -> Result<()> {
        self.set_text(&change, text, |change| &mut change.append)
    }

    fn section(&mut self, change: Handle, name: String) -> Result<()> {
        self.set_text(&change, name, |change| &mut change.section)
    }

    fn rewrite(&mut self, change: Handle) -> Result<()> {
        self.handle(&change).map(|change| change.rewrite = true)
    }

    fn title(&mut self, change: Handle, text: String) -> Result<()> {
        self.set_text(&change, text, |change| &mut change.title)
    }

    fn description(&mut self, change: Handle, text: String) -> Result<()> {
        self.set_text(&change, text, |change| &mut change.description)
    }

    fn tags(&mut self, change: Handle, tags: Vec<String>) -> Result<()> {
        self.paid(&change, &tags).map(|change| change.tags = Some(tags))
    }

    fn property(&mut self, change: Handle, name: String, value: String) -> Answer<()> {
        self.hold(value.len().saturating_mul(JSON_SWELLING))?;
        let change = self.paid(&change, [&name])?;
        let value = serde_json::from_str(&value).map_err(|error| {
            Code::Invalid.because(format!("A property's value is JSON: {error}.")).into()
        });
        answer(value.map(|value| change.properties.push((name, value))))
    }

    fn icon(&mut self, change: Handle, name: String) -> Result<()> {
        self.set_text(&change, name, |change| &mut change.icon)
    }

    fn icon_color(&mut self, change: Handle, color: String) -> Result<()> {
        self.set_text(&change, color, |change| &mut change.icon_color)
    }

    fn drop(&mut self, change: Handle) -> Result<()> {
        Ok(self.table.delete(change).map(drop)?)
    }
}
