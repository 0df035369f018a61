//! A first import of folders as people keep them.

use std::process::Command;

use serde_json::json;

use crate::support::{Wiki, assert_has, each, sorted};

#[test]
fn every_file_arrives_under_its_path_and_again_nothing_changes() {
    let wiki = Wiki::with_files(&[
        ("README.md", "# Handbook"),
        ("Ops/On Call.markdown", ""),
        ("ops/_index.md", "Ops"),
        ("_Sidebar.md", "Side"),
        ("v1.2 (beta) 🎉.mdx", "import A from './a'\n\nText"),
        ("build/tools.md", "Kept"),
        ("guide.md", "One"),
        ("guide/index.md", "Other"),
        ("logo.png", "png"),
        (".gitignore", "private/\n"),
        ("private/pay.md", "No"),
        (".obsidian/notes.md", "No"),
        ("node_modules/a/README.md", "No"),
    ]);
    let report = wiki.run("import docs");
    let paths = [
        "build/tools",
        "guide",
        "guide/index",
        "home",
        "ops",
        "ops/on-call",
        "sidebar",
        "v1.2-(beta)-🎉",
    ];
    assert_eq!(wiki.pages(), paths.map(|path| format!("en/{path}")));
    assert_eq!((&report["pages"]["created"], &report["assets"]["created"]), (&json!(8), &json!(1)));
    assert_eq!(each(&report["notes"], "file"), ["guide/index.md"]);

    let before = wiki.run("page list");
    assert_eq!(wiki.run("import docs")["pages"]["unchanged"], 8);
    assert_eq!(wiki.run("page list"), before);
}

#[test]
fn text_comes_back_as_it_was_saved() {
    let files = [
        ("crlf.md", "---\r\ntitle: Crlf\r\n---\r\n", "\r\n# One\r\n\ttab  \r\n"),
        ("bom.md", "\u{feff}---\ntitle: Bom\n---\n", "e\u{301} 日本語 🎉"),
        ("nul.md", "", "a\0b\n"),
        ("empty.md", "", ""),
        ("rule.md", "", "---\n\nA rule, not front matter.\n\n---\n"),
        ("toml.md", "+++\ntitle = 'Toml'\n+++\n", "Text\n\n\n"),
    ];
    let wiki = Wiki::with_files(&[]);
    files.iter().for_each(|(name, front, text)| wiki.write(name, [*front, *text].concat()));
    let server = wiki.serve_with("docs");
    let agent = server.agent("admin");
    for (name, _, text) in files {
        assert_eq!(agent.text(name.trim_end_matches(".md")), text);
    }
}

#[test]
fn front_matter_gives_fields_even_when_it_is_invalid() {
    let wiki = Wiki::imported(&[
        (
            "a.md",
            "---\ntitle: Module: mu\ntags: One, Two Words\npublished: true\ndateCreated: 2020-01-02T03:04:05Z\ndate: 2021-02-03\n---\n",
        ),
        ("b.md", "---\ntitle: 404\ntitle: 405\ndraft: true\nowner: ops\n---\n"),
        ("c.md", "---\ntags: [open\n---\n# From the heading"),
        ("Plain Name.md", "Text"),
    ]);
    let server = wiki.serve();
    let agent = server.agent("admin");
    let a = agent.page("a");
    assert_eq!(
        json!([a["title"], a["tags"], a["publishState"], a["createdAt"], a["updatedAt"]]),
        json!([
            "Module: mu",
            ["one", "two-words"],
            "published",
            "2020-01-02T03:04:05Z",
            "2021-02-03T00:00:00Z"
        ])
    );
    let b = agent.page("b");
    assert_eq!(
        json!([b["title"], b["publishState"], b["properties"]]),
        json!(["405", "draft", {"owner": "ops"}])
    );
    let c = agent.page("c");
    assert_eq!(json!([c["title"], c["publishState"]]), json!(["From the heading", "draft"]));
    assert_eq!(agent.page("Plain Name")["title"], "Plain Name");
}

#[test]
fn git_history_dates_pages_that_do_not_date_themselves() {
    let wiki = Wiki::with_files(&[("a.md", "One")]);
    let git = |words: &str, date: &str| {
        let mut git = Command::new("git");
        git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(words.split(' '));
        assert!(
            git.current_dir(wiki.file(""))
                .env("GIT_AUTHOR_DATE", date)
                .output()
                .unwrap()
                .status
                .success()
        );
    };
    for words in ["init", "add .", "commit -m one"] {
        git(words, "2019-05-06T07:08:09Z");
    }
    wiki.write("a.md", "Two");
    git("commit -a -m two", "2022-01-01T00:00:00Z");
    let server = wiki.serve_with("docs");
    let page = server.agent("admin").page("a");
    assert_eq!(
        json!([page["createdAt"], page["updatedAt"]]),
        json!(["2019-05-06T07:08:09Z", "2022-01-01T00:00:00Z"])
    );
}

