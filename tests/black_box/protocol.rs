//! `/_mcp` on the wire.

use serde_json::{Value, json};

use crate::support::{Agent, Reply, Wiki, assert_has, assert_lacks};

fn message(method: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method})
}

fn in_2026(agent: &Agent, method: &str, mut params: Value, headers: &[(&str, &str)]) -> Reply {
    params["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let headers =
        [&[("MCP-Protocol-Version", "2026-07-28"), ("Mcp-Method", method)], headers].concat();
    agent.post(&headers, json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
}

#[test]
fn the_2025_revisions_shake_hands_and_only_the_oldest_takes_batches() {
    let wiki = Wiki::imported(&[]);
    let server = wiki.serve();
    let agent = server.agent("admin");
    for (asked, answered) in
        [("2025-03-26", "2025-03-26"), ("2025-06-18", "2025-06-18"), ("2024-11-05", "2025-11-25")]
    {
        let reply = agent.request("initialize", json!({ "protocolVersion": asked }));
        assert_eq!(reply.json()["result"]["protocolVersion"], answered);
        assert_eq!(reply.header("mcp-session-id"), "");
    }
    let notification = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
    let accepted = agent.post(&[], &notification);
    assert_eq!((accepted.status, accepted.text()), (202, String::new()));

    let batch = json!([message("ping"), notification, message("unknown")]);
    let answers = agent.post(&[], &batch).json();
    assert_eq!(
        json!([answers[0]["result"], answers[1]["error"]["code"], answers[2]]),
        json!([{}, -32601, null])
    );
    assert_eq!(
        agent.post(&[("MCP-Protocol-Version", "2025-06-18")], &batch).error(),
        (400, -32600)
    );
    assert_eq!(agent.post(&[], Value::from(vec![message("ping"); 51])).error(), (400, -32600));
    assert_eq!(agent.post(&[("MCP-Protocol-Version", "1999-01-01")], message("ping")).status, 400);
    assert_eq!(
        agent.request("resources/read", json!({"uri": "wiki://en/none"})).error(),
        (200, -32002)
    );
}

#[test]
fn the_2026_revision_checks_headers_against_the_body() {
    let wiki = Wiki::imported(&[]);
    let server = wiki.serve();
    let agent = server.agent("admin");
    let found = &in_2026(&agent, "server/discover", json!({}), &[]).json()["result"];
    assert_eq!(
        json!([found["resultType"], found["cacheScope"], found["supportedVersions"][0]]),
        json!(["complete", "private", "2026-07-28"])
    );
    let call = |headers| in_2026(&agent, "tools/call", json!({"name": "list_tags"}), headers);
    assert_eq!(
        call(&[("Mcp-Name", "=?base64?bGlzdF90YWdz?=")]).json()["result"]["resultType"],
        "complete"
    );
    assert_eq!(call(&[("Mcp-Name", "get_page")]).error(), (400, -32020));
    assert_eq!(call(&[]).error(), (400, -32020));
    assert_eq!(in_2026(&agent, "ping", json!({}), &[]).error(), (404, -32601));
    assert_eq!(
        agent.post(&[("MCP-Protocol-Version", "2026-07-28")], message("tools/list")).error(),
        (400, -32602)
    );
    let uri = "wiki://en/none";
    assert_eq!(
        in_2026(&agent, "resources/read", json!({ "uri": uri }), &[("Mcp-Name", uri)]).error().1,
        -32602
    );
}

#[test]
fn bad_requests_are_explained_and_the_server_goes_on() {
    let wiki = Wiki::imported(&[("5.md", "Five")]);
    let server = wiki.serve();
    let agent = server.agent("admin");
    assert_eq!(agent.post(&[], "{\"jsonrpc\":").error(), (400, -32700));
    assert_eq!(agent.post(&[], "[".repeat(100_000)).error(), (400, -32700));
    assert_eq!(agent.post(&[], json!({"id": 1})).error(), (400, -32600));
    let large = agent.post(&[], " ".repeat(6 << 20));
    assert_eq!(large.status, 413);
    assert_has(large.text(), "5 MB");
    let get = agent.get("/_mcp");
    assert_eq!((get.status, get.header("allow")), (405, "POST"));

    for (arguments, named) in [
        (json!({"qurey": "x"}), "qurey"),
        (json!({"limit": 26}), "limit"),
        (json!({"query": 5}), "query"),
        (json!({"properties": [{"name": "a"}]}), "properties.0.value"),
    ] {
        assert_has(&agent.refused("invalid", "search_pages", arguments)["message"], named);
    }
    let mended = json!({"query": "five", "limit": "1", "locales": "[\"en\"]", "tags": null});
    assert_eq!(agent.paths("search_pages", mended, "results"), ["5"]);
    assert_eq!(agent.text("5"), "Five");
    assert_eq!(
        agent
            .send("POST", "/_mcp/?x=1", &[("Accept", "text/html")], &message("ping").to_string())
            .status,
        200
    );
}

#[test]
fn only_configured_hosts_and_origins_are_served() {
    let wiki = Wiki::imported(&[("a.md", "")]);
    let server = wiki.serve_with("--public-url https://wiki.example.com");
    let agent = server.agent("admin");
    for (headers, status) in [
        (&[("Host", "wiki.example.com"), ("Origin", "https://wiki.example.com")][..], 200),
        (&[("Origin", "https://claude.ai")], 200),
        (&[("Origin", "https://other.example")], 403),
        (&[("Origin", "null")], 403),
        (&[("Host", "localhost:1"), ("Origin", "http://localhost:1")], 403),
        (&[("Host", "other.example")], 403),
    ] {
        assert_eq!(agent.post(headers, message("ping")).status, status, "{headers:?}");
    }
    let preflight = server.guest().send("OPTIONS", "/_mcp", &[("Origin", "https://claude.ai")], "");
    assert_eq!(preflight.header("access-control-allow-origin"), "https://claude.ai");
    assert_eq!(agent.page("a")["url"], "https://wiki.example.com/en/a");
}

#[test]
fn a_person_has_one_bucket_and_a_guest_one_for_each_address() {
    let wiki = Wiki::imported(&[]);
    for setting in ["rateLimitBurst 3", "rateLimitPerMinute 1", "allowAnonymous true"] {
        wiki.run(&format!("config set mcp.{setting}"));
    }
    let forwarded = |agent: &Agent| {
        let statuses = (1..=4).map(|last| {
            agent.post(&[("X-Forwarded-For", &format!("192.0.2.{last}"))], message("ping"))
        });
        Vec::from_iter(statuses.map(|reply| reply.status))
    };
    let server = wiki.serve();
    assert_eq!(server.agent("admin").post(&[], Value::from(vec![message("ping"); 3])).status, 200);
    let refused = server.agent("admin").post(&[], message("ping"));
    assert_eq!(refused.status, 429);
    assert_has(refused.text(), &format!("Wait {} s", refused.header("retry-after")));
    assert_eq!(forwarded(&server.guest()), [200, 200, 200, 429]);
    drop(server);
    assert_eq!(forwarded(&wiki.serve_with("--trusted-proxy 127.0.0.1").guest()), [200; 4]);
}

#[test]
fn the_home_page_names_the_site_only_to_its_readers() {
    let wiki = Wiki::imported(&[(
        "index.md",
        "---\ntitle: Nightjar\ndescription: A plan\ntags: [conf]\n---\nText",
    )]);
    wiki.run("user add reader --group readers");
    let server = wiki.serve();
    let told = || server.agent("reader").request("initialize", json!({})).text();
    assert_has(told(), r#"wiki \"Nightjar\". A plan"#);
    wiki.run("rule add --group readers --deny read:pages --tag conf");
    for text in
        [told(), server.guest().get("/_login").text(), server.person("reader").get("/").text()]
    {
        assert!(
            !text.contains("Nightjar") && !text.contains("A plan") && text.contains("docs"),
            "{text}"
        );
    }
    wiki.run("config set site.title Handbook");
    assert_has(told(), "Handbook");
}

#[test]
fn instructions_fit_the_caller() {
    let wiki = Wiki::imported(&[("style.md", "Write in short sentences."), ("hr/pay.md", "")]);
    wiki.run("config set mcp.guidelinesPath style");
    let server = wiki.serve();
    let instructions = |agent: Agent| {
        agent.request("initialize", json!({})).json()["result"]["instructions"].clone()
    };
    let all = instructions(server.agent("admin"));
    for part in ["You act for admin", "search_pages", "/en/style", "short sentences"] {
        assert_has(&all, part);
    }
    wiki.run("plugin disable discover");
    let confined = instructions(server.agent("admin --path hr"));
    for part in ["search_pages", "style", "short sentences"] {
        assert_lacks(&confined, part);
    }
}

#[test]
fn every_tool_has_a_title_and_all_four_hints() {
    let wiki = Wiki::imported(&[]);
    let server = wiki.serve();
    let list = server.agent("admin").request("tools/list", json!({})).json();
    let hints = json!({"readOnlyHint": true, "destructiveHint": false, "idempotentHint": true, "openWorldHint": false});
    assert!(list["result"]["tools"][7].is_object());
    for tool in list["result"]["tools"].as_array().unwrap() {
        assert!(tool["title"].is_string() && tool["inputSchema"]["type"] == "object", "{tool}");
        assert_eq!(tool["annotations"], hints);
    }
}
