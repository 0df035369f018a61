//! get_page and the resource template.

use serde_json::json;

use crate::support::{Wiki, assert_has, assert_lacks, each};

const GUIDE: &str = "---\ntitle: Keys\nowner: ops\n---\nIntro <!-- private note -->\n\n# Rotate {#turn}\n\n```sh\n# no heading\n```\n\n## Steps\n\nOne\n\n# Revoke\n\n## Steps\n\nTwo\n";

#[test]
fn a_page_is_found_by_every_name_and_read_by_section() {
    let wiki = Wiki::imported(&[("en/ops/keys.md", GUIDE), ("de/ops/keys.md", "# Schlüssel")]);
    let server = wiki.serve();
    let agent = server.agent("admin");
    let page = agent.page("ops/keys");
    assert_eq!(each(&page["outline"], "anchor"), ["turn", "steps", "revoke", "steps-1"]);
    assert_eq!(page["url"], server.url("/en/ops/keys"));
    assert_eq!(each(&page["translations"], "title"), ["Schlüssel"]);
    for name in [
        json!({"id": page["id"]}),
        json!({"url": page["url"]}),
        json!({"url": "/ops/Keys.md?x=1"}),
        json!({"path": "/OPS/keys/", "locale": "EN"}),
    ] {
        assert_eq!(agent.call("get_page", name), page);
    }

    let section = |name: &str| json!({"path": "ops/keys", "section": name});
    let part = agent.call("get_page", section("# REVOKE"));
    assert_eq!(part["text"], "# Revoke\n\n## Steps\n\nTwo\n");
    assert!(part["properties"].is_null() && part["translations"].is_null());
    assert_eq!(agent.call("get_page", json!({"url": server.url("/en/ops/keys#revoke")})), part);
    let ambiguous = agent.refused("ambiguous", "get_page", section("Steps"));
    assert_eq!(each(&ambiguous["candidates"], "anchor"), ["steps", "steps-1"]);
    agent.refused("no-match", "get_page", section("no heading"));
    assert!(agent.call("get_page", json!({"path": "ops/keys", "length": 0}))["text"].is_null());
    agent.refused("invalid", "get_page", json!({"url": "https://example.com/en/ops/keys"}));
    agent.refused("invalid", "get_page", json!({}));

    let resource = agent.request("resources/read", json!({"uri": "wiki://en/ops/keys"})).json();
    assert_eq!(resource["result"]["contents"][0]["text"], page["text"]);
}

#[test]
fn long_answers_fit_the_budget_and_add_up_to_the_whole() {
    let text: String =
        (0..150).map(|n| format!("## Part {n} 🎉\r\n\r\n日本語 \"text\"\r\n")).collect();
    let wiki = Wiki::imported(&[("long.md", &text)]);
    wiki.run("config set mcp.maxResultChars 1000");
    let server = wiki.serve();
    let agent = server.agent("admin");
    let (mut whole, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let arguments = json!({"path": "long", "offset": offset});
        let reply = agent.send_call("get_page", arguments.clone()).json();
        assert!(each(&reply["result"]["content"], "text").concat().chars().count() <= 1000);
        let part = agent.call("get_page", arguments);
        whole += part["text"].as_str().unwrap();
        offset = part["content"]["nextOffset"].clone();
    }
    assert_eq!(whole, text);
}

#[test]
fn without_the_source_a_reader_gets_what_readers_see() {
    let host =
        "Top <!-- private note -->\n\n<!-- include: shared -->\n\n<!-- include: hr/pay -->\n";
    let wiki =
        Wiki::imported(&[("host.md", host), ("shared.md", "Shared"), ("hr/pay.md", "Salary")]);
    wiki.person("viewer", &["--allow read:pages", "--deny read:pages --path hr"]);
    let server = wiki.serve();
    let page = server.agent("viewer").page("host");
    assert_eq!(page["content"]["format"], "rendered");
    assert_has(&page["text"], "Shared");
    for hidden in ["private note", "Salary", "hr/pay"] {
        assert_lacks(&page, hidden);
    }
    let admin = server.agent("admin");
    assert_eq!(admin.paths("get_backlinks", json!({"path": "shared"}), "backlinks"), ["host"]);
    assert_eq!(admin.search("Salary"), ["hr/pay"]);
}

#[test]
fn a_redirect_is_followed_once() {
    let wiki = Wiki::imported(&[
        ("older.md", "---\nredirect: /old\n---\n"),
        ("old.md", "---\nredirect: /new\n---\n"),
        ("away.md", "---\nredirect: https://example.com/x\n---\n"),
        ("new.md", "Here"),
    ]);
    let server = wiki.serve();
    let agent = server.agent("admin");
    let page = agent.page("old");
    assert_eq!(
        json!([page["text"], page["redirectedFrom"]]),
        json!(["Here", server.url("/en/old")])
    );
    assert_eq!(agent.page("older")["redirect"], "/new");
    assert_eq!(agent.page("away")["redirect"], "https://example.com/x");
}

#[test]
fn a_protected_page_shows_readers_only_its_title_and_description() {
    let vault = "---\ntitle: Vault\ndescription: Codes\ntags: [zebra]\nowner: zebra\n---\n# Zebra\n\n[z](/other)";
    let wiki = Wiki::imported(&[("vault.md", vault), ("other.md", "")]);
    wiki.run_with_input("page protect vault", "open sesame\n");
    wiki.run("user add reader --group readers");
    let server = wiki.serve();
    let reader = server.agent("reader");
    assert_eq!(reader.page("vault")["isLocked"], true);
    assert_eq!(reader.search("codes"), ["vault"]);
    assert!(reader.search("zebra").is_empty());
    for (tool, arguments) in [
        ("get_page", json!({"path": "vault"})),
        ("get_page_links", json!({"path": "vault"})),
        ("search_pages", json!({"query": "vault"})),
        ("list_tags", json!({})),
        ("list_properties", json!({})),
    ] {
        assert_lacks(reader.attempt(tool, arguments).to_string().to_lowercase(), "zebra");
    }
    assert!(reader.paths("get_backlinks", json!({"path": "other"}), "backlinks").is_empty());
    assert_has(server.agent("admin").text("vault"), "Zebra");
    wiki.run("page unprotect vault");
    assert_eq!(reader.search("zebra"), ["vault"]);
}
