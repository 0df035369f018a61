//! Releases go live whole, once, and only when all is well.

use serde_json::{Value, json};

use crate::support::{Agent, Person, WRITING, Wiki, assert_has, each, edit, eventually, new_page};

const PAGES: &[(&str, &str)] = &[("a/one.md", "Old text.\n"), ("b/two.md", "Old text.\n")];

struct Release<'a> {
    agent: &'a Agent,
    id: String,
}

impl<'a> Release<'a> {
    fn new(agent: &'a Agent) -> Self {
        Self {
            agent,
            id: agent.call("create_release", json!({"name": "Spring"}))["id"]
                .as_str()
                .unwrap()
                .to_owned(),
        }
    }

    fn add(&self, path: &str, old: &str, new: &str) -> Value {
        let mut arguments = self.agent.on_current(path, edit(old, new));
        arguments["release"] = self.id.clone().into();
        self.agent.attempt("add_to_release", arguments)
    }

    fn create(&self, path: &str, content: &str) {
        let mut arguments = new_page(path, content);
        (arguments["release"], arguments["create"]) = (self.id.clone().into(), true.into());
        self.agent.call("add_to_release", arguments);
    }

    fn get(&self) -> Value {
        self.agent.call("get_release", json!({"release": self.id}))
    }

    fn current(&self) -> Value {
        json!({"release": self.id, "version": self.get()["version"]})
    }

    fn press(&self, person: &Person, action: &str, at: &str) -> u16 {
        let release = self.get();
        let fields =
            [("action", action), ("at", at), ("version", release["version"].as_str().unwrap())];
        person.post(&format!("/_releases/{}", self.id), &fields).status
    }
}

fn publishing(options: &str) -> String {
    format!("{options} --scopes {WRITING},mcp:publish")
}

#[test]
fn a_hundred_pages_go_live_together_or_not_at_all() {
    let wiki = Wiki::writable(&[]);
    let paths = Vec::from_iter((0..99).map(|number| format!("p{number}")));
    paths.iter().for_each(|path| wiki.write(&format!("{path}.md"), "Old text.\n"));
    wiki.run("import docs");
    let server = wiki.serve();
    let agent = server.agent(&publishing("admin"));
    let (release, live) = (Release::new(&agent), || {
        agent.call("search_pages", json!({"query": "fresh"}))["totalHits"].take()
    });
    paths.iter().for_each(|path| {
        assert_eq!(release.add(path, "Old", "Fresh [new](/new)")["changed"], true)
    });
    release.create("new", "Fresh too.");

    agent.edit("p80", "Old", "Other");
    assert_eq!(
        each(
            &agent.refused("checks-failed", "publish_release", release.current())["problems"],
            "page"
        ),
        ["en/p80"]
    );
    agent.edit("p80", "Other", "Old");
    wiki.sql(
        "CREATE TRIGGER fail BEFORE INSERT ON versions WHEN NEW.path = 'p57' BEGIN SELECT RAISE(ABORT, 'injected'); END",
        "ALTER TABLE versions ADD CONSTRAINT fail CHECK (path <> 'p57') NOT VALID",
    );
    let failed = agent.send_call("publish_release", release.current()).json();
    assert!(failed["result"]["isError"] == true || failed["error"].is_object(), "{failed}");
    assert_eq!(
        (live(), release.get()["state"].take(), agent.versions("p0").len()),
        (json!(0), json!("open"), 1)
    );

    wiki.sql("DROP TRIGGER fail", "ALTER TABLE versions DROP CONSTRAINT fail");
    agent.call("publish_release", release.current());
    assert_eq!(live(), 100);
    assert_has(&agent.versions("p0")[0]["reviewer"], "admin, through ");
}

