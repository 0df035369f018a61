//! Suggesting a change, and what reviewers do with it.

use serde_json::{Value, json};

use crate::support::{Agent, Person, Reply, Wiki, assert_has, assert_lacks, edit};

const KEYS: &str = "# Keys\n\nRotate every 30 days.\n\nAsk the lead.\n\nUse the vault.\n";

fn wiki(text: &str) -> Wiki {
    let wiki = Wiki::writable(&[("keys.md", text)]);
    wiki.run("user add reader --group readers");
    wiki
}

/// Gives its screen's path.
#[track_caller]
fn suggest(agent: &Agent, change: Value) -> String {
    let filed = agent.call("suggest_edit", agent.on_current("keys", change));
    format!("/_review/{}", filed["suggestionId"].as_str().unwrap())
}

fn accept(person: &Person, screen: &str, more: &[(&str, &str)]) -> Reply {
    person.post(screen, &[&[("version", &*person.field(screen, "version"))], more].concat())
}

#[test]
fn suggestions_build_on_each_other_and_merge_when_the_page_has_moved_on() {
    let wiki = wiki(KEYS);
    let server = wiki.serve();
    let (agent, editor, reviewer) =
        (server.writer("reader"), server.writer("admin"), server.person("admin"));
    assert_eq!(agent.change("keys", edit("30", "60"))["error"], "forbidden");
    let screen = suggest(&agent, edit("30", "60"));
    assert_eq!(suggest(&agent, edit("60 days", "60 days, or sooner")), screen);
    assert_eq!(agent.text("keys"), KEYS);
    assert_has(reviewer.get("/_admin/mcp").text(), &screen);

    let seen = reviewer.field(&screen, "version");
    assert_eq!(server.person("reader").post(&screen, &[("version", &seen)]).status, 403);
    editor.edit("keys", "vault", "safe");
    assert_eq!(reviewer.post(&screen, &[("version", &seen)]).status, 409);
    assert_eq!(accept(&reviewer, &screen, &[]).status, 303);
    assert_eq!(
        agent.text("keys"),
        KEYS.replace("30 days", "60 days, or sooner").replace("vault", "safe")
    );
    let version = &agent.versions("keys")[0];
    assert_eq!(
        [&version["author"], &version["reviewer"], &version["via"]],
        ["reader", "admin", "mcp"]
    );
    assert_eq!(reviewer.post(&screen, &[("version", &seen)]).status, 409);
    assert_lacks(reviewer.get("/_review").text(), &screen);
}

#[test]
fn a_conflict_is_shown_and_only_an_edit_settles_it() {
    let wiki = wiki(KEYS);
    let server = wiki.serve();
    let (agent, reviewer) = (server.writer("reader"), server.person("admin"));
    let screen = suggest(&agent, edit("30", "60"));
    server.writer("admin").edit("keys", "30", "90");
    let shown = reviewer.get(&screen).text();
    assert!(shown.contains("every 60 days") && shown.contains("every 90 days"), "{shown}");
    assert_eq!(accept(&reviewer, &screen, &[]).status, 409);
    let marked =
        accept(&reviewer, &screen, &[("action", "edit"), ("content", "Mine\r\n<<<<<<< page\r\n")]);
    assert_eq!(marked.status, 409);
    assert_has(marked.text(), "Mine\n");
    let settled = KEYS.replace("30", "75");
    accept(&reviewer, &screen, &[("action", "edit"), ("content", &settled.replace('\n', "\r\n"))]);
    assert_eq!(agent.text("keys"), settled);
}

