//! Holds the renderer, before sanitising, against CommonMark's examples.

use std::path::Path;

use anyhow::{Result, ensure};
use serde_json::Value;

/// What the wiki's dialect reads otherwise on purpose: wikilinks, bare addresses, and what readers
/// do not see.
const DIALECT: [&str; 8] = ["[[", "http://", "https://", "@", "<!--", "<script", "<style", "{{"];

pub fn check(file: &Path) -> Result<()> {
    let examples: Vec<Value> = serde_json::from_slice(&std::fs::read(file)?)?;
    let (mut by_dialect, mut wrong) = (0, 0);
    for example in &examples {
        let source = example["markdown"].as_str().unwrap_or_default();
        let html = wikicell_markdown::unsanitised(source);
        if example["html"] != html {
            let is_dialect = DIALECT.iter().any(|mark| source.contains(mark));
            *if is_dialect { &mut by_dialect } else { &mut wrong } += 1;
            println!(
                "{} {}: {source:?} gives {html:?}",
                if is_dialect { "dialect" } else { "WRONG" },
                example["example"]
            );
        }
    }
    println!(
        "{} of {} as specified; {by_dialect} differ by the dialect",
        examples.len() - by_dialect - wrong,
        examples.len()
    );
    ensure!(wrong == 0, "{wrong} are wrong");
    Ok(())
}
