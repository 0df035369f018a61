//! Sites share a server and a database, and nothing else.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{
    Agent, Person, Server, Wiki, assert_has, assert_lacks, each, eventually, new_page,
};

const TEAM: &str = "team.example";

fn two_sites() -> Wiki {
    let wiki = Wiki::writable(&[("first.md", "word"), ("../team/second.md", "word")]);
    wiki.add_site(TEAM, "team");
    wiki
}

fn visitor(server: &Server, host: &str) -> Person {
    Person::new(server.guest().at(host), format!("http://{host}"))
}

#[test]
fn a_site_needs_a_host_of_its_own() {
    let wiki = two_sites();
    wiki.serve_with("--public-url https://wiki.example").stop();
    for host in [
        "localhost.",
        "127.0.0.1",
        "wiki.example",
        "https://a.example",
        "a.example:80",
        "*.example",
        ".",
    ] {
        assert_has(wiki.fail(&format!("site add {host}")), "a host name");
    }
    assert_has(wiki.fail("site add Team.Example."), "exists already");
    assert_has(wiki.fail("--site https://team.example page list"), "no site");
    assert_eq!(
        each(&wiki.run("site list"), "url"),
        ["https://wiki.example", "https://team.example"]
    );
}

#[test]
fn a_removed_site_is_gone_from_every_node_and_its_host_starts_afresh() {
    let wiki = two_sites();
    let (server, beside) = (wiki.serve(), wiki.serve_beside());
    let old = server.writer("admin --site team.example").at(TEAM);
    old.call("post_comment", json!({"path": "second", "content": "Hello"}));
    assert_eq!(old.search("word"), ["second"]);
    assert_has(wiki.fail("site remove team.example"), "--yes");
    assert_has(wiki.fail("site remove localhost --yes"), "Neither the first site");
    assert_has(wiki.fail("site remove other.example --yes"), "no site");
    assert!(old.can_read("second"));

    wiki.run("site remove team.example --yes");
    assert_eq!(old.request("tools/list", json!({})).status, 403);
    wiki.run("site add team.example");
    assert_eq!(old.request("tools/list", json!({})).status, 401);
    for node in [&server, &beside] {
        assert_eq!(node.agent("admin --site team.example").at(TEAM).hits("word"), 0);
        assert_eq!(node.agent("admin").search("word"), ["first"]);
    }
    assert_eq!([wiki.count("versions"), wiki.count("audit WHERE site_id = 2")], [1, 0]);
    eventually("its indexes went", || {
        ["data", "beside"].iter().all(|data| !wiki.path(data).join("index/2").exists())
    });
}

#[test]
fn only_someone_who_manages_the_system_adds_and_removes_sites() {
    let wiki = two_sites();
    let server = wiki.serve();
    let (operator, local) = (
        server.person("admin"),
        visitor(&server, TEAM).signed_in(&wiki, "admin --site team.example"),
    );
    let removal = [("remove", "new.example"), ("confirmation", "new.example")];
    assert_has(operator.get("/_admin/people").text(), "/_admin/sites");
    let added = operator.post("/_admin/sites", &[("host", "New.example")]).text();
    let link = regex::Regex::new(r"/_login/\w+").unwrap().find(&added).unwrap().as_str();
    assert_eq!(server.visitor().post(link, &[]).status, 403);
    assert_eq!(visitor(&server, "new.example").post(link, &[]).status, 303);

    assert_lacks(local.get("/_admin/people").text(), "/_admin/sites");
    assert_eq!(local.get("/_admin/sites").status, 403);
    assert_eq!(local.post("/_admin/sites", &[("host", "mine.example")]).status, 403);
    assert_eq!(local.post("/_admin/sites", &removal).status, 403);

    assert_eq!(operator.post("/_admin/sites", &removal[..1]).status, 400);
    assert_has(operator.get("/_admin/sites").text(), "new.example");
    assert_eq!(operator.post("/_admin/sites", &removal).status, 303);
    assert_eq!(each(&wiki.run("site list"), "host"), ["", TEAM]);
    assert_eq!(
        each(&wiki.run("audit --action site"), "action"),
        ["site.remove", "site.add", "site.add"]
    );
}

