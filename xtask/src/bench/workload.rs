//! Varied calls, drawn with a fixed seed from whatever wiki is being measured.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use fastrand::Rng;
use serde_json::{Value, json};

use super::client::Client;

const MOST_PAGES: usize = 1000;

pub struct Page {
    pub path: String,
    pub locale: String,
    pub title: String,
    pub text: String,
    pub version: Value,
    pub id: String,
    pub url: String,
}

pub struct Workload {
    pub pages: Vec<Page>,
}

impl Workload {
    /// Reads a sample of the pages that the client may read.
    pub async fn sample(client: &mut Client, mut listed: Vec<Value>) -> Result<Self> {
        Rng::with_seed(1).shuffle(&mut listed);
        let mut pages = Vec::new();
        for page in listed {
            let read = client
                .attempt("get_page", json!({"path": page["path"], "locale": page["locale"]}))
                .await?;
            if read.succeeded() && pages.len() < MOST_PAGES {
                let field = |name: &str| page[name].as_str().unwrap_or_default().to_owned();
                let text = read.texts().into_iter().nth(1).unwrap_or_default();
                pages.push(Page {
                    path: field("path"),
                    locale: field("locale"),
                    title: field("title"),
                    text,
                    version: read.answer()["versionId"].take(),
                    id: field("id"),
                    url: read.answer()["url"].as_str().unwrap_or_default().to_owned(),
                });
            } else if pages.len() == MOST_PAGES {
                break;
            }
        }
        ensure!(!pages.is_empty(), "the folder has no readable pages");
        Ok(Self { pages })
    }

    pub fn calls(&self, tool: &str) -> Vec<Value> {
        self.reads()
            .into_iter()
            .find(|(name, _)| *name == tool)
            .map(|(_, calls)| calls)
            .unwrap_or_default()
    }

    /// Each reading tool with its different arguments.
    pub fn reads(&self) -> Vec<(&'static str, Vec<Value>)> {
        let pages: Vec<Value> = self
            .pages
            .iter()
            .map(|page| json!({"path": page.path, "locale": page.locale}))
            .collect();
        let at_version = |name: &str| {
            self.pages
                .iter()
                .map(|page| json!({"path": page.path, "locale": page.locale, name: page.version}))
                .collect()
        };
        let mut random = Rng::with_seed(2);
        let queries: BTreeSet<String> =
            self.pages.iter().map(|page| page.query(&mut random)).collect();
        let folders: BTreeSet<_> = self
            .pages
            .iter()
            .map(|page| (page.path.rsplit_once('/').map_or("", |(folder, _)| folder), &page.locale))
            .collect();
        vec![
            ("get_page", pages.clone()),
            ("search_pages", queries.iter().map(|query| json!({ "query": query })).collect()),
            ("get_page_links", pages.clone()),
            ("get_backlinks", pages.clone()),
            ("list_versions", pages),
            ("get_version", at_version("versionId")),
            ("diff_versions", at_version("fromVersionId")),
            (
                "browse_tree",
                folders
                    .iter()
                    .map(|(path, locale)| json!({"path": path, "locale": locale}))
                    .collect(),
            ),
            ("recent_changes", folders.iter().map(|(path, _)| json!({ "path": path })).collect()),
            ("list_tags", vec![json!({})]),
            ("list_properties", vec![json!({})]),
        ]
    }
}

impl Page {
    /// The code spans that are one word, outside comments and code blocks.
    pub fn identifiers(&self) -> Vec<&str> {
        let shown = self.text.split("<!--").enumerate().filter_map(|(at, part)| {
            if at == 0 { Some(part) } else { Some(part.split_once("-->")?.1) }
        });
        let lines = shown.flat_map(|part| part.split("```").step_by(2)).flat_map(str::lines);
        let spans = lines
            .filter(|line| line.matches('`').count() % 2 == 0)
            .flat_map(|line| line.split('`').skip(1).step_by(2));
        spans
            .filter(|span| {
                (4..60).contains(&span.len())
                    && span.contains(char::is_alphabetic)
                    && !span.contains(char::is_whitespace)
            })
            .collect()
    }

    /// Half are questions of a sentence's length, a quarter titles, and a quarter identifiers.
    fn query(&self, random: &mut Rng) -> String {
        let is_prose = |line: &&str| {
            line.starts_with(char::is_alphabetic)
                && line.len() > 60
                && !line.contains(['{', '<', '"', '['])
        };
        let drawn = match random.u8(..4) {
            0 => None,
            1 => random.choice(self.identifiers()).map(str::to_owned),
            _ => {
                random.choice(self.text.lines().filter(is_prose).collect::<Vec<_>>()).map(|line| {
                    let words: Vec<_> =
                        line[..line.floor_char_boundary(90)].split_whitespace().take(12).collect();
                    format!("{}?", words.join(" "))
                })
            }
        };
        drawn.unwrap_or_else(|| self.title.clone())
    }
}
