//! Both sides change at once, through outages and merges. Each change writes a word of its own.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::json;

use crate::support::{Agent, Wiki, each};

const CHANGES: usize = 200;
const LINES: usize = 4;

struct Play<'p> {
    wiki: &'p Wiki,
    agent: Agent,
    random: Rng,
    is_direct: bool,
    /// Every word that was written, and those that someone has since seen and taken out.
    written: BTreeSet<String>,
    removed: BTreeSet<String>,
}

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| word.starts_with("word"))
        .map(str::to_owned)
}

fn page(name: &str) -> String {
    (0..LINES)
        .map(|line| format!("Line {line} of {name}:\n\nAnd then {name} says {line}.\n\n"))
        .collect()
}

impl Play<'_> {
    fn with_word(&mut self, text: &str) -> String {
        let word = format!("word{}", self.written.len());
        let line = format!("Line {} of", self.random.usize(..LINES));
        self.written.insert(word.clone());
        text.replacen(&line, &format!("{line} {word}"), 1)
    }

    fn change_in_wiki(&mut self, name: String) {
        let pages = self.wiki.pages();
        let path = self.random.choice(&pages).unwrap().trim_start_matches("en/");
        match self.random.u8(..10) {
            0 => {
                let content = self.with_word(&page(&name));
                self.agent.create(&name, &content);
            }
            1 => _ = self.agent.move_page(path, &name),
            2 if pages.len() > 4 => {
                self.removed.extend(words(&self.agent.text(path)));
                self.agent.delete(path);
            }
            _ => {
                let content = self.with_word(&self.agent.text(path));
                self.agent.call(
                    "update_page",
                    self.agent.on_current(path, json!({ "content": content })),
                );
            }
        }
    }

    fn change_in_git(&mut self, name: String) {
        let wiki = self.wiki;
        wiki.git(&["pull", "--ff-only", "origin", "main"]);
        let files = wiki.git(&["ls-files"]);
        let (file, new) =
            (self.random.choice(Vec::from_iter(files.lines())).unwrap(), format!("{name}.md"));
        match self.random.u8(..10) {
            0 => wiki.write(&new, self.with_word(&page(&name))),
            1 => _ = wiki.git(&["mv", file, &new]),
            2 if files.lines().count() > 4 => {
                self.removed.extend(words(&wiki.read(file)));
                wiki.git(&["rm", file]);
            }
            _ => wiki.write(file, self.with_word(&wiki.read(file))),
        }
        wiki.push("Change");
    }

    /// As a pull request is: only when git finds no conflict.
    fn merge(&mut self) {
        let how = self.random.choice(["--squash", "--no-ff", "--ff"]).unwrap();
        match self.wiki.try_git(&["merge", how, "--message", "Merged", "origin/wikicell"]) {
            Ok(_) if how == "--squash" => self.wiki.push("Squashed"),
            Ok(_) => _ = self.wiki.git(&["push", "origin", "main"]),
            Err(_) => _ = self.wiki.git(&["reset", "--hard"]),
        }
    }

    /// Keeps both sides' lines.
    fn resolve(&mut self) {
        for conflict in self.wiki.run("sync status")["conflicts"].as_array().unwrap() {
            let file = conflict["file"].as_str().unwrap();
            let marked = self.wiki.run(&format!("conflicts show {file}"))["text"].take();
            let lines = marked
                .as_str()
                .unwrap()
                .split_inclusive('\n')
                .filter(|line| !line.starts_with(['<', '=', '>']));
            std::fs::write(self.wiki.root.path().join("both"), String::from_iter(lines)).unwrap();
            self.wiki.run(&format!("conflicts resolve {file} --with both"));
        }
    }

    fn check(&mut self) {
        let wiki = self.wiki;
        wiki.sync();
        self.resolve();
        wiki.sync();
        if self.is_direct {
            _ = wiki.git(&["pull", "--ff-only", "origin", "main"])
        } else {
            wiki.merge("--squash")
        }
        let status = wiki.sync();
        assert_eq!(
            json!([status["waiting"], status["unmerged"], status["conflicts"]]),
            json!([0, 0, []])
        );
        wiki.run("export out");
        let files = wiki.files_at("main");
        assert_eq!(wiki.tree("out"), files);
        let paths = crate::support::sorted(
            files.keys().map(|name| format!("en/{}", name.trim_end_matches(".md"))).collect(),
        );
        assert_eq!(wiki.pages(), paths);

        // A page whose file was deleted has its edits in the recycle bin.
        let mut kept: BTreeSet<String> = files.values().flat_map(|text| words(text)).collect();
        for (at, id) in each(&wiki.run("bin list"), "id").into_iter().enumerate() {
            wiki.run(&format!("bin restore {id} --to restored-{at}"));
            kept.extend(words(&self.agent.text(&format!("restored-{at}"))));
        }
        let lost = Vec::from_iter(
            self.written
                .iter()
                .filter(|word| !kept.contains(*word) && !self.removed.contains(*word)),
        );
        assert_eq!(lost, [""; 0]);
    }
}

fn play(seed: u64, is_direct: bool) {
    let files = Vec::from_iter(
        (0..8).map(|number| (format!("page-{number}.md"), page(&format!("page-{number}")))),
    );
    let files = Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text)));
    let wiki = Wiki::synced(&files, if is_direct { "--push-branch main" } else { "" });
    let server = wiki.serve();
    let (written, removed) = Default::default();
    let mut play = Play {
        wiki: &wiki,
        agent: server.writer("admin"),
        random: Rng::with_seed(seed),
        is_direct,
        written,
        removed,
    };
    let mut is_down = false;
    for number in 0..CHANGES {
        if play.random.bool() {
            play.change_in_wiki(format!("wiki-{number}"))
        } else {
            play.change_in_git(format!("git-{number}"))
        }
        match play.random.u8(..16) {
            0..4 if is_down => {
                wiki.set_reachable(false);
                wiki.fail("sync now");
                wiki.set_reachable(true);
            }
            0..4 => _ = wiki.sync(),
            4 | 5 if !is_direct => play.merge(),
            6 => play.resolve(),
            7 => is_down = !is_down,
            _ => {}
        }
    }
    play.check();
}

#[test]
fn through_pull_requests() {
    play(1, false);
}

#[test]
fn pushing_to_the_branch_itself() {
    play(2, true);
}
