//! Sessions, passwords, forms from elsewhere, and who may administer what.

use serde_json::json;

use crate::support::{Wiki, assert_has, assert_lacks, each};

#[test]
fn a_link_works_once_and_a_password_is_guessed_slowly() {
    let wiki = Wiki::imported(&[("a.md", "Text")]);
    let server = wiki.serve();
    let link = wiki.run("user link admin")["url"].as_str().unwrap().replace(&server.url(""), "");
    let (admin, other, guest) = (server.visitor(), server.visitor(), server.visitor());
    assert_eq!(guest.get("/en/a").header("location"), "/_login?next=%2Fen%2Fa");
    assert_eq!(
        [guest.get(&link).status, admin.post(&link, &[]).status, guest.post(&link, &[]).status],
        [200, 303, 403]
    );
    assert_eq!(admin.post("/_profile/password", &[("new", "short")]).status, 400);
    assert_has(
        admin.post("/_profile/password", &[("new", "open sesame")]).header("set-cookie"),
        "HttpOnly; SameSite=Lax",
    );
    let signed_in = other.post(
        "/_login",
        &[("name", "Admin"), ("password", "open sesame"), ("next", "//evil.example")],
    );
    assert_eq!((signed_in.header("location"), other.get("/en/a").status), ("/", 200));
    assert_eq!(
        other
            .post("/_profile/password", &[("old", "a wrong one"), ("new", "another password")])
            .status,
        403
    );
    other.post("/_profile/password", &[("old", "open sesame"), ("new", "another password")]);
    assert_eq!([admin.get("/en/a").status, other.get("/en/a").status], [303, 200]);
    other.post("/_logout", &[]);
    assert_eq!(other.get("/en/a").status, 303);
    let statuses = Vec::from_iter(
        (0..12).map(|_| guest.post("/_login", &[("name", "nobody"), ("password", "guess")]).status),
    );
    assert_eq!((statuses[0], statuses[11]), (403, 429));
}

#[test]
fn a_form_from_elsewhere_does_nothing_and_a_token_is_no_session() {
    let wiki = Wiki::imported(&[("a.md", "Text")]);
    let server = wiki.serve();
    let admin = server.person("admin");
    for origin in ["https://evil.example", "https://claude.ai", "null", ""] {
        assert_eq!(
            admin.post_from(origin, "/_admin/mcp", &[("mcp.allowAnonymous", "true")]).status,
            403
        );
    }
    assert_eq!(wiki.run("config get mcp.allowAnonymous"), false);
    assert_has(
        admin.get("/en/a").header("content-security-policy"),
        "default-src 'none'; script-src 'self'",
    );
    assert_eq!(server.writer("admin").get("/_admin/mcp").status, 303);
    wiki.run("user disable admin");
    assert_eq!(admin.get("/_admin/mcp").status, 303);
}

#[test]
fn lesser_administrators_gain_nothing() {
    let wiki = Wiki::writable(&[("hr/pay.md", "Text")]);
    for words in [
        "group add viewers --permission access:admin",
        "user add viewer --group viewers",
        "group add managers --permission manage:users",
        "group add no-hr",
        "rule add --group no-hr --deny read:pages --path hr",
        "user add manager --group managers --group readers --group no-hr",
        "user add reader --group readers",
        "user add junior --group readers --group no-hr",
        "user add owner --group administrators",
    ] {
        wiki.run(words);
    }
    let server = wiki.serve();
    server.writer("admin").edit("hr/pay", "Text", "Words");
    let (viewer, manager, owner) =
        (server.person("viewer"), server.person("manager"), server.person("owner"));
    let state = || {
        ["user list", "rule list", "group list", "config get", "plugin list"]
            .map(|list| wiki.run(list))
    };
    let before = state();
    for screen in [
        "mcp",
        "plugins",
        "plugins/edit",
        "people",
        "people/admin",
        "groups",
        "access?user=admin&path=a",
        "settings",
        "audit",
    ] {
        let shown = viewer.get(&format!("/_admin/{screen}"));
        assert_eq!(
            (shown.status, server.person("reader").get(&format!("/_admin/{screen}")).status),
            (200, 403),
            "{screen}"
        );
        assert_lacks(shown.text(), "hr/pay");
    }
    for (place, form) in [
        ("mcp", &[("mcp.allowAnonymous", "true")][..]),
        ("plugins/edit", &[("action", "disable")]),
        ("groups", &[("action", "set"), ("group", "managers"), ("permission", "manage:site")]),
        (
            "groups",
            &[
                ("action", "add-rule"),
                ("group", "managers"),
                ("effect", "allow"),
                ("permission", "write:pages"),
            ],
        ),
        ("people", &[("name", "new"), ("group", "editors")]),
        ("people/manager", &[("action", "join"), ("group", "administrators")]),
        ("people/manager", &[("action", "leave"), ("group", "no-hr")]),
        ("people/junior", &[("action", "leave"), ("group", "no-hr")]),
        ("people/reader", &[("action", "link")]),
        ("people/owner", &[("action", "disable")]),
    ] {
        assert_eq!(
            [&viewer, &manager].map(|person| person.post(&format!("/_admin/{place}"), form).status),
            [403, 403],
            "{place}"
        );
    }
    assert_eq!(owner.post("/_admin/people/admin", &[("action", "link")]).status, 403);
    assert_eq!(owner.post("/_admin/plugins/edit", &[("action", "rollback")]).status, 403);
    assert_eq!(state(), before);
    assert_has(manager.post("/_admin/people/junior", &[("action", "link")]).text(), "/_login/wkc_");
    assert_has(
        owner.get("/_admin/access?user=junior&path=hr/pay").text(),
        "<b>no-hr</b> denies it under hr",
    );
}

#[test]
fn a_person_manages_only_their_own_tokens() {
    let wiki = Wiki::imported(&[]);
    wiki.run("user add reader --group readers");
    wiki.token("admin --name Theirs");
    let server = wiki.serve();
    let reader = server.person("reader");
    assert_has(
        reader
            .post(
                "/_connect",
                &[("name", "Mine"), ("pages", "pages:write"), ("days", "30"), ("paths", "a, b")],
            )
            .text(),
        "Bearer wkc_",
    );
    assert_eq!(
        reader.post("/_connect", &[("name", "More"), ("publish", "on"), ("days", "30")]).status,
        400
    );
    assert_lacks(reader.get("/_profile").text(), "Theirs");
    let tokens = wiki.run("token list");
    assert_eq!(
        (&tokens[1]["scopes"], &tokens[1]["paths"]),
        (&json!(["mcp:write", "pages:write"]), &json!(["a", "b"]))
    );
    let statuses = each(&tokens, "id")
        .into_iter()
        .map(|id| reader.post("/_tokens/revoke", &[("id", id), ("user", "reader")]).status);
    assert_eq!(Vec::from_iter(statuses), [404, 303]);
}
