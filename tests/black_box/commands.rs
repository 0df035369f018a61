//! The command line's refusals, and a server's start and stop.

use std::net::TcpListener;

use crate::support::{Wiki, assert_has, assert_lacks};

#[test]
fn mistakes_are_refused_with_the_way_out() {
    let wiki = Wiki::imported(&[("hr/pay.md", "")]);
    wiki.run("user add reader --group readers");
    let before = ["config get", "rule list", "user list", "token list"].map(|list| wiki.run(list));
    for (command, advice) in [
        ("config set mcp.enabld true", "mcp.enabled"),
        ("config set mcp.enabled yes", "true or false"),
        ("config set mcp.newPagePublishState live", "published or draft"),
        ("user add writer --group writers", "editors"),
        ("user add reader", "already"),
        ("rule add --group readers --deny read:page", "read:pages"),
        ("rule add --group readers --deny read:pages --path hr/*", "plain path"),
        ("rule add --group readers --deny read:pages --path en/hr", "--locale en"),
        ("token create --user nobody", "user list"),
        ("token create --user reader --expires 1d", "7 days"),
        ("token create --user reader --scopes pages:read", "mcp:read"),
        ("token create --user reader --scopes mcp:write,mcp:publish", "administrator"),
        ("token create --user reader --path hr --write-path ops", "outside"),
        ("plugin enable nothing", "discover"),
        ("--site nowhere.example page list", "site list"),
    ] {
        assert_has(wiki.fail(command), advice);
    }
    assert_eq!(
        ["config get", "rule list", "user list", "token list"].map(|list| wiki.run(list)),
        before
    );
}

#[test]
fn a_token_is_printed_alone_and_never_again() {
    let wiki = Wiki::with_files(&[]);
    let printed = String::from_utf8(wiki.attempt("token create --user admin", "").stdout).unwrap();
    assert!(printed.starts_with("wkc_") && printed.lines().count() == 1, "{printed}");
    assert_lacks(wiki.run("token list"), printed.trim());
}

#[test]
fn a_server_that_cannot_start_says_why() {
    let wiki = Wiki::with_files(&[]);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    assert_has(
        wiki.fail(&format!("serve --listen {address}")),
        &format!("cannot listen on {address}"),
    );

    // Ours and silent, like a database whose machine is down.
    let failure = wiki.fail(&format!(
        "serve --listen 127.0.0.1:0 --database-url postgres://wiki:wombat99@{address}/wiki"
    ));
    assert_has(&failure, &format!("cannot open the database {address}/wiki"));
    assert_lacks(&failure, "wombat99");

    let _running = wiki.serve();
    assert_has(wiki.fail("serve --listen 127.0.0.1:0"), "another server is using the data folder");
}

#[test]
#[cfg(unix)]
fn a_server_is_healthy_keeps_its_data_private_and_stops_cleanly() {
    use std::os::unix::fs::PermissionsExt;
    let wiki = Wiki::with_files(&[("a.md", "Text")]);
    let server = wiki.serve_with("docs");
    assert_eq!(server.guest().get("/_health").status, 200);
    let data = wiki.root.path().join("data");
    assert_eq!(data.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(std::fs::read_to_string(data.join(".gitignore")).unwrap(), "*\n");
    let (status, log) = server.stop();
    assert!(status.success());
    assert_has(log, "stopped");
}
