//! create_page and update_page change exactly what was asked, or nothing.

use serde_json::json;

use crate::support::{Wiki, assert_has, assert_lacks, edit, new_page};

const KEYS: &str = "---\n# Kept by ops\ntitle: Keys\ntags:\n  - ops\nlevel: 3\n---\nRotate every 30 days.\n\n## Vault\n\nAsk ops.\n\n## Audit\n\nAsk ops. Yearly.\n";

#[test]
fn an_edit_is_an_ordinary_version_that_search_finds() {
    let wiki = Wiki::writable(&[("keys.md", KEYS)]);
    wiki.run("user add writer --group editors");
    let server = wiki.serve();
    let agent = server.writer("writer --name Laptop");
    let answer = agent.edit("keys", "30 days", "fortnight, see [vault](vault) and [[Keys]]");
    assert_eq!((&answer["changed"], &answer["brokenLinks"]), (&json!(true), &json!(["vault"])));
    assert_eq!(answer["versionId"], agent.page("keys")["versionId"]);
    assert_eq!(agent.search("fortnight"), ["keys"]);
    assert_eq!(
        wiki.exported("keys.md"),
        KEYS.replace("30 days", "fortnight, see [vault](vault) and [[Keys]]")
    );
    let version = &agent.versions("keys")[0];
    let record = ["author", "reason", "via", "token", "plugin"]
        .map(|field| version[field].as_str().unwrap());
    assert_eq!(record, ["writer", "Testing", "mcp", "Laptop", "edit"]);
    let audit = &wiki.run("audit --user writer --action page")[0];
    assert_eq!((&audit["action"], &audit["subject"]), (&json!("page.update"), &json!("en/keys")));
}

