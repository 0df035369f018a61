//! A PostgreSQL server of a test's own, which it may stop.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

pub struct Cluster {
    pub url: String,
    control: String,
    /// Removes the cluster when its input ends.
    keeper: Child,
}

impl Cluster {
    pub fn start() -> Self {
        let mut command =
            Command::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../.ci/with-postgres"));
        command.args(["sh", "-c", "printenv WIKICELL_TEST_POSTGRES WIKICELL_TEST_PG_CTL; cat"]);
        let mut keeper = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(keeper.stdout.as_mut().unwrap()).lines();
        let mut line = || lines.next().expect("PostgreSQL is installed").unwrap();
        Self { url: line(), control: line(), keeper }
    }

    /// `words` are for `pg_ctl`.
    pub fn control(&self, words: &str) {
        assert!(Command::new(&self.control).args(words.split(' ')).status().unwrap().success());
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let _ = self.keeper.wait();
    }
}
