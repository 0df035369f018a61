//! move_page, delete_page and the recycle bin.

use serde_json::json;

use crate::support::{Wiki, assert_has, each};

#[test]
fn a_move_rewrites_link_targets_and_nothing_else() {
    let index = "[a](ops/keys.md#vault \"ops/keys\") [b](/ops/keys) [[keys|Our keys]] `[c](ops/keys.md)`\r\n\r\n<!-- include: ops/keys -->\r\n\r\n[d]: <ops/keys.md>\r\n[d] ops/keys.md\r\n";
    let files = [
        ("index.md", index),
        (
            "ops/keys.md",
            "---\ntitle: Rotation\n---\n[o](Oncall.md) ![p](../img/Pic.png) [h](/home)",
        ),
        ("ops/Oncall.md", "[k](keys.md)"),
        ("img/Pic.png", "png"),
        ("legal.md", "[k](ops/keys.md)"),
        ("hr/pay.md", "[k](../ops/keys.md)"),
    ];
    let wiki = Wiki::writable(&files);
    wiki.person(
        "mover",
        &[
            "--allow read:pages,read:source,read:assets,write:pages,manage:pages",
            "--deny write:pages --path legal",
            "--deny read:pages --path hr",
        ],
    );
    wiki.run("config set mcp.writesPerMinute 1");
    let server = wiki.serve();
    let agent = server.writer("mover");
    agent.refused(
        "exists",
        "move_page",
        json!({"path": "ops/keys", "newPath": "legal", "reason": "r"}),
    );
    let id = agent.page("ops/keys")["id"].take();
    let moved = agent.move_page("ops/keys", "security/vault/rotation");
    assert_eq!((&moved["id"], &moved["updatedPages"]), (&id, &json!(2)));
    assert_eq!(each(&moved["unfixedPages"], "path"), ["legal"]);
    let expected = "[a](security/vault/rotation.md#vault \"ops/keys\") [b](/security/vault/rotation) [[rotation|Our keys]] `[c](ops/keys.md)`\r\n\r\n<!-- include: security/vault/rotation -->\r\n\r\n[d]: <security/vault/rotation.md>\r\n[d] ops/keys.md\r\n";
    assert_eq!(agent.text("home"), expected);
    assert_eq!(agent.text("ops/oncall"), "[k](../security/vault/rotation.md)");
    assert_eq!(
        agent.text("security/vault/rotation"),
        "[o](../../ops/Oncall.md) ![p](../../img/Pic.png) [h](/home)"
    );
    assert!(!agent.can_read("ops/keys"));
    assert_eq!(wiki.exported("hr/pay.md"), files[5].1);
}

#[test]
fn after_a_move_the_links_also_name_the_exported_files() {
    let index =
        "[x](Docs/Other%20File.md) [[Target]] <a href=\"{{< ref \"Docs/Other%20File\" >}}\">y</a>";
    let wiki = Wiki::writable(&[
        ("index.md", index),
        ("Docs/Other File.md", "Text"),
        ("Target.md", "Text"),
    ]);
    let server = wiki.serve();
    [("docs/other-file", "guides/other-file"), ("target", "renamed")]
        .iter()
        .for_each(|(from, to)| _ = server.writer("admin").move_page(from, to));
    assert_eq!(
        wiki.exported("index.md"),
        index.replace("Docs", "guides").replace("Target", "renamed")
    );
    assert_eq!(
        Vec::from_iter(wiki.tree("out").keys()),
        ["guides/Other File.md", "index.md", "renamed.md"]
    );
}

#[test]
fn a_deleted_page_waits_in_the_bin_with_its_history() {
    let wiki = Wiki::writable(&[("a.md", "quokka")]);
    let server = wiki.serve();
    let agent = server.writer("admin");
    agent.delete("a");
    assert!(!agent.can_read("a") && agent.search("quokka").is_empty());
    assert_eq!(each(&wiki.run("bin"), "deletedBy"), ["admin"]);
    agent.create("a", "Another");
    assert_has(wiki.fail("bin restore a"), "--to");
    wiki.run("bin restore a --to b");
    assert_eq!((agent.search("quokka"), agent.versions("b").len()), (vec!["b".to_owned()], 3));
    assert_has(wiki.fail("bin purge b"), "no such page");
    agent.delete("b");
    wiki.run("bin purge b");
    assert_eq!(wiki.run("bin list"), json!([]));
}
