//! Two wikis that differ only in pages that a reader may not see give that reader the same answers.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::{Agent, Person, Server, WRITING, Wiki, component, manifest, new_page};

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
    ("team/only/draft-child.md", "---\ndraft: true\n---\nbonus ![p](pic.png)"),
    ("team/only/pic.png", "png"),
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

const EVERYTHING: &str = "read:pages,read:source,read:history,read:assets,write:pages,manage:pages,delete:pages,write:assets,review:pages,read:comments,write:comments,read:glossary,manage:glossary";

/// Stands for the id of the named page's current version.
const CURRENT: &str = "CURRENT";

/// Stands for the id of the release that an administrator has filled.
const RELEASE: &str = "RELEASE";

/// Has an administrator comment on, suggest for, define and stage every page there is.
fn contribute(admin: &Agent) -> String {
    let release = admin.call("create_release", json!({"name": "Launch"}))["id"].take();
    for path in PATHS.iter().filter(|path| **path != "team/moved") {
        let term = json!({"name": path, "definition": "A launch."});
        if !admin.can_read(path) {
            admin.call("define_term", term);
            continue;
        }
        admin.call("define_term", json!({"name": path, "definition": "A launch.", "page": path}));
        admin.call("post_comment", json!({"path": path, "content": "On the bonus"}));
        let mut change = admin.on_current(path, json!({"description": "Bonus"}));
        admin.call("suggest_edit", change.clone());
        change["release"] = release.clone();
        admin.call("add_to_release", change);
    }
    release.as_str().unwrap().to_owned()
}

/// A second site, with the same paths and names but other texts, people, settings and plugins.
fn add_neighbour(wiki: &Wiki, server: &Server) {
    for (name, text) in [SHARED, HIDDEN].concat() {
        wiki.write(
            &format!("../next/{name}"),
            format!("{text}\n\nlaunch launch lunch bonus [[Start]]"),
        );
    }
    wiki.add_site("next.example", "next");
    wiki.offer(&component(&manifest("greeter", "1.0.0"), "", ""));
    for words in [
        "plugin enable releases",
        "plugin install plugin.wasm --yes",
        "user add reader --group editors",
        "config set site.title Next",
    ] {
        wiki.run(&format!("--site next.example {words}"));
    }
    let admin = server.writer("admin --site next.example").at("next.example");
    contribute(&admin);
    assert!(admin.hits("launch") > 5);
}

fn review_calls() -> Vec<(&'static str, Value)> {
    let mut calls = vec![
        ("list_terms", json!({})),
        ("list_releases", json!({})),
        ("get_release", json!({"release": RELEASE})),
        ("create_release", json!({"name": "Mine"})),
    ];
    for path in PATHS {
        let change = json!({"path": path, "baseVersionId": CURRENT, "reason": "r", "edits": [{"oldText": "A plan", "newText": "[[Pay]] [t](tagged)"}]});
        let mut item = change.clone();
        item["release"] = RELEASE.into();
        calls.extend([
            ("list_comments", json!({ "path": path })),
            ("post_comment", json!({"path": path, "content": "c", "quotes": ["launch bonus"]})),
            ("lookup_term", json!({ "name": path })),
            ("define_term", json!({"name": format!("Of {path}"), "definition": "d", "page": path})),
            (
                "update_term",
                json!({"name": "team", "expectedUpdatedAt": "2020-01-01", "page": path}),
            ),
            ("suggest_edit", change),
            ("add_to_release", item),
        ]);
    }
    calls
}

