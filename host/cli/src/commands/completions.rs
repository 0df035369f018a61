use anyhow::Result;
use clap::CommandFactory;
use std::io::Write;

#[derive(clap::Args)]
pub struct Completions {
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(
            self.shell,
            &mut crate::Arguments::command(),
            "wikicell",
            &mut script,
        );
        Ok(std::io::stdout().write_all(&script)?)
    }
}
