//! Two nodes on one PostgreSQL, behind a proxy that keeps no caller to either.

use std::sync::Mutex;

use serde_json::json;

use crate::oauth::{ALLOW, App, issued};
use crate::support::{
    Agent, Database, Person, Proxy, Server, WRITING, Wiki, eventually, manifest, new_page, sorted,
};

fn empty_wiki() -> Wiki {
    Wiki::on(Some(Database::new().expect("this runs under .ci/with-postgres")), &[])
}

fn node<'w>(wiki: &'w Wiki, proxy: &Proxy, data: &str) -> Server<'w> {
    wiki.serve_with(&format!(
        "--data {data} --public-url http://{} --trusted-proxy 127.0.0.1",
        proxy.address
    ))
}

/// They start at once, so both want to make the schema and the first site.
fn two_nodes(wiki: &Wiki) -> (Proxy, [Server<'_>; 2]) {
    let mut proxy = Proxy::reserve();
    let nodes = std::thread::scope(|scope| {
        let proxy = &proxy;
        ["data", "beside"]
            .map(|data| scope.spawn(move || node(wiki, proxy, data)))
            .map(|thread| thread.join().unwrap())
    });
    proxy.start(&nodes.each_ref().map(|node| &*node.address));
    wiki.lift_rate_limits();
    (proxy, nodes)
}

fn writer(wiki: &Wiki, proxy: &Proxy) -> Agent {
    Agent::new(&proxy.address, Some(wiki.token(&format!("admin --scopes {WRITING}"))))
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn every_step_may_land_on_either_node() {
    let wiki = empty_wiki();
    let (proxy, nodes) = two_nodes(&wiki);
    let guest = Agent::new(&proxy.address, None);
    let next_node = || guest.get("/_health").header("x-node").to_owned();
    assert_ne!(next_node(), next_node());

    for (round, last) in nodes.iter().enumerate() {
        // Requests alternate, so each round sends every step to the node that the other did not.
        eventually("it was this node's turn", || next_node() == last.address);
        let person = Person::new(guest.clone(), format!("http://{}", proxy.address))
            .signed_in(&wiki, "admin");
        let app = App::new(&proxy.address);
        let tokens = issued(&app.refresh(&app.grant(&person, ALLOW)));
        assert_eq!([app.status(&tokens), app.status(&tokens)], [200; 2]);
        wiki.run("rotate-keys");
        assert_eq!([app.status(&tokens), app.status(&tokens)], [401; 2]);
        let reader = app.agent(&issued(&app.refresh(&tokens)));

        let agent = writer(&wiki, &proxy);
        for number in 1..=5 {
            agent.create(&format!("p{round}-{number}"), "word");
            assert_eq!(reader.hits("word"), 5 * round + number);
        }

        for version in [format!("{round}.1.0"), format!("{round}.2.0")] {
            wiki.install(&manifest("greeter", &version));
            assert_eq!(
                [0, 1].map(|_| agent.call("greet", json!({}))["version"].take()),
                [&*version; 2]
            );
        }

        for token in wiki.run("token list").as_array().unwrap() {
            wiki.run(&format!("token revoke {}", token["id"].as_str().unwrap()));
        }
        assert_eq!(
            [&agent, &agent, &reader, &reader]
                .map(|agent| agent.request("tools/list", json!({})).status),
            [401; 4]
        );
    }
}

#[test]
#[ignore = "needs PostgreSQL and nginx"]
fn killing_a_node_under_load_loses_no_acknowledged_write() {
    const WRITES: usize = 400;
    let wiki = empty_wiki();
    let (proxy, [survivor, victim]) = two_nodes(&wiki);
    let (agent, acknowledged) = (writer(&wiki, &proxy), Mutex::new(Vec::new()));
    let count = || acknowledged.lock().unwrap().len();
    let count_at_kill = std::thread::scope(|scope| {
        for thread in 0..8 {
            let (agent, acknowledged) = (&agent, &acknowledged);
            scope.spawn(move || {
                for path in (0..WRITES / 8).map(|number| format!("p{thread}x{number}")) {
                    if agent
                        .try_call("create_page", new_page(&path, &format!("word {path}")))
                        .is_some()
                    {
                        acknowledged.lock().unwrap().push(path);
                    }
                    agent.try_call("search_pages", json!({"query": "word"}));
                }
            });
        }
        eventually("the load was on", || count() > WRITES / 4);
        drop(victim);
        count()
    });
    // Only a write that was under way on the node can have failed.
    assert!(count_at_kill < count() && count() >= WRITES - 8, "{count_at_kill}, then {}", count());

    let stored = wiki.pages();
    for path in acknowledged.into_inner().unwrap() {
        assert!(stored.contains(&format!("en/{path}")), "{path} is lost");
    }
    for node in [survivor, node(&wiki, &proxy, "beside"), node(&wiki, &proxy, "new")] {
        let agent = node.agent("admin");
        assert_eq!(agent.hits("word"), stored.len());
        let found = (0..stored.len()).step_by(25).flat_map(|offset| {
            agent.paths(
                "search_pages",
                json!({"query": "word", "limit": 25, "offset": offset}),
                "results",
            )
        });
        assert_eq!(sorted(found.map(|path| format!("en/{path}")).collect()), stored);
    }
}
