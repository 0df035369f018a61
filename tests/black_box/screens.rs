//! What the screens show and save, as far as that can be told without a browser.

use serde_json::json;

use crate::support::{Agent, Wiki, assert_has, assert_lacks, edit};

fn place(agent: &Agent, path: &str, action: &str) -> String {
    format!("/_page/{}/{action}", agent.page(path)["id"].as_str().unwrap())
}

#[test]
fn a_save_rewrites_only_what_the_person_touched() {
    let text = "---\r\ntitle: Keys # ours\r\n---\r\nOne\nTwo redis://:wombat99@cache\r\n<!-- lock -->\nThree\n<!-- /lock -->";
    let wiki = Wiki::writable(&[("a.md", text)]);
    let server = wiki.serve();
    let (person, agent) = (server.person("admin"), server.writer("admin"));
    let (editor, base) = (place(&agent, "a", "edit"), agent.page("a")["versionId"].take());
    assert_has(person.get(&editor).text(), "wombat99");
    assert_eq!(agent.change("a", edit("One", "Uno"))["error"], "busy");
    let content = "One\r\nTwo redis://:wombat99@cache\r\n<!-- lock -->\r\n3\r\n<!-- /lock -->";
    let form = [
        ("base", base.as_str().unwrap()),
        ("title", "Keys"),
        ("state", "draft"),
        ("content", content),
    ];
    assert_eq!(person.post(&editor, &form).header("location"), "/en/a");
    assert_eq!(
        wiki.exported("a.md"),
        text.replace("Three", "3").replace("ours\r\n", "ours\r\ndraft: true\r\n")
    );
    assert_eq!(agent.versions("a")[0]["via"], "web");

    agent.edit("a", "One", "Uno");
    let conflict =
        person.post(&editor, &[form[0], form[1], ("content", &content.replace("Two", "Mine"))]);
    assert_eq!(conflict.status, 409);
    assert_has(conflict.text(), "Uno\nMine");
    assert_lacks(agent.text("a"), "Mine");
}

#[test]
fn an_agents_change_is_marked_and_can_be_taken_back_alone() {
    let wiki = Wiki::writable(&[("a.md", "One\n\nTwo\n")]);
    let server = wiki.serve();
    let (person, agent) = (server.person("admin"), server.writer("admin"));
    let (first, second) = (agent.edit("a", "One", "Uno"), agent.edit("a", "Two", "Dos"));
    let version = |answer: &serde_json::Value| {
        place(&agent, "a", &format!("history/{}", answer["versionId"].as_str().unwrap()))
    };
    assert_has(person.get("/en/a").text(), "badge ai");
    assert_has(person.get("/_admin/mcp").text(), &version(&first));
    wiki.run("config set mcp.showAiBadge false");
    assert_lacks(person.get("/en/a").text(), "badge ai");
    person.post(&version(&first), &[("action", "revert")]);
    assert_eq!(agent.text("a"), "One\n\nDos\n");
    assert_eq!(
        person.post(&version(&second), &[("action", "restore"), ("base", "old")]).status,
        409
    );
    person.post(
        &version(&second),
        &[("action", "restore"), ("base", agent.page("a")["versionId"].as_str().unwrap())],
    );
    assert_eq!(agent.text("a"), "Uno\n\nDos\n");
    let created = agent.create("b", "");
    person.post(
        &place(&agent, "b", &format!("history/{}", created["versionId"].as_str().unwrap())),
        &[("action", "revert")],
    );
    assert!(!agent.can_read("b"));
    assert_eq!(
        person.post("/_bin", &[("id", created["id"].as_str().unwrap())]).header("location"),
        "/en/b"
    );
}

#[test]
fn a_person_can_unlock_a_page_and_their_agent_cannot() {
    let wiki = Wiki::imported(&[("a.md", "quokka ![p](p.png)"), ("p.png", "png")]);
    wiki.run("user add reader --group readers");
    wiki.run_with_input("page protect a", "open sesame\n");
    let server = wiki.serve();
    let (person, agent) = (server.person("reader"), server.agent("reader"));
    let sees = || {
        [
            person.get("/en/a").text().contains("quokka"),
            person.get("/_search?q=quokka").text().contains("<mark>"),
            person.get("/_files/p.png").status == 200,
        ]
    };
    assert_eq!(person.post(&place(&agent, "a", "unlock"), &[("password", "guess")]).status, 403);
    assert_eq!(sees(), [false; 3]);
    person.post(&place(&agent, "a", "unlock"), &[("password", "open sesame")]);
    assert_eq!(sees(), [true; 3]);
    assert_eq!(agent.page("a")["isLocked"], true);
    wiki.run_with_input("page protect a", "another\n");
    assert_eq!(sees(), [false; 3]);
}

#[test]
fn a_person_finds_what_their_agent_finds_and_a_guest_changes_nothing() {
    let files = [
        ("a.md", "launch plan"),
        ("b.md", "# Launch\n\nlaunch"),
        ("hr/c.md", "launch"),
        ("d.md", "---\ndraft: true\n---\nlaunch"),
    ];
    let wiki = Wiki::imported(&files);
    wiki.person("reader", &["--allow read:pages", "--deny read:pages --path hr"]);
    wiki.run("rule add --group guests --allow read:pages,read:source,write:pages,delete:pages");
    let server = wiki.serve();
    let (screen, agent) =
        (server.person("reader").get("/_search?q=launch").text(), server.agent("reader"));
    let results = screen.split("class=\"results\"").nth(1).unwrap().split("href=\"/en/").skip(1);
    assert_eq!(
        Vec::from_iter(results.map(|rest| rest.split(['"', '#']).next().unwrap())),
        agent.search("launch")
    );
    let guest = server.visitor();
    assert_eq!(guest.get("/en/a").status, 200);
    assert_eq!(
        [
            guest.post("/_new", &[("title", "New")]).status,
            guest.post(&place(&agent, "a", "delete"), &[]).status
        ],
        [403, 403]
    );
    assert_eq!(wiki.run("bin"), json!([]));
}

#[test]
fn the_sidebar_does_not_grow_with_a_folder() {
    let size = |count: usize| {
        let wiki = Wiki::with_files(&[]);
        (1000..1000 + count).for_each(|number| wiki.write(&format!("flat/{number}.md"), ""));
        let server = wiki.serve_with("docs");
        server.person("admin").get("/en/flat/1099").body.len()
    };
    assert!(size(1000).abs_diff(size(100)) < 100);
}
