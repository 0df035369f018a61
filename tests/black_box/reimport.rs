//! Importing a folder again, when it and the wiki have both moved on.

use std::fs;

use serde_json::json;

use crate::support::{Wiki, assert_has, each, eventually};

const TEXT: &str = "# Keys\n\nFirst paragraph.\n\nSecond paragraph.\n\nThird paragraph.\n";

#[test]
fn a_served_folder_and_an_agent_both_keep_their_changes() {
    let wiki = Wiki::writable(&[("keys.md", TEXT), ("other.md", "Text")]);
    let server = wiki.serve_with("docs");
    let agent = server.writer("admin");
    agent.edit("keys", "First", "Agent's");
    wiki.write("keys.md", TEXT.replace("Third", "Colleague's"));
    let merged = TEXT.replace("First", "Agent's").replace("Third", "Colleague's");
    eventually("the file is merged", || agent.text("keys") == merged);
    wiki.run("export docs");
    assert_eq!(wiki.read("keys.md"), merged);

    agent.edit("keys", "Second", "Wiki");
    wiki.write("keys.md", merged.replace("Second", "File").replace("Keys", "Locks"));
    eventually("the conflict is listed", || each(&wiki.run("conflicts"), "page") == ["en/keys"]);
    assert_eq!(agent.text("keys"), merged.replace("Second", "Wiki"));
    assert_has(wiki.fail("export docs"), "conflict");
    assert_has(wiki.read("keys.md"), "File paragraph");
    let marked = wiki.run("conflicts show keys.md")["text"].as_str().unwrap().to_owned();
    assert_has(&marked, "<<<<<<< wiki\nWiki paragraph.\n=======\nFile paragraph.\n>>>>>>> file\n");
    fs::write(wiki.root.path().join("marked"), marked).unwrap();
    assert_has(wiki.fail("conflicts resolve keys --with marked"), "markers");
    wiki.run("conflicts resolve keys --keep wiki");
    wiki.run("export docs");
    assert_eq!(wiki.read("keys.md"), merged.replace("Second", "Wiki").replace("Keys", "Locks"));
    fs::remove_file(wiki.file("other.md")).unwrap();
    eventually("the page is deleted", || !agent.can_read("other"));
    assert_eq!(agent.versions("keys").len(), 5);
}

#[test]
fn renamed_files_move_their_pages_and_deleted_ones_can_return() {
    let wiki = Wiki::writable(&[
        ("a.md", TEXT),
        ("b.md", "one\ntwo\nthree\nfour\n"),
        ("c.md", "Old"),
        ("d.md", "Gone"),
        ("pic.png", "png"),
    ]);
    let server = wiki.serve();
    let agent = server.writer("admin");
    let ids = |paths: [&str; 4]| paths.map(|path| agent.page(path)["id"].take());
    let before = ids(["a", "b", "c", "d"]);
    agent.edit("a", "First", "Edited");
    ["a.md", "b.md", "c.md", "d.md", "pic.png"]
        .iter()
        .for_each(|name| fs::remove_file(wiki.file(name)).unwrap());
    [
        ("x/a.md", TEXT),
        ("y.md", "one\ntwo\nthree\n4\n"),
        ("c/index.md", "All new"),
        ("new.md", "Unrelated"),
    ]
    .iter()
    .for_each(|(name, text)| wiki.write(name, text));
    let report = wiki.run("import docs");
    assert_eq!(
        report["pages"],
        json!({"created": 1, "updated": 0, "merged": 0, "moved": 3, "deleted": 1, "unchanged": 0})
    );
    assert_eq!(report["assets"]["deleted"], 1);
    assert_has(agent.text("x/a"), "Edited");
    assert_eq!(each(&wiki.run("bin"), "path"), ["d"]);
    wiki.write("d.md", "Gone");
    wiki.run("import docs");
    assert_eq!(ids(["x/a", "y", "c", "d"]), before);

    fs::rename(wiki.file(""), wiki.root.path().join("away")).unwrap();
    assert_has(wiki.fail("import docs"), "cannot read the folder");
    wiki.write("notes.json", "");
    wiki.run("import docs");
    assert_eq!(wiki.pages().len(), 5);
}

#[test]
fn what_the_wiki_moved_or_deleted_does_not_come_back() {
    let wiki = Wiki::writable(&[("moved.md", TEXT), ("deleted.md", "Text")]);
    let server = wiki.serve();
    let agent = server.writer("admin");
    agent.move_page("moved", "elsewhere");
    agent.delete("deleted");
    assert_eq!(wiki.run("import docs")["pages"]["unchanged"], 2);
    wiki.write("moved.md", TEXT.replace("First", "New"));
    wiki.write("deleted.md", "New text");
    assert_eq!(each(&wiki.run("import docs")["conflicts"], "file"), ["deleted.md"]);
    assert_eq!(wiki.pages(), ["en/elsewhere"]);
    assert_has(agent.text("elsewhere"), "New paragraph");
    wiki.run("conflicts resolve deleted --keep file");
    assert_eq!(agent.text("deleted"), "New text");
    fs::rename(wiki.file("moved.md"), wiki.file("later.md")).unwrap();
    wiki.run("import docs");
    assert_eq!(wiki.pages(), ["en/deleted", "en/later"]);
}

#[test]
fn a_new_draft_flag_or_tag_applies_even_in_a_conflict() {
    let wiki = Wiki::writable(&[("a.md", TEXT)]);
    let server = wiki.serve();
    let agent = server.writer("admin");
    agent.edit("a", "First", "Wiki");
    wiki.write(
        "a.md",
        format!("---\ntags: [secret]\ndraft: true\n---\n{}", TEXT.replace("First", "File")),
    );
    wiki.run("import docs");
    let page = agent.page("a");
    assert_eq!(page["tags"], json!(["secret"]));
    assert_eq!(
        (&page["publishState"], &page["text"]),
        (&json!("draft"), &json!(TEXT.replace("First", "Wiki")))
    );
    wiki.run("conflicts resolve a --keep file");
    assert_eq!(wiki.exported("a.md"), wiki.read("a.md"));
}

#[test]
fn naming_the_locales_later_moves_the_pages_and_a_taken_path_keeps_both() {
    let wiki = Wiki::writable(&[("de/a.md", "Eins"), ("en/b.md", "Two")]);
    wiki.run("import docs --locales en,de");
    assert_eq!(wiki.pages(), ["de/a", "en/b"]);
    wiki.serve().writer("admin").create("c", "From the wiki");
    wiki.write("en/c.md", "From the folder");
    assert_has(&wiki.run("import docs")["notes"], "c is taken, so it is at c-2");
    wiki.run("export docs");
    assert_eq!(wiki.read("en/c.md"), "From the folder");
    assert_has(wiki.read("en/c-2.md"), "From the wiki");
    assert_eq!(wiki.run("import docs")["pages"]["unchanged"], 4);
}