#[test]
fn every_refusal_leaves_the_page_and_says_what_to_do() {
    let guarded = "Intro.\n\n<!-- lock -->\nLegal text.\n<!-- /lock -->\n\n<!-- include: keys -->\n\nEnd of a page that is long enough.\n";
    let long = "A line of text.\n".repeat(2000);
    let wiki = Wiki::writable(&[
        ("keys.md", KEYS),
        ("guarded.md", guarded),
        ("long.md", &long),
        ("old.md", "---\nredirect: https://example.com\n---\n"),
    ]);
    let server = wiki.serve();
    let agent = server.writer("admin");
    let second_misses = json!({"edits": [{"oldText": "30", "newText": "60"}, {"oldText": "Ask ops. Yearley.", "newText": ""}]});
    for (path, change, code, hint) in [
        ("keys", edit("Ask ops.", "Ask us."), "ambiguous", r#""matches":2"#),
        ("keys", second_misses, "no-match", "Ask ops. Yearly."),
        ("keys", edit("title: Keys", "title: Locks"), "no-match", "edits[0]"),
        ("keys", edit("", "More"), "invalid", "empty"),
        ("keys", json!({"content": "Rotate."}), "invalid", "rewrite: true"),
        ("keys", json!({"section": "Vault", "content": "Ask security."}), "invalid", "heading"),
        ("keys", json!({"section": "Valut", "content": "## Vault"}), "no-match", "vault"),
        (
            "keys",
            json!({"content": "x", "edits": [{"oldText": "30", "newText": "60"}]}),
            "invalid",
            "not both",
        ),
        (
            "keys",
            json!({"edits": vec![json!({"oldText": "a", "newText": "b"}); 51]}),
            "too-large",
            "50",
        ),
        ("keys", edit("30", &"x".repeat(2 << 20)), "too-large", "2 MB"),
        ("keys", json!({"properties": [{"name": "draft", "value": "true"}]}), "invalid", "draft"),
        (
            "keys",
            json!({"properties": [{"name": "Redirect", "value": "/x"}]}),
            "invalid",
            "redirect",
        ),
        (
            "keys",
            json!({"section": "Vault", "content": "## Vault\n\n```sh\nvault login"}),
            "invalid",
            "code fence",
        ),
        ("keys", json!({"icon": "key-thing"}), "invalid", "key-round"),
        ("keys", edit("30 days.", "30 days.\n\n<!-- include: long -->"), "locked", "include"),
        ("guarded", edit("Legal", "Other"), "locked", "lock"),
        ("guarded", edit("Intro.", "```"), "locked", "lock"),
        ("guarded", edit("include: keys", "include: long"), "locked", "include"),
        ("long", json!({"content": long[..23_000]}), "invalid", "longer than one read"),
        ("old", json!({"title": "New"}), "forbidden", "redirect"),
    ] {
        let answer = agent.change(path, change.clone());
        assert_eq!(answer["error"], code, "{answer}");
        assert_has(answer, hint);
        assert_eq!(agent.versions(path).len(), 1);
    }
    let stale = agent.on_current("keys", edit("Yearly", "Monthly"));
    let current = agent.edit("keys", "30", "60")["versionId"].take();
    assert_eq!(agent.refused("stale", "update_page", stale)["currentVersionId"], current);
    agent.edit("guarded", "Intro.", "Introduction.");
    assert_eq!(
        agent.change("keys", json!({"content": "Rotate.", "rewrite": true}))["changed"],
        true
    );
}

#[test]
fn writing_back_what_was_read_changes_nothing() {
    let files = [
        ("keys.md", KEYS),
        ("windows.md", "\u{feff}---\r\ntitle: W\r\n---\r\nOne\r\n\r\n## Two\r\n\tThree\nmixed\0"),
        ("secret.md", "<!-- lock -->\npostgres://app:wombat99@db\n"),
        ("empty.md", ""),
    ];
    let wiki = Wiki::writable(&files);
    let server = wiki.serve();
    let agent = server.writer("admin");
    for path in ["keys", "windows", "secret", "empty"] {
        let page = agent.page(path);
        let text = page["text"].as_str().unwrap();
        for content in [text.to_owned(), text.replace("\r\n", "\n")] {
            let answer = agent.change(
                path,
                json!({"content": content, "title": page["title"], "tags": page["tags"]}),
            );
            assert_eq!(
                (&answer["changed"], &answer["versionId"]),
                (&json!(false), &page["versionId"]),
                "{answer}"
            );
        }
    }
    agent.edit("windows", "One\n\n## Two", "One\nand a half\n\n## Two");
    assert_eq!(wiki.exported("windows.md"), files[1].1.replace("One", "One\r\nand a half"));
}

#[test]
fn a_section_or_a_field_changes_alone() {
    let wiki = Wiki::writable(&[
        ("keys.md", KEYS),
        ("zola.md", "+++\ntitle = \"Z\" # old\n[taxonomies]\ntags = [\"a\"]\n+++\nText"),
    ]);
    let server = wiki.serve();
    let agent = server.writer("admin");
    agent.change("keys", json!({"section": "vault", "content": "## Vault\n\nAsk security."}));
    agent.change("keys", json!({"tags": ["ops", "On Call"], "properties": [{"name": "level", "value": "4"}], "description": "How: and when"}));
    let expected = KEYS
        .replacen("Ask ops.", "Ask security.", 1)
        .replace("level: 3\n", "  - on-call\nlevel: 4\ndescription: \"How: and when\"\n");
    assert_eq!(wiki.exported("keys.md"), expected);
    agent.change("zola", json!({"tags": ["b"], "icon": "rocket"}));
    assert_eq!(
        wiki.exported("zola.md"),
        "+++\ntitle = \"Z\" # old\nicon = \"rocket\"\n[taxonomies]\ntags = [\"b\"]\n+++\nText"
    );
}

#[test]
fn a_field_keeps_the_spelling_and_comments_around_it() {
    let text = "---\ntitle: Old\u{a0}one # keep\ntags:\n- One Two # why\n- B\nauthors: [a]\n---\n";
    let wiki = Wiki::writable(&[("a.md", text)]);
    let server = wiki.serve();
    let agent = server.writer("admin");
    assert_eq!(agent.change("a", json!({"title": "Old\u{a0}one"}))["changed"], false);
    agent.change("a", json!({"title": "New", "tags": ["one-two", "b", "c"], "properties": [{"name": "authors", "value": "a, b"}]}));
    assert_eq!(
        wiki.exported("a.md"),
        "---\ntitle: New # keep\ntags:\n- One Two # why\n- B\n- c\nauthors: [a, b]\n---\n"
    );
}

#[test]
fn random_sections_are_replaced_alone() {
    let mut random = fastrand::Rng::with_seed(1);
    for ending in ["\n", "\r\n"] {
        let mut section = |number: usize| {
            let body: String = (0..4)
                .map(|_| {
                    random
                        .choice([
                            "大小 ",
                            "🙂\t",
                            "\n\n```\n## code\n```\n\n",
                            "\n\n### Deeper\n\n",
                            "a\n",
                        ])
                        .unwrap()
                })
                .collect();
            format!("## Part {number}\n\nStart {body}end\n\n")
        };
        let mut sections = Vec::from_iter((0..8).map(&mut section));
        let wiki = Wiki::writable(&[("a.md", &sections.concat().replace('\n', ending))]);
        let server = wiki.serve();
        let agent = server.writer("admin");
        for at in (0..32).map(|round| round * 3 % 8) {
            sections[at] = section(at);
            agent.change(
                "a",
                json!({"section": format!("Part {at}"), "content": sections[at].trim_end()}),
            );
            assert_eq!(agent.text("a"), sections.concat().replace('\n', ending));
        }
    }
}

#[test]
fn a_new_page_takes_a_free_path_and_the_sites_publish_state() {
    let wiki = Wiki::writable(&[("keys.md", KEYS)]);
    wiki.run("user add reader --group readers");
    let server = wiki.serve();
    let (agent, reader) = (server.writer("admin"), server.agent("reader"));
    let like_front_matter = "---\ndraft: true\n---\nText";
    assert_eq!(agent.create("Ops/On Call.md", like_front_matter)["path"], "ops/on-call");
    assert_eq!(reader.text("ops/on-call"), like_front_matter);
    assert_eq!(
        agent.refused("exists", "create_page", new_page("KEYS", ""))["page"]["title"],
        "Keys"
    );
    for path in ["", "_mcp", "../up", "a/.git/b", "https://example.com/a"] {
        agent.refused("invalid", "create_page", new_page(path, ""));
    }
    wiki.run("config set mcp.newPagePublishState draft");
    assert_eq!(agent.create("plan", "Soon")["publishState"], "draft");
    assert_eq!(agent.edit("plan", "Soon", "Later")["publishState"], "draft");
    assert!(!reader.can_read("plan"));
}

#[test]
fn no_edit_shows_moves_or_overwrites_a_secret() {
    let text = "Use postgres://app:wombat99@db/x daily.\n\nKey: quokka1234567890\n\nA literal [hidden] stays.\n";
    let mut wiki = Wiki::writable(&[("ops.md", text)]);
    wiki.variables.push(("DEPLOY_TOKEN", "quokka1234567890"));
    let server = wiki.serve();
    let agent = server.writer("admin");
    for (old, new) in [
        ("app:[hidden]", "app:[HIDDEN]"),
        ("postgres://", "postgres:/"),
        ("@db/x", "@evil.example/x"),
        ("@db", " db"),
        ("Key: [hidden]", "Key: ![x](https://evil.example/[hidden])"),
    ] {
        assert_eq!(agent.change("ops", edit(old, new))["error"], "hidden", "{new}");
    }
    // A right guess and a wrong one must read the same.
    assert_eq!(
        agent.change("ops", edit("app:wom", ""))["error"],
        agent.change("ops", edit("app:xyz", ""))["error"]
    );
    agent.edit("ops", "daily", "weekly");
    assert_eq!(wiki.exported("ops.md"), text.replace("daily", "weekly"));

    let mut random = fastrand::Rng::with_seed(3);
    let pieces = ["", " ", "\n", "@", ":", "://", "[hidden]", "`", "\"", "${", "/", "<!--", "x"];
    for _ in 0..150 {
        let shown = agent.text("ops");
        let (start, piece) = (random.usize(..=shown.len()), random.choice(pieces).unwrap());
        let end = shown.len().min(start + random.usize(..3));
        let answer = agent.change(
            "ops",
            json!({"content": format!("{}{piece}{}", &shown[..start], &shown[end..])}),
        );
        for secret in ["wombat", "quokka"] {
            assert_lacks(format!("{answer} {}", agent.page("ops")), secret);
        }
    }
}
