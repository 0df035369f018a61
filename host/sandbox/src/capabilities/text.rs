//! The resource `text`.

use std::sync::Arc;

use wasmtime::Result;
use wasmtime::component::Resource;
use wikicell_wiki::Text;

use super::{Answer, answer};
use crate::bindings::wikicell::plugin::pages::{Format, HostText, Section, SectionList, Window};
use crate::state::State;

pub struct OpenText {
    text: Arc<Text>,
    format: Format,
}

type Handle = Resource<OpenText>;

impl State {
    pub(super) fn open_text(
        &mut self,
        text: Arc<Text>,
        format: wikicell_wiki::Format,
    ) -> Result<Handle> {
        self.hold(text.bytes())?;
        let format =
            if format == wikicell_wiki::Format::Source { Format::Source } else { Format::Rendered };
        self.new_handle(OpenText { text, format })
    }
}

impl HostText for State {
    fn format(&mut self, text: Handle) -> Result<Format> {
        Ok(self.handle(&text)?.format)
    }

    fn length(&mut self, text: Handle) -> Result<u32> {
        Ok(self.handle(&text)?.text.length() as u32)
    }

    fn slice(&mut self, text: Handle, start: u32, length: u32) -> Result<String> {
        Ok(self.handle(&text)?.text.slice(start as usize, length as usize).to_owned())
    }

    fn outline(
        &mut self,
        text: Handle,
        start: u32,
        length: u32,
        window: Window,
    ) -> Result<SectionList> {
        let found = self
            .handle(&text)?
            .text
            .outline(start as usize, length as usize, window.into())
            .map(section);
        Ok(SectionList { total: found.total as u32, sections: found.items })
    }

    fn find_section(&mut self, text: Handle, name: String) -> Answer<Section> {
        let text = &self.handle(&text)?.text;
        answer(text.find_section(&name).map(|at| section(text.section(at))))
    }

    fn drop(&mut self, text: Handle) -> Result<()> {
        let closed = self.table.delete(text)?;
        self.release(closed.text.bytes());
        Ok(())
    }
}

fn section(section: wikicell_wiki::Section) -> Section {
    Section {
        level: section.level,
        text: section.text.to_owned(),
        anchor: section.anchor.to_owned(),
        start: section.start as u32,
        length: section.length as u32,
    }
}
