//! A page's discussion.

use serde_json::json;

use crate::support::{Wiki, assert_has, assert_lacks, each};

const KEYS: &str = "# Keys\n\n## Rotation\n\nRotate **every\n30 days**. <!-- ask first -->\n";

#[test]
fn a_quote_follows_its_passage_until_that_has_gone() {
    let wiki = Wiki::writable(&[("keys.md", KEYS)]);
    let server = wiki.serve();
    let (agent, person) = (server.writer("admin"), server.person("admin"));
    person.post("/_inbox", &[("folder", "")]);
    let quoting =
        |quote| json!({"path": "keys", "content": "<script>Too often?", "quotes": [quote]});
    agent.refused("no-match", "post_comment", quoting("ask first"));
    let first = agent.call("post_comment", quoting("Rotate **every 30 days**"));
    assert_eq!(first["quotes"], json!([{"text": "Rotate every 30 days", "section": "rotation"}]));
    agent.call("post_comment", json!({"path": "keys", "content": "Another"}));
    let form = format!("/_page/{}/comments", agent.page("keys")["id"].as_str().unwrap());
    let id = first["id"].as_str().unwrap();
    assert_eq!(person.post(&form, &[("comment", id), ("content", "Yes")]).status, 303);
    person.post(&form, &[("comment", id), ("action", "resolve")]);
    agent.edit("keys", "30", "60");

    let list = || agent.call("list_comments", json!({"path": "keys"}))["comments"].take();
    assert_eq!(each(&list(), "content"), ["<script>Too often?", "Yes", "Another"]);
    assert_eq!([&list()[0]["resolved"], &list()[0]["quotes"][0]["outdated"]], [true, true]);
    assert_has(person.get("/en/keys").text(), "Outdated");
    assert_lacks(person.get("/en/keys").text(), "<script>Too");
    assert_has(person.get("/_inbox").text(), "Too often?");
    person.post(&form, &[("comment", id), ("action", "delete")]);
    assert_lacks(person.get("/_inbox").text(), "Too often?");
    assert_eq!(each(&list(), "content"), ["Another"]);
}

#[test]
fn posting_needs_the_right_the_feature_and_a_pause() {
    let wiki = Wiki::imported(&[("keys.md", KEYS)]);
    wiki.person("quiet", &["--allow read:pages,read:comments"]);
    let server = wiki.serve();
    let (agent, comment) = (server.writer("admin"), json!({"path": "keys", "content": "Hello"}));
    server.writer("quiet").refused("forbidden", "post_comment", comment.clone());
    let answers = Vec::from_iter(
        (0..3).map(|_| agent.attempt("post_comment", comment.clone())["error"].take()),
    );
    assert!(answers[0].is_null() && answers.contains(&json!("busy")), "{answers:?}");

    wiki.run("config set features.comments false");
    wiki.run("config set features.glossary false");
    assert!(!agent.tools().iter().any(|tool| tool.contains("comment") || tool.contains("term")));
    assert_lacks(server.person("admin").get("/en/keys").text(), "Hello");
}
