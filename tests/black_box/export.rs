use serde_json::json;

use crate::support::{Wiki, assert_has};

const FILES: &[(&str, &str)] = &[
    ("README.md", "\u{feff}# Home\r\n\r\nText\0"),
    (
        "Ops Team/On Call.MD",
        "---\ntitle: Module: mu # sic\n\ntags: a, b\n---\n<!-- note -->\nOld word",
    ),
    ("Ops Team/on-call.md", ""),
    ("Ops Team/Chart 1.PNG", "png"),
    ("_drafts/next.mdx", "+++\ndraft = true\n+++\n"),
];

#[test]
fn a_fresh_export_gives_back_every_byte_and_overwrites_nobodys_work() {
    let wiki = Wiki::writable(FILES);
    wiki.run("export out");
    assert_eq!(wiki.tree("out"), wiki.tree("docs"));
    wiki.serve().writer("admin").edit("home", "Text", "Words");
    std::fs::write(wiki.root.path().join("out/_drafts/next.mdx"), "Mine").unwrap();
    assert_has(wiki.fail("export out"), "FAILED _drafts/next.mdx");
    let mut expected = wiki.tree("docs");
    expected.extend([
        ("README.md".into(), FILES[0].1.replace("Text", "Words")),
        ("_drafts/next.mdx".into(), "Mine".into()),
    ]);
    assert_eq!(wiki.tree("out"), expected);
    assert_has(wiki.fail("export docs/copy"), "twice");
    assert!(!wiki.file("copy").exists());
}

#[test]
fn the_imported_folder_gets_only_the_wikis_changes_and_they_make_no_echo() {
    let files = [
        ("Ops Team/Keys.md", "Old"),
        ("Ops Team/Move.md", "Moves"),
        ("old/gone.md", "Goes"),
        ("raced.md", "Old\n\nText"),
        ("private.md", "Text"),
    ];
    let wiki = Wiki::writable(&files);
    let server = wiki.serve();
    let agent = server.writer("admin");
    agent.edit("ops-team/keys", "Old", "New");
    agent.edit("raced", "Old", "New");
    agent.move_page("ops-team/move", "archive/move");
    agent.delete("old/gone");
    agent.create("ops-team/new", "---\ntags: [x]\n---\n");
    agent.call("upload_asset", json!({"path": "ops-team", "name": "data.json", "text": "{}"}));
    wiki.run_with_input("page protect private", "open sesame\n");
    wiki.write("raced.md", "Old\n\nTheirs");
    assert_has(wiki.fail("export docs"), "FAILED raced.md: it has changed");
    let expected = [
        ("Ops Team/Keys.md", "New"),
        ("Ops Team/data.json", "{}"),
        ("Ops Team/new.md", "---\ntitle: New\n---\n---\ntags: [x]\n---\n"),
        ("archive/Move.md", "Moves"),
        ("private.md", "---\ndraft: true\n---\nText"),
        ("raced.md", "Old\n\nTheirs"),
    ];
    assert_eq!(
        wiki.tree("docs"),
        expected.map(|(name, text)| (name.to_owned(), text.to_owned())).into()
    );
    let report = wiki.run("import docs");
    assert_eq!(
        (&report["pages"]["merged"], &report["pages"]["unchanged"], &report["assets"]["deleted"]),
        (&json!(1), &json!(4), &json!(0))
    );
    assert_eq!(wiki.run("export docs")["pages"]["updated"], 1);
    assert_eq!(wiki.read("raced.md"), "New\n\nTheirs");
    wiki.write("private.md", "---\ndraft: true\n---\nWords");
    wiki.run("import docs");
    let private = agent.page("private");
    assert_eq!(
        (&private["publishState"], &private["text"]),
        (&json!("published"), &json!("Words"))
    );

    let copy = Wiki::imported(&expected);
    assert_eq!(copy.serve().agent("admin").text("ops-team/new"), "---\ntags: [x]\n---\n");
}

#[test]
fn new_pages_join_their_locales_folder_and_their_sources() {
    let wiki = Wiki::writable(&[("en/a.md", "A"), ("zh_CN/a.md", "甲")]);
    std::fs::create_dir(wiki.root.path().join("more")).unwrap();
    std::fs::write(wiki.root.path().join("more/B.md"), "B").unwrap();
    wiki.run("import more --into team");
    let server = wiki.serve();
    ["zh-cn/b", "c", "team/d"].iter().for_each(|path| _ = server.writer("admin").create(path, ""));
    wiki.run("export out");
    assert_eq!(
        Vec::from_iter(wiki.tree("out").keys()),
        ["en/a.md", "en/c.md", "team/B.md", "team/d.md", "zh_CN/a.md", "zh_CN/b.md"]
    );
    wiki.run("export more");
    assert_eq!(Vec::from_iter(wiki.tree("more").keys()), ["B.md", "d.md"]);
}
