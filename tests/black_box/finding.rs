//! The `discover` tools.

use serde_json::json;

use crate::support::{Wiki, each, sorted};

#[test]
fn a_question_leads_to_the_section_that_answers_it() {
    let pods = "# Pods\n\nA pod groups containers.\n\n## Restart delays\n\nA failing container restarts after a delay, set by `maxRestartPeriod`.\n";
    let wiki = Wiki::imported(&[
        ("pods.md", pods),
        ("periods.md", "The max restart period, and another period. <!-- invisible -->"),
        ("flags.md", "Pass `--dry-run` to C++ tools. [link](/unseen-target)"),
        ("tokyo.md", "コンテナの再起動について"),
        ("quiet.md", "---\nsearch: false\n---\nA failing container"),
    ]);
    let server = wiki.serve();
    let agent = server.agent("admin");
    let found = agent
        .call("search_pages", json!({"query": "Why do my failed containers keep restarting?"}));
    let hit = &found["results"][0];
    assert_eq!(json!([hit["path"], hit["section"]]), json!(["pods", "restart-delays"]));
    assert!(hit["snippet"].as_str().unwrap().contains("**failing container restarts**"), "{hit}");
    assert_eq!(agent.search("maxRestartPeriod"), ["pods", "periods"]);
    assert_eq!(agent.search("\"another period\" pod"), ["periods"]);
    assert_eq!(agent.search("--dry-run"), ["flags"]);
    assert_eq!(agent.search("C++"), ["flags"]);
    assert_eq!(agent.search("再起動"), ["tokyo"]);
    assert_eq!(agent.search("contianer"), ["pods"]);
    assert!(agent.search("invisible unseen \" AND (*:").is_empty());
    agent.refused("too-large", "search_pages", json!({"query": "x".repeat(2001)}));
}

#[test]
fn filters_and_lists_agree() {
    let page = |tags: &str, owner: &str, year: u32| {
        format!("---\ntags: [{tags}]\nowner: {owner}\nupdated: {year}-01-01\n---\nword")
    };
    let wiki = Wiki::imported(&[
        ("en/hr/pay.md", &page("a, b", "people", 2021)),
        ("en/hrm.md", &page("a", "people", 2022)),
        ("en/ops/db/backup.md", &page("c", "ops", 2023)),
        ("de/hr/pay.md", &page("b", "people", 2020)),
    ]);
    let server = wiki.serve();
    let agent = server.agent("admin");
    for (mut filter, expected) in [
        (json!({"path": "hr", "locales": ["en"]}), &["hr/pay"][..]),
        (json!({"tags": ["A", "b"]}), &["hr/pay"]),
        (json!({"tags": ["a", "c"], "tagsMatch": "any"}), &["hr/pay", "hrm", "ops/db/backup"]),
        (json!({"properties": [{"name": "owner", "value": "ops"}]}), &["ops/db/backup"]),
    ] {
        assert_eq!(sorted(agent.paths("search_pages", filter.clone(), "results")), expected);
        filter["query"] = "word".into();
        assert_eq!(sorted(agent.paths("search_pages", filter, "results")), expected);
    }
    let second = agent.call("search_pages", json!({"limit": 1, "offset": 1}));
    assert_eq!(
        json!([second["totalHits"], second["nextOffset"], second["results"][0]["path"]]),
        json!([4, 2, "hrm"])
    );
    assert_eq!(
        agent.paths("recent_changes", json!({"since": "2022-01-01"}), "results"),
        ["ops/db/backup", "hrm"]
    );
    assert_eq!(
        agent.call("list_tags", json!({}))["tags"],
        json!([{"tag": "a", "count": 2}, {"tag": "b", "count": 2}, {"tag": "c", "count": 1}])
    );
    assert_eq!(
        agent.call("list_properties", json!({}))["properties"][0],
        json!({"name": "owner", "count": 4, "values": ["people", "ops"]})
    );
    let tree = agent.call("browse_tree", json!({"depth": 2}));
    assert_eq!(each(&tree["items"], "path"), ["hr", "hrm", "ops"]);
    assert_eq!(
        tree["items"][2]["children"],
        json!([{"path": "ops/db", "title": "db", "isPage": false, "isFolder": true}])
    );
}

#[test]
fn an_import_beside_the_server_is_found_by_the_next_search() {
    let wiki = Wiki::imported(&[("a.md", "aardvark")]);
    let server = wiki.serve();
    let agent = server.agent("admin");
    assert_eq!(agent.search("aardvark"), ["a"]);
    wiki.write("a.md", "buffalo");
    wiki.write("b.md", "aardvark");
    wiki.run("import docs");
    assert_eq!(
        (agent.search("aardvark"), agent.search("buffalo")),
        (vec!["b".into()], vec!["a".into()])
    );
}

#[test]
fn the_tree_orders_numbers_by_value() {
    let wiki = Wiki::imported(&[("v4.10.md", "a"), ("v4.2.md", "b"), ("about.md", "c")]);
    let server = wiki.serve();
    assert_eq!(
        server.agent("admin").paths("browse_tree", json!({}), "items"),
        ["about", "v4.2", "v4.10"]
    );
}

#[test]
fn filters_take_what_agents_copy_from_urls() {
    let wiki =
        Wiki::imported(&[("en/ops/kyoto.md", "## Trips\n\nword"), ("zh-cn/ops/kyoto.md", "word")]);
    let server = wiki.serve();
    let agent = server.agent("admin");
    let locales = |mut filter: serde_json::Value| {
        filter["query"] = "Kyoto".into();
        sorted(each(&agent.call("search_pages", filter)["results"], "locale")).join(" ")
    };
    assert_eq!(locales(json!({"path": "ops"})), "en zh-cn");
    assert_eq!(locales(json!({"path": "/en/ops"})), "en");
    assert_eq!(locales(json!({"locales": ["zh"]})), "zh-cn");
    agent.refused("invalid", "search_pages", json!({"query": "word", "locales": ["xx"]}));
}