#[test]
fn folders_are_locales_only_when_they_share_pages() {
    let translated = Wiki::imported(&[("en/a.md", ""), ("en/b.md", ""), ("de/a.md", "")]);
    assert_eq!(translated.pages(), ["de/a", "en/a", "en/b"]);
    assert_eq!(translated.run("config get site.locales"), json!(["en", "de"]));

    let departments = Wiki::with_files(&[("hr/pay.md", ""), ("it/vpn.md", "")]);
    assert_has(&departments.run("import docs")["advice"], "--locales");
    assert_eq!(departments.pages(), ["en/hr/pay", "en/it/vpn"]);

    let named = Wiki::with_files(&[("a.md", ""), ("de/b.md", ""), ("hr/pay.md", "")]);
    named.run("import docs --locale fr --locales de");
    assert_eq!(named.pages(), ["de/b", "fr/a", "fr/hr/pay"]);
}

#[test]
fn links_resolve_in_every_form() {
    let wiki = Wiki::with_files(&[
        (
            "notes/start.md",
            "[[Target Page]] [[label|Titled]] [[deep/other#Part|x]] ![[pic.png]] [r](../ref/Target%20Page.md#a) [p](/docs/ref/deep/other/) [[Nowhere]] <https://example.com>",
        ),
        ("ref/Target Page.md", "[back](/docs/notes/start)"),
        ("ref/deep/other.md", "# Titled"),
        ("img/pic.png", "png"),
    ]);
    assert_has(&wiki.run("import docs")["advice"], "/docs/");
    let server = wiki.serve();
    let agent = server.agent("admin --scopes mcp:read,pages:read,assets:read");
    let links = agent.call("get_page_links", json!({"path": "notes/start"}));
    let urls =
        each(&links["links"], "url").into_iter().map(|url| url.replace(&server.url("/"), ""));
    let (target, other) = ("en/ref/target-page", "en/ref/deep/other");
    assert_eq!(
        Vec::from_iter(urls),
        [target, other, other, "_files/img/pic.png", target, other, "", ""]
    );
    assert_eq!(links["links"][6], json!({"href": "Nowhere", "exists": false}));
    assert_eq!(links["links"][7]["external"], true);
    assert_eq!(
        agent.paths("get_backlinks", json!({"path": "notes/start"}), "backlinks"),
        ["ref/target-page"]
    );
    assert_eq!(
        agent.paths("get_backlinks", json!({"path": "ref/deep/other"}), "backlinks"),
        ["notes/start"]
    );
}

#[test]
#[cfg(unix)]
fn unreadable_files_are_named_and_the_rest_arrive() {
    let wiki = Wiki::with_files(&[("good.md", "Good"), ("../outside.md", "Outside")]);
    wiki.write("latin1.md", b"one\ncaf\xe9");
    wiki.write("huge.md", "x".repeat(3 << 20));
    std::os::unix::fs::symlink("../outside.md", wiki.file("leaves.md")).unwrap();
    std::os::unix::fs::symlink("gone.md", wiki.file("dangling.md")).unwrap();
    let report = wiki.fail("import docs");
    let failed = report.lines().filter_map(|line| line.strip_prefix("FAILED "));
    assert_eq!(
        sorted(failed.collect()),
        [
            "dangling.md: it is a symbolic link to nothing",
            "huge.md: it is larger than the limit of 2 MB",
            "latin1.md: it is not UTF-8 text (line 2); save it as UTF-8"
        ]
    );
    assert_eq!(wiki.pages(), ["en/good"]);
    assert_has(wiki.fail("import missing"), "cannot read the folder \"missing\"");
}

#[test]
fn a_second_folder_needs_a_path_of_its_own() {
    let wiki = Wiki::imported(&[("a.md", ""), ("../team/a.md", ""), ("../team/index.md", "")]);
    assert_has(wiki.fail("import team"), "--into");
    wiki.run("import team --into Team");
    assert_eq!(wiki.pages(), ["en/a", "en/team", "en/team/a"]);
}