fn calls() -> Vec<(&'static str, Value)> {
    let mut calls = review_calls();
    for tool in ["list_tags", "list_properties", "recent_changes", "browse_tree", "list_assets"] {
        calls.push((tool, json!({})));
    }
    for path in PATHS {
        for tool in [
            "get_page",
            "get_page_links",
            "get_backlinks",
            "recent_changes",
            "search_pages",
            "list_versions",
            "list_assets",
        ] {
            calls.push((tool, json!({ "path": path })));
        }
        calls.push(("browse_tree", json!({"path": path, "depth": 3})));
        calls.push(("get_page", json!({"url": format!("/en/{path}#pay")})));
        calls.push(("get_version", json!({"path": path, "versionId": CURRENT})));
        calls.push(("diff_versions", json!({"path": path, "fromVersionId": CURRENT})));
        let links = "[[Pay]] [t](/team/tagged) [d](/team/draft) [o](/outside/plan) ![s](/team/hr/sheet.png)";
        calls.push(("update_page", json!({"path": path, "baseVersionId": CURRENT, "reason": "r", "edits": [{"oldText": "A plan", "newText": links}]})));
    }
    for query in QUERIES {
        calls.push(("search_pages", json!({ "query": query })));
        calls.push(("search_pages", json!({"query": query, "tags": ["guide"]})));
        calls.push(("search_pages", json!({"query": query, "limit": 1, "offset": 1})));
    }
    for path in ["team/hr/sheet.png", "team/only/pic.png", "team/chart.png"] {
        calls.push(("get_asset", json!({ "path": path })));
    }
    calls.push(("upload_asset", json!({"path": "team/hr", "name": "sheet.png", "text": "x"})));
    for path in ["team/hr/pay", "outside/plan", "team/new"] {
        calls.push(("create_page", new_page(path, "[[Pay]] [[Start]] [t](tagged)")));
    }
    calls
        .push(("move_page", json!({"path": "team/start", "newPath": "team/begin", "reason": "r"})));
    for path in PATHS {
        calls.push(("move_page", json!({"path": path, "newPath": "outside/plan", "reason": "r"})));
        calls.push(("delete_page", json!({"path": path, "reason": "r"})));
    }
    calls
}

/// Everything that the reader is told, as the same text whatever the ids and times were.
fn transcript(files: &[(&str, &str)], permissions: &str, has_neighbour: bool) -> Vec<String> {
    let wiki = Wiki::writable(files);
    wiki.person(
        "reader",
        &[
            &format!("--allow {permissions}"),
            "--deny read:pages --path team/hr",
            "--deny read:pages --tag secret",
            "--deny write:pages --path team/draft",
            "--deny write:pages --path team/only",
        ],
    );
    let server = wiki.serve_with("--public-url https://wiki.example.com");
    if has_neighbour {
        add_neighbour(&wiki, &server);
    }
    let (agent, person) = (server.writer("reader --path team"), server.person("reader"));
    person.post("/_inbox", &[("folder", "")]);
    let release = contribute(&server.writer("admin"));
    let publisher = server.agent(&format!("admin --path team --scopes {WRITING},mcp:publish"));
    let calls = calls();
    let covered = BTreeSet::from_iter(calls.iter().map(|(tool, _)| tool.to_string()));
    assert_eq!(covered, BTreeSet::from_iter(agent.tools()), "every tool joins this test");
    let answers = calls.into_iter().map(|(tool, arguments)| {
        let version = || {
            agent.attempt("get_page", json!({"path": arguments["path"]}))["versionId"]
                .as_str()
                .unwrap_or("none")
                .to_owned()
        };
        let mut sent = arguments.to_string().replace(RELEASE, &release);
        if sent.contains(CURRENT) {
            sent = sent.replace(CURRENT, &version());
        }
        format!("{tool} {arguments}: {}", without_ids(agent.attempt(tool, sent.parse().unwrap())))
    });
    let by_agent = other_methods(&agent);
    // A person has no token, so a rule has to hide what its confinement did.
    let rule = wiki.run("rule add --group reader --deny read:pages --path outside");
    let by_person = screens(&person, &agent, &release);
    wiki.run(&format!("rule remove {}", rule["id"].as_str().unwrap()));
    // The glossary is beyond a token that is confined to a folder.
    let unconfined = server.writer("reader");
    let terms = Vec::from_iter(PATHS.iter().filter(|path| path.starts_with("team")).map(|path| {
        without_ids(unconfined.attempt("lookup_term", json!({ "name": path }))).to_string()
    }));
    by_agent
        .into_iter()
        .chain(by_person)
        .chain(terms)
        .chain(answers)
        .chain(std::iter::once_with(|| publishing(&publisher)))
        .collect()
}