#[test]
fn a_reader_suggests_from_the_editor_and_hears_that_it_was_declined() {
    let wiki = wiki(KEYS);
    wiki.run("user add other --group readers");
    let server = wiki.serve();
    let (agent, reader) = (server.writer("reader"), server.person("reader"));
    let screen = suggest(&agent, edit("30", "60"));
    let editor = format!("/_page/{}/edit", agent.page("keys")["id"].as_str().unwrap());
    assert_has(reader.get(&editor).text(), "every 60 days");
    let kept = ["base", "into", "earlier", "title"].map(|name| (name, reader.field(&editor, name)));
    let content = KEYS.replace("30", "60").replace("lead", "owner");
    let mut fields = Vec::from_iter(kept.iter().map(|(name, value)| (*name, &**value)));
    fields.push(("content", &content));
    assert_eq!(reader.post(&editor, &fields).header("location"), screen);
    assert_eq!(reader.post(&editor, &fields).status, 409, "it has changed since");

    let other = server.person("other");
    assert_eq!(
        [other.get(&screen).status, other.post(&screen, &[("action", "decline")]).status],
        [404, 404]
    );
    let reviewer = server.person("admin");
    assert_has(reviewer.get(&screen).text(), "<ins>owner.</ins>");
    reviewer.post(&screen, &[("action", "decline"), ("note", "<b>Not now")]);
    assert_has(reader.get("/_inbox").text(), "&#60;b&#62;Not now");
    assert_eq!(agent.text("keys"), KEYS);
}

#[test]
fn every_way_of_writing_has_the_same_guards() {
    let wiki = wiki(
        "<!-- lock -->\nFixed.\n<!-- /lock -->\n\n<!-- include: other -->\n\nhttps://me:hunter2secret@db.example.com/a\n\nFree.\n",
    );
    let server = wiki.serve();
    let agent = server.writer("admin");
    let release = agent.call("create_release", json!({"name": "Spring"}))["id"].take();
    for tool in ["update_page", "suggest_edit", "add_to_release"] {
        for (code, old, new) in [
            ("locked", "Fixed.", "Loose."),
            ("locked", "include: other", "include: third"),
            ("locked", "Free.", "<!-- lock -->"),
            ("hidden", "db.example.com", "elsewhere.example.com"),
            ("no-match", "hunter2", "x"),
        ] {
            let mut arguments = agent.on_current("keys", edit(old, new));
            if tool == "add_to_release" {
                arguments["release"] = release.clone();
            }
            agent.refused(code, tool, arguments);
        }
    }
    let (screen, reviewer) = (suggest(&agent, edit("Free.", "Changed.")), server.person("admin"));
    accept(&reviewer, &screen, &[]);
    assert_has(wiki.exported("keys.md"), "hunter2secret@db.example.com/a\n\nChanged.");
}

#[test]
fn fields_that_clash_stay_the_pages() {
    let wiki = wiki("---\ntags: [a]\n---\nRotate every 30 days.\n");
    let server = wiki.serve();
    let (editor, reviewer) = (server.writer("admin"), server.person("admin"));
    let screen = suggest(&server.writer("reader"), json!({"tags": ["a", "b"]}));
    editor.change("keys", json!({"tags": ["a", "confidential"]}));
    assert_eq!(accept(&reviewer, &screen, &[]).status, 409);
    accept(&reviewer, &screen, &[("action", "edit"), ("content", "Rotate.\n")]);
    let page = editor.page("keys");
    assert_eq!(
        (&page["tags"], &page["text"]),
        (&json!(["a", "confidential"]), &json!("Rotate.\n"))
    );
}

#[test]
fn the_inbox_drops_a_suggestion_whose_page_is_deleted() {
    let wiki = wiki(KEYS);
    wiki.run("plugin enable destructive");
    wiki.run("user add second --group administrators");
    let server = wiki.serve();
    let (agent, reviewer) = (server.writer("admin"), server.person("second"));
    let screen = suggest(&agent, edit("30", "60"));
    assert_has(reviewer.get("/_inbox").text(), &screen);
    agent.call("delete_page", json!({"path": "keys", "reason": "Gone"}));
    assert_lacks(reviewer.get("/_inbox").text(), &screen);
}
