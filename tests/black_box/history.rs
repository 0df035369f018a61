use serde_json::json;

use crate::support::{Wiki, assert_has, assert_lacks};

#[test]
fn versions_are_listed_read_and_compared() {
    let wiki = Wiki::writable(&[("a.md", "# A\n\nOne <!-- note -->\n\n## B\n\nTwo\n")]);
    wiki.person("viewer", &["--allow read:pages,read:history"]);
    wiki.person("outsider", &["--allow read:pages,read:source"]);
    let server = wiki.serve();
    let agent = server.writer("admin");
    agent.change("a", json!({"edits": [{"oldText": "One", "newText": "Uno"}], "tags": ["new"]}));
    let first = agent.versions("a")[1]["versionId"].clone();
    assert_eq!(
        agent.call("get_version", json!({"path": "a", "versionId": first, "section": "b"}))["text"],
        "## B\n\nTwo\n"
    );
    let compare = json!({"path": "a", "fromVersionId": first});
    let diff = agent.call("diff_versions", compare.clone());
    assert_has(diff["text"].as_str().unwrap(), "-One <!-- note -->\n+Uno <!-- note -->\n");
    assert_eq!(diff["changedFields"], json!({"tags": {"from": null, "to": ["new"]}}));
    assert_lacks(server.agent("viewer").call("diff_versions", compare.clone()), "note");
    server.agent("outsider").refused("forbidden", "diff_versions", compare);
    let other = agent.create("other", "")["versionId"].take();
    agent.refused("not-found", "get_version", json!({"path": "a", "versionId": other}));
    agent.delete("a");
    agent.refused("not-found", "list_versions", json!({"path": "a"}));
}

#[test]
fn no_old_version_shows_what_was_hidden_when_it_was_written() {
    let files = [
        ("hr/moved.md", "salary"),
        ("tagged.md", "---\ntags: [secret]\n---\nsalary"),
        ("draft.md", "---\ndraft: true\n---\nsalary"),
        ("locked.md", "Text"),
    ];
    let wiki = Wiki::writable(&files);
    wiki.person(
        "reader",
        &[
            "--allow read:pages,read:source,read:history",
            "--deny read:pages --path hr",
            "--deny read:pages --tag secret",
        ],
    );
    let server = wiki.serve();
    let (admin, reader) = (server.writer("admin"), server.agent("reader"));
    wiki.run_with_input("page protect locked", "open sesame\n");
    admin.edit("locked", "Text", "salary");
    reader.refused("locked", "list_versions", json!({"path": "locked"}));
    ["hr/moved", "tagged", "locked"]
        .iter()
        .for_each(|path| _ = admin.edit(path, "salary", "public"));
    admin.move_page("hr/moved", "moved");
    admin.change("tagged", json!({"tags": []}));
    wiki.run("page unprotect locked");
    wiki.write("draft.md", "public");
    wiki.run("import docs");
    for (path, visible) in [("moved", 1), ("tagged", 1), ("draft", 1), ("locked", 2)] {
        assert_eq!(reader.versions(path).len(), visible, "{path}");
        for version in admin.versions(path) {
            assert_lacks(
                reader.attempt(
                    "get_version",
                    json!({"path": path, "versionId": version["versionId"]}),
                ),
                "salary",
            );
            assert_lacks(
                reader.attempt(
                    "diff_versions",
                    json!({"path": path, "fromVersionId": version["versionId"]}),
                ),
                "salary",
            );
        }
    }
}
