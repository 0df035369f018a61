//! Each command, beside the running server.

use std::time::Instant;

use anyhow::Result;

use super::{Run, milliseconds, scratch_folder};

impl Run<'_> {
    pub(super) fn commands(&self) -> Result<()> {
        let (scratch, page) = (scratch_folder()?, &self.workload.pages[0].path);
        let [copy, backup] =
            ["copy", "backup"].map(|name| scratch.path().join(name).display().to_string());
        println!("\n| Command | ms |\n|---|--:|");
        let commands: [(&str, &[&str]); _] = [
            ("import", &[&self.folder.to_string_lossy()]),
            ("export", &[&copy]),
            ("backup", &[&backup]),
            ("page list", &[]),
            ("bin list", &[]),
            ("conflicts list", &[]),
            ("audit", &[]),
            ("user add", &["timed"]),
            ("user link", &["timed"]),
            ("group add", &["timed"]),
            ("rule add", &["--group=timed", "--allow=read:pages", &format!("--path={page}")]),
            ("token create", &["--user=timed"]),
            ("config set", &["site.title", "Timed"]),
            ("plugin list", &[]),
            ("site list", &[]),
        ];
        for (name, arguments) in commands {
            let start = Instant::now();
            self.server.command(&[&Vec::from_iter(name.split(' ')), arguments].concat())?;
            println!("| {name} | {:.0} |", milliseconds(start.elapsed()));
        }
        Ok(())
    }
}
