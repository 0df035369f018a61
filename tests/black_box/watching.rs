//! The inbox, and webhooks.

use std::net::TcpListener;

use serde_json::json;

use crate::support::{Wiki, assert_has, assert_lacks, eventually};

#[test]
fn a_watcher_is_told_only_while_they_may_read_the_page() {
    let wiki = Wiki::writable(&[
        ("ops/keys.md", "# Keys\n\none"),
        ("ops/old.md", "# Old"),
        ("ops/pay.md", "# Pay\n\none"),
        ("other.md", "# Other\n\none"),
    ]);
    wiki.person(
        "watcher",
        &["--allow read:pages,read:comments,read:history", "--deny read:pages --path ops/pay"],
    );
    let server = wiki.serve();
    let (agent, watcher) = (server.writer("admin"), server.person("watcher"));
    watcher.post("/_inbox", &[("folder", "/Ops/")]);
    ["ops/keys", "ops/pay", "other"].iter().for_each(|path| _ = agent.edit(path, "one", "two"));
    agent.call("post_comment", json!({"path": "ops/keys", "content": "Why two?"}));
    agent.move_page("ops/keys", "keys");
    agent.delete("ops/old");

    let inbox = || watcher.get("/_inbox").text().split_once("<main").unwrap().1.to_owned();
    ["edited", "commented on", "Why two?", "moved", "deleted"]
        .iter()
        .for_each(|told| assert_has(inbox(), told));
    ["Pay", "Other"].iter().for_each(|title| assert_lacks(inbox(), title));
    assert_eq!(watcher.get("/_inbox/count").text(), "4");
    watcher.post("/_inbox", &[]);
    assert_eq!(watcher.get("/_inbox/count").text(), "0");
    wiki.run("rule add --group watcher --deny read:pages --path keys");
    assert_lacks(inbox(), "Keys");
}

#[test]
fn a_webhook_has_its_groups_rights_and_reaches_no_private_address() {
    let wiki = Wiki::writable(&[("keys.md", "one")]);
    let (server, listener) = (wiki.serve(), TcpListener::bind("127.0.0.1:0").unwrap());
    let (admin, url) =
        (server.person("admin"), format!("https://{}/hook", listener.local_addr().unwrap()));
    assert_eq!(
        admin
            .post(
                "/_admin/webhooks",
                &[("url", &url.replace("https", "http")), ("group", "readers")]
            )
            .status,
        400
    );
    for group in ["guests", "readers"] {
        assert_has(
            admin.post("/_admin/webhooks", &[("url", &url), ("group", group)]).text(),
            "signing secret",
        );
    }
    server.writer("admin").edit("keys", "one", "two");
    let failures = || admin.get("/_admin/webhooks").text().matches("not a public one").count();
    eventually("it was tried", || failures() > 0);
    assert_eq!(failures(), 1, "guests may not read the page");
    listener.set_nonblocking(true).unwrap();
    assert!(listener.accept().is_err());
}
