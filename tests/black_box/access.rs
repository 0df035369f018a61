//! Rules, tokens and switches, changed by commands beside a running server.

use serde_json::json;

use crate::support::{Agent, Wiki, assert_has, sorted};

const FILES: &[(&str, &str)] = &[
    ("open.md", "word"),
    ("hr/pay.md", "word"),
    ("hr/holidays.md", "word"),
    ("hrm.md", "word"),
    ("tagged.md", "---\ntags: Secret\n---\nword"),
    ("draft.md", "---\ndraft: true\n---\nword"),
];

fn readable(agent: &Agent) -> Vec<String> {
    let found = sorted(agent.search("word"));
    let paths = FILES.iter().map(|(name, _)| name.trim_end_matches(".md"));
    assert_eq!(sorted(paths.filter(|path| agent.can_read(path)).collect()), found);
    found
}

#[test]
fn rules_and_confinement_narrow_what_is_read() {
    let wiki = Wiki::imported(FILES);
    wiki.person(
        "staff",
        &[
            "--allow read:pages,read:source",
            "--deny read:pages --path hr",
            "--allow read:pages --exact hr/holidays",
            "--deny read:pages --tag secret",
        ],
    );
    wiki.run("user add editor --group editors");
    let server = wiki.serve();
    assert_eq!(readable(&server.agent("staff")), ["hr/holidays", "hrm", "open"]);
    assert_eq!(readable(&server.agent("editor")).len(), FILES.len());
    assert_eq!(readable(&server.agent("admin --path hr")), ["hr/holidays", "hr/pay"]);
    assert!(
        server
            .agent("admin --scopes mcp:read,glossary:read")
            .tools()
            .iter()
            .all(|tool| tool != "get_page")
    );
}

#[test]
fn every_change_of_access_bites_on_the_next_call() {
    let wiki = Wiki::imported(FILES);
    wiki.run("user add reader --group readers");
    let server = wiki.serve();
    let agent = server.agent("reader");
    let status = || agent.request("ping", json!({})).status;

    assert!(readable(&agent).contains(&"open".into()));
    let rule = wiki.run("rule add --group readers --deny read:pages --exact open");
    assert!(!readable(&agent).contains(&"open".into()));
    wiki.run(&format!("rule remove {}", rule["id"].as_str().unwrap()));
    assert!(agent.can_read("open"));

    for (off, on, tool) in [
        ("plugin disable discover", "plugin enable discover", "list_tags"),
        ("config set features.browse false", "config set features.browse true", "browse_tree"),
        (
            "config set mcp.blockedCapabilities search",
            "config set mcp.blockedCapabilities []",
            "search_pages",
        ),
    ] {
        wiki.run(off);
        assert!(!agent.tools().contains(&tool.into()));
        assert_eq!(agent.send_call(tool, json!({})).error(), (200, -32602));
        wiki.run(on);
        agent.call(tool, json!({}));
    }

    for (off, on, refusal) in [
        ("user disable reader", "user enable reader", 401),
        ("user leave reader readers", "user join reader readers", 403),
        (
            "config set auth.allowPersonalTokens false",
            "config set auth.allowPersonalTokens true",
            401,
        ),
        ("config set mcp.enabled false", "config set mcp.enabled true", 404),
    ] {
        wiki.run(off);
        assert_eq!(status(), refusal, "{off}");
        wiki.run(on);
        assert_eq!(status(), 200, "{on}");
    }

    wiki.run(&format!("token revoke {}", wiki.run("token list")[0]["id"].as_str().unwrap()));
    assert_eq!(status(), 401);
}

#[test]
fn guests_get_in_only_when_allowed_and_a_bad_token_is_never_one() {
    let wiki = Wiki::imported(FILES);
    let server = wiki.serve();
    let guest = server.guest();
    let challenge = guest.request("ping", json!({}));
    assert_eq!(challenge.status, 401);
    assert_has(challenge.header("www-authenticate"), "Bearer");

    wiki.run("config set mcp.allowAnonymous true");
    assert!(readable(&guest).is_empty());
    wiki.run("rule add --group guests --allow read:pages --exact open");
    assert_eq!(readable(&guest), ["open"]);
    assert_eq!(guest.send("POST", "/_mcp?login", &[], "{}").status, 401);
    assert_eq!(
        Agent::new(&server.address, Some("wkc_wrong".into())).request("ping", json!({})).status,
        401
    );
}

#[test]
fn sites_share_no_pages_and_no_tokens() {
    let wiki = Wiki::imported(&[("first.md", "word"), ("../team/second.md", "word")]);
    wiki.run("site add team.example");
    wiki.run("--site team.example import team");
    let server = wiki.serve();
    let search = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "search_pages", "arguments": {"query": "word"}}});
    let (first, second) = (server.agent("admin"), server.agent("admin --site team.example"));
    assert_eq!(first.search("word"), ["first"]);
    let found = second.post(&[("Host", "team.example")], &search).text();
    assert!(found.contains("http://team.example/en/second") && !found.contains("first"), "{found}");
    assert_eq!(first.post(&[("Host", "team.example")], &search).status, 401);
    assert_eq!(second.post(&[], &search).status, 401);
}