#[test]
fn an_administrator_switches_only_their_sites_plugins_and_nothing_of_a_plugin_crosses() {
    let wiki = two_sites();
    wiki.install_misbehave();
    wiki.run("user add clerk");
    let server = wiki.serve();
    let local = visitor(&server, TEAM).signed_in(&wiki, "admin --site team.example");
    let (first, second) =
        (server.writer("admin"), server.writer("admin --site team.example").at(TEAM));
    let press = |action| local.post("/_admin/plugins/misbehave", &[("action", action)]).status;
    let has_it = |agent: &Agent| agent.tools().contains(&"count_calls".to_owned());
    assert_eq!((press("enable"), has_it(&second)), (404, false));
    assert_lacks(local.get("/_admin/people").text(), "clerk");

    wiki.run("--site team.example plugin install plugin.wasm --yes");
    first.call("flood_log", json!({}));
    assert_eq!(
        [&first, &first, &second].map(|agent| agent.call("count_calls", json!({}))["calls"].take()),
        [1, 2, 1]
    );
    eventually("the log was written", || wiki.run("plugin logs misbehave") != json!([]));
    assert_eq!(wiki.run("--site team.example plugin logs misbehave"), json!([]));
    assert_lacks(local.get("/_admin/audit").text(), "flood_log");

    assert_eq!([press("remove"), press("disable")], [403, 303]);
    assert_eq!([has_it(&first), has_it(&second)], [true, false]);
}

#[test]
fn a_site_that_fails_holds_up_no_other() {
    let wiki = two_sites();

    wiki.run("--site team.example config set audit.calls true");
    let server = wiki.serve();
    let (first, second) =
        (server.agent("admin"), server.agent("admin --site team.example").at(TEAM));
    let damage = "INSERT INTO settings (site_id, name, value) VALUES (1, 'audit.calls', '{'); \
                  UPDATE sites SET access_counter = access_counter + 1, content_counter = content_counter + 1";
    wiki.sql(damage, damage);
    assert_eq!(first.request("tools/list", json!({})).status, 503);
    assert_eq!(second.search("word"), ["second"]);
    eventually("the call was audited", || wiki.count("audit WHERE action = 'tool.call'") == 1);
}

#[test]
fn a_flood_on_one_site_leaves_another_its_turns() {
    let wiki = two_sites();
    let server = wiki.serve();
    let (busy, quiet) =
        (server.writer("admin"), server.writer("admin --site team.example").at(TEAM));
    let (editor, id) = (server.person("admin"), busy.page("first")["id"].take());
    let lease = format!("/_page/{}/lease", id.as_str().unwrap());
    quiet.create("warm", "word");
    let flood_end = Instant::now() + Duration::from_secs(3);
    let repeat = |act: &(dyn Fn(usize) + Sync)| {
        (0..).take_while(|_| Instant::now() < flood_end).map(act).count()
    };
    let (busiest, turns) = std::thread::scope(|scope| {
        let (busy, editor, lease) = (&busy, &editor, &lease);
        let flood = Vec::from_iter((0..40).map(|thread| {
            scope.spawn(move || {
                repeat(&|number| match thread % 2 {
                    0 => {
                        _ = busy.try_call(
                            "create_page",
                            new_page(&format!("p{thread}-{number}"), "word"),
                        )
                    }
                    _ => assert!(editor.post(lease, &[]).status < 400),
                })
            })
        }));
        let turns = repeat(&|number| _ = quiet.create(&format!("p{number}"), "word"));
        (flood.into_iter().map(|thread| thread.join().unwrap()).max().unwrap(), turns)
    });
    // In one queue with the forty, it would get as many turns as each of them.
    assert!(turns > 2 * busiest, "{turns} against {busiest}");
}

#[test]
fn slips_that_would_lock_people_out_or_mislead_are_refused() {
    let wiki = Wiki::on(None, &[]);
    assert_has(wiki.fail("rotate-keys"), "holds no wiki");
    wiki.run("site add team.example");
    assert_has(
        wiki.fail("serve --listen 127.0.0.1:0 --public-url https://team.example"),
        "would hide",
    );
    assert_has(wiki.fail("config set sso.groups staff=edtors"), "no group");
    wiki.run("user add boss --group administrators");
    let server = wiki.serve();
    let remove = |name| {
        server
            .person(name)
            .post("/_admin/groups", &[("action", "remove"), ("group", "administrators")])
            .text()
    };
    assert_has(remove("boss"), "rights that you lack");
    assert_has(remove("admin"), "no one who can manage");
}
