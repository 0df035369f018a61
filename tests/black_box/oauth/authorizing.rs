//! From discovery to consent.

use super::*;

#[test]
fn a_challenge_leads_to_every_endpoint() {
    let wiki = Wiki::imported(FILES);
    let server = wiki.serve();
    let (guest, path) = (server.guest(), "/.well-known/oauth-protected-resource/_mcp");
    let refused = guest.request("tools/list", json!({}));
    assert_eq!(refused.status, 401);
    let challenge = refused.header("www-authenticate");
    assert_has(challenge, &format!(r#"resource_metadata="{}""#, server.url(path)));
    assert_has(challenge, r#"scope="mcp:read pages:read"#);
    assert_lacks(challenge, "error=");
    let forged = Agent::new(&server.address, Some("a.b.c".into())).request("ping", json!({}));
    assert_has(forged.header("www-authenticate"), r#"error="invalid_token""#);

    let resource = guest.get(path).json();
    assert_eq!(resource["resource"], server.url("/_mcp"));
    assert_eq!(resource["authorization_servers"], json!([server.url("")]));
    assert_eq!(guest.get("/.well-known/oauth-protected-resource").json(), resource);
    let about = guest.get("/.well-known/oauth-authorization-server").json();
    assert_eq!(about["issuer"], server.url(""));
    assert_eq!(about["code_challenge_methods_supported"], json!(["S256"]));
    for endpoint in ["token_endpoint", "registration_endpoint", "revocation_endpoint"] {
        let path = text(&about[endpoint]).replace(&server.url(""), "");
        let asked = guest.send("OPTIONS", &path, &[("Origin", "https://app.example")], "");
        assert_eq!((asked.status, asked.header("access-control-allow-origin")), (204, "*"));
    }
}

#[test]
fn registration_takes_only_safe_redirect_uris_and_twenty_an_hour() {
    let wiki = Wiki::imported(FILES);
    let server = wiki.serve();
    let with = |uris: Value| register(&server.guest(), json!({ "redirect_uris": uris }));
    for uri in [
        "javascript:alert(1)",
        "JavaScript://app.example/%0aalert(1)",
        "file:///notes.html",
        "data:text/html,a",
        "http://app.example/back",
        "http://localhost.app.example/back",
        "https://app.example/back#part",
        "https://known.example@app.example/",
        "https://app.example/a\nb",
        "/back",
    ] {
        assert_fault(&with(json!([CALLBACK, uri])), "invalid_redirect_uri");
    }
    for uris in [json!(null), json!([]), json!([1]), json!(vec![CALLBACK; 11])] {
        assert_fault(&with(uris), "invalid_redirect_uri");
    }
    assert_fault(&register(&server.guest(), json!([])), "invalid_client_metadata");
    assert_eq!(rows(&wiki, "oauth_clients"), 0);

    let uris = json!(["cursor://app/back", "http://localhost:1/", "http://[::1]/", CALLBACK]);
    let asked = json!({"redirect_uris": uris, "token_endpoint_auth_method": "client_secret_post"});
    let client = register(&server.guest(), asked).json();
    assert_eq!(client["redirect_uris"], uris);
    assert_eq!(client["token_endpoint_auth_method"], "none");
    assert!(client["client_secret"].is_null());

    (1..20).for_each(|_| assert_eq!(with(json!([CALLBACK])).status, 201));
    let beside = wiki.serve_beside();
    assert_eq!(register(&beside.guest(), json!({"redirect_uris": [CALLBACK]})).status, 429);
    age(&wiki, "oauth_clients", "registered_at", 61);
    assert_eq!(with(json!([CALLBACK])).status, 201);
}

#[test]
fn an_unregistered_redirect_uri_is_never_redirected_to() {
    let wiki = Wiki::imported(FILES);
    let server = wiki.serve();
    let (app, admin) = (App::new(&server.address), server.person("admin"));
    for change in [
        ("redirect_uri", "https://other.example/callback"),
        ("redirect_uri", "https://app.example/callback/more"),
        ("redirect_uri", "https://app.example:8443/callback"),
        ("redirect_uri", "http://127.0.0.1:2/other?own=1"),
        ("redirect_uri", ""),
        ("client_id", "unknown"),
    ] {
        for (person, kind) in [(&admin, "code"), (&server.visitor(), "token")] {
            let reply = person.get(&app.request(&[change, ("response_type", kind)]));
            assert_eq!((reply.status, reply.header("location")), (400, ""), "{change:?}");
        }
    }

    // On loopback the port is free. The answer's own fields count for nothing.
    let path = app.request(&[("redirect_uri", "http://127.0.0.1:2/back?own=1")]);
    let reply = consent(&admin, &path, &[ALLOW, &[("redirect_uri", CALLBACK)]].concat());
    assert!(reply.header("location").starts_with("http://127.0.0.1:2/back?own=1&code="));
}

#[test]
fn other_faults_reach_the_client_with_state_and_iss() {
    let wiki = Wiki::imported(FILES);
    let server = wiki.serve();
    let (app, admin) = (App::new(&server.address), server.person("admin"));
    for (change, error) in [
        (("code_challenge", ""), "invalid_request"),
        (("code_challenge_method", "plain"), "invalid_request"),
        (("response_type", "token"), "unsupported_response_type"),
        (("resource", "https://other.example/_mcp"), "invalid_target"),
    ] {
        assert_eq!(app.returned(&admin.get(&app.request(&[change])))["error"], error);
    }
    let denied = app.returned(&consent(&admin, &app.request(&[]), &[("action", "deny")]));
    assert_eq!((&*denied["error"], denied.get("code")), ("access_denied", None));
    assert_eq!(rows(&wiki, "tokens"), 0);

    for resource in ["", "/", "/_mcp", "/_mcp/", "/_mcp?login"].map(|path| server.url(path)) {
        let path = app.request(&[("resource", &resource), ("scope", "offline_access")]);
        assert_eq!(admin.get(&path).status, 200, "{resource}");
    }
}

#[test]
fn consent_is_given_once_by_the_person_who_was_asked() {
    let wiki = Wiki::imported(FILES);
    wiki.person("reader", &[]);
    let server = wiki.serve();
    let (app, admin) = (App::new(&server.address), server.person("admin"));
    let path = app.request(&[]);
    assert_has(server.visitor().get(&path).header("location"), "/_login?next=%2F_oauth");
    let screen = admin.get(&path);
    assert_has(screen.text(), "<h1>Connect app.example ");
    assert_has(screen.header("content-security-policy"), "frame-ancestors 'none'");

    let secret = shown(&admin, &path);
    let answer = [&[("request", &*secret)], ALLOW].concat();
    assert_eq!(admin.post_from("https://app.example", "/_oauth/authorize", &answer).status, 403);
    assert_eq!(server.person("reader").post("/_oauth/authorize", &answer).status, 404);
    let too_long = [&answer[..], &[("days", "9999")]].concat();
    assert_eq!(admin.post("/_oauth/authorize", &too_long).status, 400);
    assert!(app.returned(&admin.post("/_oauth/authorize", &answer)).contains_key("code"));
    assert_eq!(admin.post("/_oauth/authorize", &answer).status, 404);
}

#[test]
fn a_person_without_use_mcp_can_only_deny() {
    let wiki = Wiki::imported(FILES);
    wiki.run("group add browsers");
    wiki.run("user add reader --group browsers");
    let server = wiki.serve();
    let (app, reader) = (App::new(&server.address), server.person("reader"));
    let path = app.request(&[]);
    assert_lacks(reader.get(&path).text(), r#"value="allow""#);
    assert_eq!(consent(&reader, &path, ALLOW).status, 403);
    assert_eq!(
        app.returned(&consent(&reader, &path, &[("action", "deny")]))["error"],
        "access_denied"
    );
}
