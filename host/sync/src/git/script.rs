//! Making commits without a work tree, in a conversation with `git fast-import`.

use std::collections::HashMap;
use std::io;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, ChildStdin, ChildStdout};
use wikicell_wiki::time;

use super::blobs::size_in;
use super::clone::{Clone, Entry, cannot_run, said};
use crate::{Error, Result};

pub(super) const COMMITTER: &str = "Wikicell";

pub(super) struct Script {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    address: String,
    /// By id. Until the script ends, git knows its commits only by these.
    marks: HashMap<String, String>,
}

pub(super) struct Commit<'c> {
    pub author: &'c str,
    pub at: i64,
    pub message: &'c str,
    pub parents: &'c [&'c str],
    /// What `changes` start from, if not from the first parent's files.
    pub root: Option<&'c Entry>,
    /// By name. `None` deletes.
    pub changes: &'c [(Vec<u8>, Option<Entry>)],
}

impl Script {
    /// Every commit has `address`.
    pub fn open(clone: &Clone, address: String) -> Result<Self> {
        let mut git = tokio::process::Command::from(clone.command());
        let mut child = git
            .args(["fast-import", "--quiet", "--force", "--done"])
            .kill_on_drop(true)
            .spawn()
            .map_err(cannot_run)?;
        let (input, output) = (
            child.stdin.take().expect("piped"),
            BufReader::new(child.stdout.take().expect("piped")),
        );
        Ok(Self { child, input, output, address, marks: HashMap::new() })
    }

    /// What a commit has under a name. The empty one is its root.
    pub async fn entry(&mut self, commit: &str, name: &str) -> Result<Option<Entry>> {
        let answer = self
            .ask(format!("ls {} {}\n", self.mark(commit), quoted(name.as_bytes())).as_bytes())
            .await?;
        Ok(match Vec::from_iter(answer.split([' ', '\t']).take(3))[..] {
            [mode, _, id] if mode != "missing" => {
                Some(Entry { mode: mode.to_owned(), id: id.to_owned() })
            }
            _ => None,
        })
    }

    pub async fn read(&mut self, entry: &Entry) -> Result<Vec<u8>> {
        let header = self.ask(format!("cat-blob {}\n", entry.id).as_bytes()).await?;
        let mut content = vec![0; size_in(&header).map_err(broken)? + 1];
        self.output.read_exact(&mut content).await.map_err(broken)?;
        content.pop();
        Ok(content)
    }

    /// It keeps the mode of the file that it takes the place of.
    pub async fn write(&mut self, content: &[u8], replaced: Option<&Entry>) -> Result<Entry> {
        let header = format!("blob\nmark :1\ndata {}\n", content.len());
        let id = self.ask(&[header.as_bytes(), content, b"\nget-mark :1\n"].concat()).await?;
        Ok(Entry {
            mode: replaced.filter(|old| old.is_file()).map_or("100644", |old| &old.mode).to_owned(),
            id,
        })
    }

    /// Gives its id.
    pub async fn commit(&mut self, commit: Commit<'_>) -> Result<String> {
        let Commit { author, at, message, parents, root, changes } = commit;
        // Git has no way to write these in a name.
        let author = author.replace('<', "‹").replace('>', "›").replace(char::is_control, " ");
        let (address, message) = (&self.address, message.trim_end().replace('\0', "") + "\n");
        let mark = format!(":{}", self.marks.len() + 2);
        let mut text = format!(
            "commit refs/wikicell/work\nmark {mark}\nauthor {author} <{address}> {} +0000\ncommitter {COMMITTER} <{address}> {} +0000\ndata {}\n{message}",
            at.max(0) / 1000,
            time::now() / 1000,
            message.len(),
        );
        text.extend(
            ["from", "merge"]
                .iter()
                .zip(parents)
                .map(|(word, parent)| format!("{word} {}\n", self.mark(parent))),
        );
        text.extend(root.map(|root| format!("M 040000 {} \"\"\n", root.id)));
        text.extend(changes.iter().map(|(name, entry)| match entry {
            Some(Entry { mode, id }) => format!("M {mode} {id} {}\n", quoted(name)),
            None => format!("D {}\n", quoted(name)),
        }));
        let id = self.ask(format!("{text}\nget-mark {mark}\n").as_bytes()).await?;
        self.marks.insert(id.clone(), mark);
        Ok(id)
    }

    /// Only now can other commands see the commits.
    pub async fn finish(mut self) -> Result<()> {
        self.input.write_all(b"done\n").await.map_err(broken)?;
        drop(self.input);
        match self.child.wait_with_output().await.map_err(broken)? {
            output if output.status.success() => Ok(()),
            output => Err(Error::Clone(said(&output.stderr))),
        }
    }

    fn mark<'a>(&'a self, commit: &'a str) -> &'a str {
        self.marks.get(commit).map_or(commit, |mark| mark)
    }

    async fn ask(&mut self, question: &[u8]) -> Result<String> {
        let mut answer = Vec::new();
        if self.input.write_all(question).await.is_ok()
            && self.output.read_until(b'\n', &mut answer).await.is_ok_and(|length| length > 0)
        {
            return Ok(String::from_utf8_lossy(&answer).trim_end().to_owned());
        }
        self.child.stderr.take().expect("piped").read_to_end(&mut answer).await.map_err(broken)?;
        Err(Error::Clone(said(&answer)))
    }
}

fn broken(error: io::Error) -> Error {
    Error::Clone(error.to_string())
}

/// As a C string, in which no name can end a line or the quotes.
fn quoted(name: &[u8]) -> String {
    let spelled = |byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(byte) => char::from(*byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(name.iter().map(spelled)))
}
