use wasmtime::Result;
use wikicell_wiki::{plugins, time};

use crate::bindings::wikicell::plugin::context::{Host, Level};
use crate::state::State;

impl Host for State {
    fn caller(&mut self) -> Result<Option<String>> {
        let door = &self.enter()?.door;
        Ok(door.account_id().map(|_| door.actor_name().to_owned()))
    }

    fn now(&mut self) -> Result<String> {
        self.enter().map(|_| time::format(time::now()))
    }

    fn site_title(&mut self) -> Result<String> {
        Ok(self.enter()?.door.site_title())
    }

    fn site_origin(&mut self) -> Result<String> {
        Ok(self.enter()?.door.origin().to_owned())
    }

    fn site_locales(&mut self) -> Result<Vec<String>> {
        Ok(self.enter()?.door.settings().locales.clone())
    }

    fn tools(&mut self) -> Result<Vec<String>> {
        Ok(self.enter()?.door.tools().map(|(_, tool)| tool.operation.name.clone()).collect())
    }

    fn config(&mut self) -> Result<String> {
        Ok(self.enter()?.config.clone())
    }

    fn result_budget(&mut self) -> Result<u32> {
        Ok(self.enter()?.door.settings().max_result_chars)
    }

    fn log(&mut self, level: Level, message: String) -> Result<()> {
        self.enter()?;
        let level = match level {
            Level::Debug => plugins::Level::Debug,
            Level::Info => plugins::Level::Info,
            Level::Warn => plugins::Level::Warn,
            Level::Error => plugins::Level::Error,
        };
        self.log.write(level, &message);
        Ok(())
    }
}
