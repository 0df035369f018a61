//! Who may write, how often, and what the audit log keeps of it.

use serde_json::json;

use crate::support::{Agent, Wiki, assert_has, assert_lacks, each, edit, eventually, new_page};

const WRITE_TOOLS: [&str; 5] =
    ["create_page", "update_page", "upload_asset", "move_page", "delete_page"];

#[test]
fn the_mcp_scope_is_a_ceiling() {
    let wiki = Wiki::writable(&[("a.md", "Text")]);
    let server = wiki.serve();
    let (capped, writer) =
        (server.agent("admin --scopes mcp:read,pages:write,assets:write"), server.writer("admin"));
    for tool in WRITE_TOOLS {
        assert!(
            writer.tools().contains(&tool.to_owned()) && !capped.tools().contains(&tool.to_owned())
        );
        assert_eq!(capped.send_call(tool, new_page("b", "")).error(), (200, -32602));
    }
}

#[test]
fn rules_and_confinement_bound_every_write() {
    let wiki = Wiki::writable(&[
        ("team/a.md", "Text"),
        ("team/draft.md", "Text"),
        ("hr/pay.md", "Text"),
        ("open.md", "---\ntags: [open]\n---\nText"),
        ("other.md", "Text"),
    ]);
    let rules = [
        "--allow read:pages,read:source",
        "--deny read:pages --path hr",
        "--allow write:pages --path team",
        "--allow write:pages,write:tags --tag open",
    ];
    wiki.person("member", &rules);
    let server = wiki.serve();
    let (member, confined) = (server.writer("member"), server.writer("admin --write-path team"));
    member.edit("team/a", "Text", "Words");
    member.edit("open", "Text", "Words");
    assert_eq!(member.change("team/a", json!({"tags": ["x"]}))["error"], "forbidden");
    assert_eq!(member.change("open", json!({"tags": []}))["error"], "forbidden");
    let mut tagged = new_page("elsewhere", "");
    tagged["tags"] = json!(["open"]);
    member.refused("forbidden", "create_page", tagged);
    assert_eq!(
        member.attempt("create_page", new_page("hr/pay", "")),
        member.attempt("create_page", new_page("hr/none", ""))
    );
    for agent in [&member, &confined] {
        assert_eq!(agent.change("other", edit("Text", "Words"))["error"], "forbidden");
        agent.refused("forbidden", "create_page", new_page("teams/b", ""));
        agent.refused(
            "forbidden",
            "move_page",
            json!({"path": "team/a", "newPath": "a", "reason": "r"}),
        );
        agent.refused("forbidden", "delete_page", json!({"path": "other", "reason": "r"}));
        agent.refused("forbidden", "upload_asset", json!({"name": "a.txt", "text": "a"}));
    }
    wiki.run_with_input("page protect other", "open sesame\n");
    assert_eq!(member.change("other", edit("Text", "Words"))["error"], "locked");
}

#[test]
fn writes_have_a_rate_that_only_real_ones_use_up() {
    let wiki = Wiki::writable(&[("a.md", "Text")]);
    wiki.run("config set mcp.writesPerMinute 2");
    let server = wiki.serve();
    let agent = server.writer("admin");
    for _ in 0..3 {
        assert_eq!(agent.change("a", edit("Missing", ""))["error"], "no-match");
        assert_eq!(agent.change("a", json!({}))["changed"], false);
    }
    agent.create("b", "");
    agent.create("c", "");
    assert!(
        server.writer("admin").refused("busy", "create_page", new_page("d", ""))["retryAfter"]
            .is_u64()
    );
    assert!(!agent.can_read("d"));
}

#[test]
fn refusals_are_audited_and_a_flood_is_folded() {
    let wiki = Wiki::imported(&[("a.md", "Text")]);
    wiki.run("config set audit.calls true");
    let server = wiki.serve();
    let (stranger, agent) =
        (Agent::new(&server.address, Some("wkc_guess".to_owned())), server.agent("admin"));
    (0..100).for_each(|_| assert_eq!(stranger.request("ping", json!({})).status, 401));
    agent.post(&[("Origin", "https://evil.example")], "{}");
    agent.page("a");
    eventually("the call is audited", || {
        each(&wiki.run("audit --action tool"), "subject") == ["get_page"]
    });
    server.stop();
    let refusals = wiki.run("audit --action refused");
    assert_eq!(each(&refusals, "action").len(), 3);
    assert_has(&refusals, r#"{"repeats":99}"#);
    assert_has(&refusals, "evil.example");
    assert_lacks(&refusals, "wkc_guess");
}