#[test]
fn publishing_is_refused_until_every_condition_holds() {
    let wiki = Wiki::writable(PAGES);
    wiki.run("user add chief --group administrators --group editors");
    let server = wiki.serve();
    let (agent, person) = (server.agent(&publishing("admin")), server.person("admin"));
    let release = Release::new(&agent);
    let refused = |code, agent: &Agent| {
        let refusal = agent.refused(code, "publish_release", release.current());
        assert_eq!(release.agent.text("a/one"), "Old text.\n");
        refusal
    };
    refused("invalid", &agent);
    release.add("a/one", "Old", "New");
    let earlier = release.current();
    release.add("b/two", "Old", "[x](/nowhere)");
    agent.refused("stale", "publish_release", earlier);
    assert_has(refused("checks-failed", &agent), "leads nowhere");
    release.add("b/two", "[x](/nowhere)", "![](https://example.com/a.png)");
    assert_has(refused("checks-failed", &agent), "no description");
    release.add("b/two", "![]", "![A chart]");
    refused("forbidden", &server.agent(&publishing("admin --path a")));
    refused("forbidden", &server.agent(&publishing("admin --write-path a")));

    let demoted = server.agent(&publishing("chief"));
    wiki.run("user leave chief administrators");
    assert!(!demoted.tools().contains(&"publish_release".to_owned()));
    demoted.send_call("publish_release", release.current());

    wiki.run("config set releases.frozen true");
    refused("locked", &agent);
    wiki.run("config set releases.frozen false");
    wiki.run("config set releases.requireApproval true");
    assert_eq!(release.press(&person, "approve", ""), 303);
    release.add("a/one", "New", "Newer");
    refused("forbidden", &agent);
    release.press(&person, "approve", "");
    agent.call("publish_release", release.current());
    assert_eq!(agent.text("a/one"), "Newer text.\n");
    agent.refused("locked", "publish_release", release.current());

    wiki.run("config set releases.requireApproval false");
    let errors = (0..5).map(|number| {
        let release = Release::new(&agent);
        release.create(&format!("n{number}"), "Text");
        agent.attempt("publish_release", release.current())["error"].take()
    });
    assert_eq!(Value::from_iter(errors), json!([null, null, null, null, "busy"]));
}

#[test]
fn with_edit_off_only_a_publishing_token_changes_a_live_page() {
    let wiki = Wiki::imported(PAGES);
    wiki.run("plugin disable edit");
    wiki.run("plugin enable releases");
    let server = wiki.serve();
    let agent = server.writer("admin");
    let release = Release::new(&agent);
    release.add("a/one", "Old", "New");
    release.create("new", "Text");
    agent.call("suggest_edit", agent.on_current("a/one", edit("Old", "New")));
    for (tool, arguments) in [
        ("publish_release", release.current()),
        ("update_page", agent.on_current("a/one", edit("Old", "New"))),
        ("create_page", new_page("new", "Text")),
    ] {
        assert!(!agent.tools().contains(&tool.to_owned()));
        agent.send_call(tool, arguments);
    }
    assert_eq!((agent.versions("a/one").len(), wiki.pages().len()), (1, 2));
}

#[test]
fn what_is_scheduled_is_what_was_seen() {
    let wiki = Wiki::writable(PAGES);
    let server = wiki.serve();
    let (agent, person) = (server.writer("admin"), server.person("admin"));
    for _ in 0..10 {
        let release = Release::new(&agent);
        let seen = release.add("a/one", "Old", "New")["version"].take();
        let fields = [
            ("action", "schedule"),
            ("at", "2999-01-01T09:00"),
            ("version", seen.as_str().unwrap()),
        ];
        let (added, status) = std::thread::scope(|scope| {
            let scheduling =
                scope.spawn(|| person.post(&format!("/_releases/{}", release.id), &fields).status);
            let added = release.add("b/two", "Old", "New");
            (added, scheduling.join().unwrap())
        });
        let outcome = json!([
            status,
            added["error"],
            release.get()["state"],
            each(&release.get()["items"], "path").len()
        ]);
        assert!(
            [json!([303, "locked", "scheduled", 1]), json!([409, null, "open", 2])]
                .contains(&outcome),
            "{outcome}"
        );
    }
}