/// Only an administrator's token can publish, and only its confinement hides pages from it.
fn publishing(agent: &Agent) -> String {
    let answers = ["[o](/outside/plan) [[Plan]]", "No link."].map(|content| {
        let mut page = new_page("team/launched", content);
        page["release"] = agent.call("create_release", json!({"name": "Own"}))["id"].take();
        page["create"] = true.into();
        let added = agent.call("add_to_release", page);
        without_ids(agent.attempt(
            "publish_release",
            json!({"release": added["id"], "version": added["version"]}),
        ))
    });
    assert_eq!([&answers[0]["error"], &answers[1]["state"]], ["checks-failed", "published"]);
    json!(answers).to_string()
}

/// Without ids and times.
fn screens(person: &Person, agent: &Agent, release: &str) -> Vec<String> {
    let mut places = Vec::from_iter(
        ["/", "/_recent", "/_tags", "/_bin", "/_files/team/hr/sheet.png", "/en/team?list"]
            .map(String::from),
    );
    places.extend(
        [
            "/_review",
            "/_inbox",
            "/_inbox/count",
            "/_glossary",
            "/_releases",
            &format!("/_releases/{release}"),
        ]
        .map(String::from),
    );
    let (queue, link) =
        (person.get("/_review").text(), regex::Regex::new(r"/_review/\w+").unwrap());
    places.extend(link.find_iter(&queue).map(|found| found.as_str().to_owned()));
    places.extend(QUERIES.iter().map(|query| {
        format!("/_search?path=team&q={}", query.replace(' ', "+").replace('"', "%22"))
    }));
    for path in PATHS.iter().filter(|path| path.starts_with("team")) {
        places.push(format!("/en/{path}"));
        let id = agent.attempt("get_page", json!({ "path": path }))["id"].take();
        places.extend(
            id.as_str()
                .iter()
                .flat_map(|id| ["links", "history"].map(|action| format!("/_page/{id}/{action}"))),
        );
    }
    let varying = regex::Regex::new(
        r#"/_(page|review|releases)/\w+(/history/\w+|#\w+)?|into=\w+|<time .*?</time>|(value|id)="(page:)?\w{11,}""#,
    )
    .unwrap();
    let shown = places.iter().map(|place| person.get(place));
    shown
        .map(|reply| format!("{} {}", reply.status, varying.replace_all(&reply.text(), "")))
        .collect()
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
            let varies = |name: &str| {
                matches!(name, "id" | "version" | "reviewUrl")
                    || name.ends_with("Id")
                    || name.ends_with("At")
            };
            let blanked = |(name, value): (String, Value)| {
                let value = if varies(&name) { Value::Null } else { without_ids(value) };
                (name, value)
            };
            pairs.into_iter().map(blanked).collect()
        }
        Value::String(url) if url.contains("/_releases/") => Value::Null,
        other => other,
    }
}

#[test]
fn hidden_pages_leave_no_trace() {
    for permissions in [EVERYTHING, "read:pages,read:history"] {
        let (plain, twin) = (
            transcript(SHARED, permissions, false),
            transcript(&[SHARED, HIDDEN].concat(), permissions, false),
        );
        assert!(plain.iter().any(|answer| answer.contains("**launch**")));
        for (plain, twin) in plain.iter().zip(&twin) {
            assert_eq!(plain, twin);
        }
    }
}

#[test]
fn another_site_leaves_no_trace() {
    let [alone, beside] =
        [false, true].map(|has_neighbour| transcript(SHARED, EVERYTHING, has_neighbour));
    assert_eq!(alone.len(), beside.len());
    for (alone, beside) in alone.iter().zip(&beside) {
        assert_eq!(alone, beside);
    }
}
