//! nDCG@10 of search_pages, on collections whose questions people have judged.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::client::Client;
use super::server::Server;
use super::{scratch_folder, until_first_search};

const DEPTH: usize = 10;

pub async fn score(folder: &Path) -> Result<()> {
    let mut collections =
        folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    collections.sort();
    println!("\n| Collection | Questions | nDCG@{DEPTH} |\n|---|--:|--:|");
    for collection in collections.iter().filter(|path| path.is_dir()) {
        for (locale, scores) in scores(collection).await? {
            let (name, mean) = (
                collection.file_name().unwrap_or_default().display(),
                scores.iter().sum::<f64>() / scores.len() as f64,
            );
            println!("| {name}, {locale} | {} | {mean:.3} |", scores.len());
        }
    }
    Ok(())
}

/// Each question's, by locale.
async fn scores(collection: &Path) -> Result<BTreeMap<String, Vec<f64>>> {
    let read = |name| std::fs::read_to_string(collection.join(name));
    let rows =
        |name| read(name)?.lines().map(|line| Ok(line.parse()?)).collect::<Result<Vec<Value>>>();
    let text = |row: &Value, name: &str| row[name].as_str().unwrap_or_default().to_owned();
    let (documents, files, mut locales) = (rows("docs.jsonl")?, scratch_folder()?, Vec::new());
    for (number, document) in documents.iter().enumerate() {
        let locale = text(document, "locale");
        std::fs::create_dir_all(files.path().join(&locale))?;
        let page = format!("---\ntitle: {}\n---\n{}", document["title"], text(document, "text"));
        std::fs::write(files.path().join(format!("{locale}/{number}.md")), page)?;
        locales.extend((!locales.contains(&locale)).then_some(locale));
    }
    let mut server = Server::new(None)?;
    server.add_restricted_person()?;
    server.command(&[
        "import",
        &files.path().to_string_lossy(),
        "--locales",
        &locales.join(","),
    ])?;
    let token = server.token("bench", "mcp:read,pages:read")?;
    let mut client =
        Client::connect(until_first_search(&mut server, None, &token).await?.0, &token).await?;

    let (judgements, mut grades) = (read("qrels.tsv")?, HashMap::<_, HashMap<_, f64>>::new());
    for line in judgements.lines() {
        if let [question, document, grade] = Vec::from_iter(line.split('\t'))[..] {
            grades.entry(question).or_default().insert(document, grade.parse()?);
        }
    }
    let mut scores = BTreeMap::<_, Vec<_>>::new();
    for question in rows("queries.jsonl")? {
        let arguments =
            json!({"query": question["text"], "locales": [question["locale"]], "limit": DEPTH});
        let (found, grades) = (
            client.call("search_pages", arguments).await?.answer(),
            &grades[&*text(&question, "id")],
        );
        let grade = |hit: &Value| {
            grades.get(documents[text(hit, "path").parse::<usize>().ok()?]["id"].as_str()?).copied()
        };
        let mut best = Vec::from_iter(grades.values().copied());
        best.sort_by(|one, other| other.total_cmp(one));
        let ours =
            found["results"].as_array().into_iter().flatten().map(|hit| grade(hit).unwrap_or(0.0));
        scores
            .entry(text(&question, "locale"))
            .or_default()
            .push(gain(ours) / gain(best.into_iter()));
    }
    Ok(scores)
}

fn gain(grades: impl Iterator<Item = f64>) -> f64 {
    grades.take(DEPTH).enumerate().map(|(rank, grade)| grade / (rank as f64 + 2.0).log2()).sum()
}
