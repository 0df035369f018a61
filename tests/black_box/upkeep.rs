//! Old rows go, and nothing that matters goes with them.

use crate::support::{Wiki, assert_lacks, each, eventually};

#[test]
fn old_audit_rows_and_changes_are_pruned() {
    let wiki = Wiki::writable(&[("one.md", "word"), ("../team/two.md", "word")]);
    wiki.add_site("team.example", "team");
    wiki.serve_beside().stop();
    wiki.write("three.md", "word");
    wiki.write("four.md", "word");
    wiki.run("import docs");
    let id = wiki.run("token create --user admin")["id"].take();
    wiki.run(&format!("token revoke {}", id.as_str().unwrap()));
    wiki.run("--site team.example config set audit.keepDays 0");
    let age = "UPDATE audit SET at = at - 3456000000; UPDATE changes SET at = at - 3456000000";
    wiki.sql(age, age);
    wiki.run("config set audit.keepDays 39");
    let kept = wiki.count("audit WHERE site_id = 2");

    let server = wiki.serve();
    eventually("they were pruned", || {
        wiki.count("changes") == 2 && wiki.count("audit WHERE site_id = 1") == 1
    });
    assert_eq!(each(&wiki.run("audit"), "subject"), ["audit.keepDays"]);
    assert_eq!(wiki.count("audit WHERE site_id = 2"), kept);
    drop(server);

    // A first run would tell how to make a token.
    let mut command = wiki.command("serve --listen 127.0.0.1:0");
    let log = wiki.path("log");
    let mut process = command.stderr(std::fs::File::create(&log).unwrap()).spawn().unwrap();
    let said = || std::fs::read_to_string(&log).unwrap();
    eventually("it was ready", || said().contains("ready"));
    std::process::Command::new("sh")
        .args(["-c", &format!("kill {}", process.id())])
        .status()
        .unwrap();
    process.wait().unwrap();
    assert_lacks(said(), "token create");

    // This node's index is from before the oldest change that is left.
    assert_eq!(wiki.serve_beside().agent("admin").hits("word"), 3);
}