#[test]
fn a_scheduled_release_goes_out_once_or_says_what_stopped_it() {
    let wiki = Wiki::writable(PAGES);
    let (server, _other_node) = (wiki.serve(), wiki.serve_beside());
    let (agent, person) = (server.writer("admin"), server.person("admin"));
    let (good, bad) = (Release::new(&agent), Release::new(&agent));
    good.add("a/one", "Old", "New");
    bad.add("b/two", "Old", "New");
    let now = agent.edit("b/two", "Old", "Other")["updatedAt"].take();
    assert_eq!(good.press(&person, "schedule", "2020-01-01T09:00"), 400);
    assert_has(
        person.get(&format!("/_releases/{}", bad.id)).text(),
        "conflicts with a later change",
    );
    assert_eq!(
        [&good, &bad].map(|release| release.press(
            &person,
            "schedule",
            now.as_str().unwrap().trim_end_matches('Z')
        )),
        [303, 303]
    );
    eventually("both were tried", || {
        good.get()["state"] == "published" && bad.get()["state"] == "open"
    });
    assert_eq!(agent.versions("a/one").len(), 2);
    assert_eq!(person.get("/_inbox").text().matches("fails its checks").count(), 1);
    assert_eq!(agent.text("b/two"), "Other text.\n");
}

#[test]
fn a_change_that_would_hide_its_page_is_hidden_already() {
    let wiki = Wiki::writable(PAGES);
    wiki.person("reader", &["--allow read:pages,read:source", "--deny read:pages --tag secret"]);
    let server = wiki.serve();
    let agent = server.writer("admin");
    let release = Release::new(&agent);
    release.add("b/two", "Old", "New");
    agent.call(
        "add_to_release",
        agent.on_current(
            "a/one",
            json!({"release": release.id, "tags": ["secret"], "content": "The merger.\n"}),
        ),
    );
    assert_eq!(
        server.writer("reader").paths("get_release", json!({"release": release.id}), "items"),
        ["b/two"]
    );
    assert!(
        !server
            .person("reader")
            .get(&format!("/_releases/{}", release.id))
            .text()
            .contains("merger")
    );
}

#[test]
fn nobodys_part_of_an_item_is_lost_and_a_person_settles_its_conflict() {
    let wiki = Wiki::writable(&[("z.md", "alpha\n\nbeta\n\ngamma\n")]);
    ["first", "second"]
        .iter()
        .for_each(|name| wiki.person(name, &["--allow read:pages,read:source,write:pages"]));
    let server = wiki.serve();
    let (first, second, reviewer) =
        (server.writer("first"), server.writer("second"), server.person("admin"));
    let own = Release::new(&second);
    let shared = Release { agent: &first, id: own.id.clone() };
    shared.add("z", "alpha", "ALPHA");
    let replace = |content| {
        second.attempt(
            "add_to_release",
            second.on_current("z", json!({"release": own.id, "content": content})),
        )
    };
    assert_eq!(replace("other\n\nbeta\n\ngamma\n")["error"], "stale");
    assert_eq!(replace("alpha\n\nbeta\n\nGAMMA\n")["changed"], true);
    assert_eq!(own.press(&server.person("second"), "discard", ""), 403);
    own.create("fresh", "Text");
    assert_eq!(reviewer.get("/_inbox/count").text(), "2");

    let editor = format!(
        "/_page/{}/edit?into={}",
        first.edit("z", "gamma", "delta")["id"].as_str().unwrap(),
        own.id
    );
    assert_has(reviewer.get(&editor).text(), "ALPHA\n\nbeta\n\n&#60;&#60;&#60;");
    let kept =
        ["base", "into", "earlier", "title"].map(|name| (name, reviewer.field(&editor, name)));
    let fields = Vec::from_iter(kept.iter().map(|(name, value)| (*name, &**value)));
    let save =
        |content| reviewer.post(&editor, &[&fields[..], &[("content", content)]].concat()).status;
    assert_eq!([save("<<<<<<< page\n"), save("ALPHA\n\nbeta\n\nDELTA\n")], [409, 303]);
    assert_eq!(own.press(&reviewer, "publish", ""), 303);
    assert_eq!(first.text("z"), "ALPHA\n\nbeta\n\nDELTA\n");
    assert_eq!(first.page("z")["lastEditedBy"], "first, second, admin");
}
