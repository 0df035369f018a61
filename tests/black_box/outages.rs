//! When the disk or the database fails, the error says so, and the server recovers by itself.

use std::process::Command;

use serde_json::json;

use crate::support::{Cluster, Database, Wiki, assert_has, eventually, new_page};

/// A limit on the size of files stands in for the disk, since mounting a small one takes root.
#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_named_and_writes_go_on_once_there_is_room() {
    let wiki = Wiki::on(None, &[("kept.md", "word")]);
    wiki.run("import docs");
    wiki.lift_rate_limits();
    let mut command = Command::new("sh");
    command
        .args(["-c", r#"trap '' XFSZ; exec "$0" --json --data data serve --listen 127.0.0.1:0"#]);
    command
        .arg(env!("CARGO_BIN_EXE_wikicell"))
        .current_dir(&wiki.root)
        .env("WIKICELL_DATABASE_URL", "");
    let server = wiki.start(command);
    let limit = |size: &str| {
        let words = [format!("--pid={}", server.process.id()), format!("--fsize={size}:")];
        assert!(Command::new("prlimit").args(words).status().unwrap().success());
    };
    let agent = server.writer("admin");
    agent.create("before", "word");
    assert_eq!(agent.hits("word"), 2);

    limit("1000");
    // More often than there are connections, and failing both in a statement and in the commit.
    for number in 0..12 {
        let text = "word ".repeat(if number % 6 == 0 { 300_000 } else { 1 });
        let reply = agent.send_call("create_page", new_page("during", &text));
        assert_eq!(reply.status, 503, "{}", reply.text());
        assert_has(reply.text(), "disk is full");
    }
    assert_eq!(agent.text("kept"), "word");

    limit("unlimited");
    agent.create("during", "word");
    assert_eq!(agent.hits("word"), 3);
    assert_has(server.stop().1, "disk is full");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_restart_of_postgres_is_named_and_survived() {
    let cluster = Cluster::start();
    let wiki = Wiki::on(Some(Database::on(cluster.url.clone())), &[]);
    wiki.lift_rate_limits();
    let server = wiki.serve();
    let (agent, health) = (server.writer("admin"), || server.guest().get("/_health").status);
    for (round, mode) in ["fast", "immediate"].into_iter().enumerate() {
        agent.create(&format!("before-{mode}"), "word");
        cluster.control(&format!("stop --mode {mode}"));
        let reply = agent.send_call("search_pages", json!({"query": "word"}));
        assert_eq!([reply.status, health()], [503, 503]);
        assert_has(reply.text(), "database is not answering");
        assert_has(wiki.fail("page list"), "cannot open the database");

        cluster.control("start");
        eventually("it recovered", || health() == 200);
        agent.create(&format!("after-{mode}"), "word");
        assert_eq!(agent.hits("word"), 2 * round + 2);
    }
    assert_has(server.stop().1, "the database is not answering");
}

/// As after a failover to a replica that lagged.
#[test]
fn a_server_stops_when_its_database_goes_back() {
    let wiki = Wiki::imported(&[("kept.md", "word")]);
    let server = wiki.serve();
    server.writer("admin").create("last", "word");
    let back = "UPDATE sites SET content_counter = content_counter - 1";
    wiki.sql(back, back);
    let (status, log) = server.ended();
    assert!(!status.success());
    assert_has(log, "put back to an earlier state");
}
