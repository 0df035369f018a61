//! A running `wikicell serve`.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::thread::JoinHandle;

use serde_json::Value;

use super::{Agent, Wiki};

pub const WRITING: &str = "mcp:write,pages:write,assets:write,approvals:write,comments:write,glossary:write,releases:write";

pub struct Server<'w> {
    pub address: String,
    pub process: Child,
    pub(super) wiki: &'w Wiki,
    log: Option<JoinHandle<String>>,
}

impl Wiki {
    pub fn serve(&self) -> Server<'_> {
        self.serve_with("")
    }

    pub fn serve_with(&self, options: &str) -> Server<'_> {
        self.start(self.command(format!("--json serve --listen 127.0.0.1:0 {options}").trim()))
    }

    /// Another server on the same database, with a data folder of its own.
    pub fn serve_beside(&self) -> Server<'_> {
        let data = self.root.path().join("beside");
        std::fs::create_dir_all(&data).unwrap();
        // SQLite finds its journal beside the file that a link leads to.
        let _ = std::os::unix::fs::symlink("../data/wiki.db", data.join("wiki.db"));
        self.serve_with("--data beside")
    }

    /// Waits until the server that `command` starts is ready.
    pub fn start(&self, mut command: Command) -> Server<'_> {
        let mut process = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines =
            BufReader::new(process.stderr.take().unwrap()).lines().map_while(Result::ok);
        let mut server = Server { address: String::new(), process, wiki: self, log: None };
        loop {
            let line = lines.next().expect("the server ended");
            let entry: Value = serde_json::from_str(&line).expect(&line);
            server.address.extend(entry["address"].as_str());
            if entry["message"] == "ready" {
                self.share_compiled_code();
                server.log = Some(std::thread::spawn(|| lines.map(|line| line + "\n").collect()));
                return server;
            }
        }
    }
}

impl Server<'_> {
    /// An agent with a new token. `options` start with its owner's name.
    pub fn agent(&self, options: &str) -> Agent {
        Agent::new(&self.address, Some(self.wiki.token(options)))
    }

    /// An agent whose token may write everything.
    pub fn writer(&self, options: &str) -> Agent {
        self.agent(&format!("{options} --scopes {WRITING}"))
    }

    pub fn guest(&self) -> Agent {
        Agent::new(&self.address, None)
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    /// Sends SIGTERM. Gives how the server ended, and what it logged after it was ready.
    pub fn stop(self) -> (ExitStatus, String) {
        Command::new("sh").arg("-c").arg(format!("kill {}", self.process.id())).status().unwrap();
        self.ended()
    }

    pub fn ended(mut self) -> (ExitStatus, String) {
        super::eventually("the server ended", || self.process.try_wait().unwrap().is_some());
        (self.process.wait().unwrap(), self.log.take().unwrap().join().unwrap())
    }
}

impl Drop for Server<'_> {
    fn drop(&mut self) {
        let _ = (self.process.kill(), self.process.wait());
        if let Some(log) = self.log.take().filter(|_| std::thread::panicking()) {
            eprintln!("The server's log:\n{}", log.join().unwrap());
        }
    }
}
