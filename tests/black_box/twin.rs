//! Two wikis that differ only in pages that a reader may not see give that reader the same answers.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Agent, Wiki};

const SHARED: &[(&str, &str)] = &[
    (
        "team/start.md",
        "---\ntags: [guide]\nowner: ops\nupdated: 2020-01-01\n---\n# Start\n\nThe launch plan: [[Pay]], [[Notes]], [t](tagged), [d](draft), [o](/outside/plan), ![c](chart.png), [s](hr/sheet.png).\n\n<!-- include: team/hr/pay -->\n",
    ),
    (
        "team/notes.md",
        "---\nupdated: 2020-01-02\n---\n# Notes\n\nA plan for the launch. See [[Start]].",
    ),
    ("team/moved.md", "---\nredirect: /team/hr/pay\nupdated: 2020-01-03\n---\n"),
];
/// Each is hidden in another way, and shares words, names, tags and links with the shared pages.
const HIDDEN: &[(&str, &str)] = &[
    (
        "team/hr/pay.md",
        "---\ntags: [guide, money]\nowner: people\n---\n# Pay\n\nThe launch bonus. [[Start]] ![c](../chart.png)",
    ),
    ("team/hr/notes.md", "# Notes\n\nplan plan plan"),
    ("team/hr/sheet.png", "png"),
    (
        "team/tagged.md",
        "---\ntags: [secret, guide]\nlevel: 3\n---\nLaunch codes, lunch. [s](start)",
    ),
    ("team/only/draft-child.md", "---\ndraft: true\n---\nbonus"),
    ("team/draft.md", "---\ndraft: true\n---\n# Start\n\nThe next launch. [[Notes]]"),
    ("outside/plan.md", "# Plan\n\nlaunch bonus [s](/team/start)"),
];
const PATHS: &[&str] = &[
    "team/start",
    "team/notes",
    "team/moved",
    "team/hr/pay",
    "team/hr",
    "team/tagged",
    "team/draft",
    "team/only",
    "outside/plan",
    "outside",
    "team",
];
const QUERIES: &[&str] =
    &["launch", "plan", "bonus", "lunch", "bonuss", "\"launch bonus\"", "pay notes", ""];

fn calls() -> Vec<(&'static str, Value)> {
    let mut calls = Vec::new();
    for tool in ["list_tags", "list_properties", "recent_changes", "browse_tree"] {
        calls.push((tool, json!({})));
    }
    for path in PATHS {
        for tool in
            ["get_page", "get_page_links", "get_backlinks", "recent_changes", "search_pages"]
        {
            calls.push((tool, json!({ "path": path })));
        }
        calls.push(("browse_tree", json!({"path": path, "depth": 3})));
        calls.push(("get_page", json!({"url": format!("/en/{path}#pay")})));
    }
    for query in QUERIES {
        calls.push(("search_pages", json!({ "query": query })));
        calls.push(("search_pages", json!({"query": query, "tags": ["guide"]})));
        calls.push(("search_pages", json!({"query": query, "limit": 1, "offset": 1})));
    }
    calls
}

/// Everything that the reader is told, as the same text whatever the ids and times were.
fn transcript(files: &[(&str, &str)], permissions: &str) -> Vec<String> {
    let wiki = Wiki::imported(files);
    wiki.lift_rate_limits();
    wiki.person(
        "reader",
        &[
            &format!("--allow {permissions}"),
            "--deny read:pages --path team/hr",
            "--deny read:pages --tag secret",
        ],
    );
    let server = wiki.serve_with("--public-url https://wiki.example.com");
    let agent = server.agent("reader --path team");
    let calls = calls();
    let covered = BTreeSet::from_iter(calls.iter().map(|(tool, _)| tool.to_string()));
    assert_eq!(covered, BTreeSet::from_iter(agent.tools()), "every tool joins this test");
    let answers = calls.into_iter().map(|(tool, arguments)| {
        format!("{tool} {arguments}: {}", without_ids(agent.attempt(tool, arguments.clone())))
    });
    answers.chain(other_methods(&agent)).collect()
}

fn other_methods(agent: &Agent) -> Vec<String> {
    let reads =
        PATHS.iter().map(|path| ("resources/read", json!({"uri": format!("wiki://en/{path}")})));
    let requests = reads.chain([("initialize", json!({})), ("tools/list", json!({}))]);
    requests.map(|(method, params)| agent.request(method, params).text()).collect()
}

fn without_ids(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(without_ids).collect(),
        Value::Object(pairs) => {
            let varies = |name: &str| name == "id" || name.ends_with("Id") || name.ends_with("At");
            let blanked = |(name, value): (String, Value)| {
                let value = if varies(&name) { Value::Null } else { without_ids(value) };
                (name, value)
            };
            pairs.into_iter().map(blanked).collect()
        }
        other => other,
    }
}

#[test]
fn hidden_pages_leave_no_trace() {
    for permissions in ["read:pages,read:source,read:history,read:assets", "read:pages"] {
        let (plain, twin) =
            (transcript(SHARED, permissions), transcript(&[SHARED, HIDDEN].concat(), permissions));
        assert!(plain.iter().any(|answer| answer.contains("**launch**")));
        for (plain, twin) in plain.iter().zip(&twin) {
            assert_eq!(plain, twin);
        }
    }
}
