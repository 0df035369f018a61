//! Codes, tokens, and what ends them.

use super::*;

#[test]
fn a_code_is_spent_by_a_bad_use_and_lives_ten_minutes() {
    let wiki = Wiki::imported(FILES);
    let server = wiki.serve();
    let (app, admin) = (App::new(&server.address), server.person("admin"));
    for (change, error) in [
        (("code_verifier", CHALLENGE), "invalid_grant"),
        (("code_verifier", ""), "invalid_grant"),
        (("client_id", &App::new(&server.address).id), "invalid_grant"),
        (("redirect_uri", "http://127.0.0.1:1/back?own=1"), "invalid_grant"),
        (("resource", "https://other.example/_mcp"), "invalid_target"),
    ] {
        let code = app.code(&admin, ALLOW);
        assert_fault(&app.exchange(&code, &[change]), error);
        assert_fault(&app.exchange(&code, &[]), "invalid_grant");
    }
    // The challenge of an empty verifier.
    let path = app.request(&[("code_challenge", "47DEQpj8HBSa-_TImW-5JCeuQeRkm5NMpJWZG3hSuFU")]);
    let code = &app.returned(&consent(&admin, &path, ALLOW))["code"];
    assert_fault(&app.exchange(code, &[("code_verifier", "")]), "invalid_grant");
    assert_fault(&app.exchange("", &[]), "invalid_request");
    assert_fault(&app.exchange("a", &[("grant_type", "password")]), "unsupported_grant_type");
    assert_eq!(rows(&wiki, "tokens"), 0);

    let (early, late) = (app.code(&admin, ALLOW), app.code(&admin, ALLOW));
    age(&wiki, "tickets", "expires_at", 8);
    let as_json = json!({"grant_type": "authorization_code", "code": early, "client_id": app.id, "code_verifier": VERIFIER});
    let tokens = issued(&app.post("token", &as_json.to_string()));
    assert_eq!(
        (&tokens["scope"], &tokens["expires_in"]),
        (&json!("mcp:read pages:read"), &json!(3600))
    );
    age(&wiki, "tickets", "expires_at", 2);
    assert_fault(&app.exchange(&late, &[]), "invalid_grant");
}

#[test]
fn across_two_servers_one_exchange_wins_and_every_refresh_stays_signed_in() {
    let wiki = Wiki::imported(FILES);
    let (server, beside) = (wiki.serve(), wiki.serve_beside());
    let (app, admin) = (App::new(&server.address), server.person("admin"));
    let apps = [&app, &App { id: app.id.clone(), ..App::new(&beside.address) }];
    let code = app.code(&admin, ALLOW);
    let mut replies = at_once(2, |at| apps[at].exchange(&code, &[]));
    replies.sort_by_key(|reply| reply.status);
    let first = issued(&replies[0]);
    assert_fault(&replies[1], "invalid_grant");
    assert_eq!(grants(&wiki).len(), 1);

    let all = Vec::from_iter(at_once(10, |at| apps[at % 2].refresh(&first)).iter().map(issued));
    assert_ne!(all[0]["refresh_token"], first["refresh_token"]);
    for (at, tokens) in all.iter().enumerate() {
        assert_eq!(tokens["refresh_token"], all[0]["refresh_token"]);
        assert_eq!(apps[at % 2].status(tokens), 200);
    }
    age(&wiki, "refresh_tokens", "used_at", 60);
    assert_eq!(app.status(&issued(&app.refresh(&all[9]))), 200);
}

#[test]
fn reuse_after_the_window_revokes_the_grant_and_an_invented_secret_nothing() {
    let wiki = Wiki::imported(FILES);
    let server = wiki.serve();
    let (app, admin) = (App::new(&server.address), server.person("admin"));
    let (first, other) = (app.grant(&admin, ALLOW), app.grant(&admin, ALLOW));
    let second = issued(&app.refresh(&first));
    age(&wiki, "refresh_tokens", "used_at", 4);
    assert_eq!(issued(&app.refresh(&first))["refresh_token"], second["refresh_token"]);
    age(&wiki, "refresh_tokens", "used_at", 2);

    for real in [&first["refresh_token"], &first["access_token"]] {
        let invented = text(real) + "A";
        assert_fault(&app.refresh(&json!({ "refresh_token": invented })), "invalid_grant");
        assert_eq!(app.post("revoke", &format!("token={invented}")).status, 200);
    }
    assert_eq!([&first, &second].map(|tokens| app.status(tokens)), [200, 200]);

    assert_fault(&app.refresh(&first), "invalid_grant");
    assert_eq!([&first, &second, &other].map(|tokens| app.status(tokens)), [401, 401, 200]);
    assert_fault(&app.refresh(&second), "invalid_grant");
    assert_has(wiki.run("audit"), "A refresh token was used again");
}

#[test]
fn a_grant_that_is_ended_in_any_way_fails_on_the_next_call() {
    let wiki = Wiki::imported(FILES);
    wiki.person("reader", &[]);
    let server = wiki.serve();
    let (app, admin, reader) =
        (App::new(&server.address), server.person("admin"), server.person("reader"));
    let ends = |end: &dyn Fn(&Value)| {
        let tokens = app.grant(&reader, ALLOW);
        assert_eq!(app.status(&tokens), 200);
        end(&tokens);
        assert_eq!(app.status(&tokens), 401);
        assert_fault(&app.refresh(&tokens), "invalid_grant");
    };
    for kind in ["access_token", "refresh_token"] {
        ends(&|tokens| {
            assert_eq!(app.post("revoke", &format!("token={}", text(&tokens[kind]))).status, 200)
        });
    }
    ends(&|_| {
        assert_has(reader.get("/_profile").text(), "Revoke Notebook");
        let id = text(&grants(&wiki)[0]["id"]);
        assert_eq!(reader.post("/_tokens/revoke", &[("id", &id), ("user", "reader")]).status, 303);
    });
    ends(&|_| {
        assert_has(admin.get("/_admin/mcp").text(), "with 1 connection");
        assert_eq!(reader.post("/_admin/clients", &[("id", &app.id)]).status, 403);
        assert_eq!(admin.post("/_admin/clients", &[("id", &app.id)]).status, 303);
    });
    assert_eq!(reader.get(&app.request(&[])).status, 400);

    let app = App::new(&server.address);
    let (of_reader, of_admin) = (app.grant(&reader, ALLOW), app.grant(&admin, ALLOW));
    wiki.run("user disable reader");
    assert_eq!(app.status(&of_reader), 401);
    assert_fault(&app.refresh(&of_reader), "invalid_grant");
    sql(&wiki, "UPDATE tokens SET expires_at = 1");
    assert_eq!(app.status(&of_admin), 401);
    assert_fault(&app.refresh(&of_admin), "invalid_grant");
}

#[test]
fn a_grant_has_only_its_folders_and_scopes_and_history_names_its_app() {
    let wiki = Wiki::imported(FILES);
    let server = wiki.serve();
    let (app, admin) = (App::new(&server.address), server.person("admin"));
    let reader = app.agent(&app.grant(&admin, &[ALLOW, &[("paths", "ops")]].concat()));
    assert_eq!(reader.search("word"), ["ops/deploy"]);
    assert!(reader.can_read("ops/deploy") && !reader.can_read("pay/bands"));
    assert_lacks(reader.call("browse_tree", json!({})), "pay");

    let refused = reader.send_call("create_page", new_page("ops/new", "Text"));
    assert_eq!(refused.status, 403);
    for part in [r#"error="insufficient_scope""#, "mcp:write", "pages:write", "resource_metadata="]
    {
        assert_has(refused.header("www-authenticate"), part);
    }
    // No scope would give it a tool whose plugin is off.
    assert_eq!(reader.send_call("delete_page", json!({})).error(), (200, -32602));

    let choices =
        [("action", "allow"), ("pages", "pages:write"), ("writePaths", "ops"), ("days", "7")];
    let writer = app.agent(&app.grant(&admin, &choices));
    writer.refused("forbidden", "create_page", new_page("pay/new", "Text"));
    writer.create("ops/new", "Text");
    let history = format!("/_page/{}/history", text(&writer.page("ops/new")["id"]));
    assert_has(admin.get(&history).text(), "Notebook");
    let audit = wiki.run("audit");
    let mut rows = audit.as_array().unwrap().iter().map(Value::to_string);
    assert!(rows.any(|row| row.contains("ops/new") && row.contains("Notebook")), "{audit}");
}

#[test]
fn a_grant_on_one_site_is_no_good_on_another() {
    let wiki = Wiki::imported(FILES);
    wiki.run("site add team.example");
    let server = wiki.serve();
    let (app, admin) = (App::new(&server.address), server.person("admin"));
    let (tokens, code) = (app.grant(&admin, ALLOW), app.code(&admin, ALLOW));
    let team = [("Host", "team.example")];
    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
    assert_eq!(app.agent(&tokens).post(&team, ping).status, 401);
    assert_eq!(app.http.send("GET", &app.request(&[]), &team, "").status, 400);
    let secret = text(&tokens["refresh_token"]);
    for body in [
        format!("grant_type=refresh_token&refresh_token={secret}"),
        format!(
            "grant_type=authorization_code&code={code}&client_id={}&code_verifier={VERIFIER}",
            app.id
        ),
    ] {
        assert_fault(&app.http.send("POST", "/_oauth/token", &team, &body), "invalid_grant");
    }
    app.http.send("POST", "/_oauth/revoke", &team, &format!("token={secret}"));
    assert_eq!(app.status(&tokens), 200);
}

#[test]
fn nothing_exists_while_mcp_or_tokens_are_off() {
    let wiki = Wiki::imported(FILES);
    let server = wiki.serve();
    let (app, admin) = (App::new(&server.address), server.person("admin"));
    let (tokens, secret) = (app.grant(&admin, ALLOW), shown(&admin, &app.request(&[])));
    for (key, status) in [("mcp.enabled", 404), ("auth.allowPersonalTokens", 401)] {
        wiki.run(&format!("config set {key} false"));
        for name in ["protected-resource", "protected-resource/_mcp", "authorization-server"] {
            assert_eq!(app.http.get(&format!("/.well-known/oauth-{name}")).status, 404);
        }
        for endpoint in ["register", "token", "revoke"] {
            assert_eq!(app.post(endpoint, "{}").status, 404);
        }
        assert_eq!(admin.get(&app.request(&[])).status, 403);
        assert_eq!(
            admin.post("/_oauth/authorize", &[&[("request", &*secret)], ALLOW].concat()).status,
            403
        );
        let refused = app.agent(&tokens).request("ping", json!({}));
        assert_eq!(refused.status, status);
        assert_lacks(refused.header("www-authenticate"), "resource_metadata");
        wiki.run(&format!("config set {key} true"));
    }
    assert_eq!(app.status(&tokens), 200);
}

#[test]
fn a_metadata_document_is_not_fetched_from_loopback_or_when_switched_off() {
    let wiki = Wiki::imported(FILES);
    let server = wiki.serve();
    let (app, admin) = (App::new(&server.address), server.person("admin"));
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let refusal = |scheme: &str| {
        let id = format!("{scheme}://{}/client.json", listener.local_addr().unwrap());
        let reply = admin.get(&app.request(&[("client_id", &id)]));
        assert_eq!(reply.status, 400);
        reply.text()
    };
    assert_has(refusal("https"), "not a public one");
    assert_has(refusal("http"), "https URL");
    wiki.run("config set oauth.fetchClientMetadata false");
    assert_has(refusal("https"), "has to register");
    let about = app.http.get("/.well-known/oauth-authorization-server").json();
    assert_eq!(about["client_id_metadata_document_supported"], false);
    assert!(listener.accept().is_err());
}

#[test]
fn unused_clients_and_old_codes_are_purged() {
    let wiki = Wiki::imported(FILES);
    let server = wiki.serve();
    let (used, unused, admin) =
        (App::new(&server.address), App::new(&server.address), server.person("admin"));
    let tokens = used.grant(&admin, ALLOW);
    unused.code(&admin, ALLOW);
    age(&wiki, "oauth_clients", "wanted_at", 25 * 60);
    age(&wiki, "tickets", "expires_at", 25 * 60);
    let beside = wiki.serve_beside();
    // The ticket that stays is the session.
    eventually("they were purged", || {
        [rows(&wiki, "oauth_clients"), rows(&wiki, "tickets")] == [1, 1]
    });
    assert_eq!(beside.guest().get(&unused.request(&[])).status, 400);
    assert_eq!(used.status(&issued(&used.refresh(&tokens))), 200);
}

#[test]
fn a_rotated_key_ends_access_tokens_and_keeps_refresh_tokens() {
    let wiki = Wiki::imported(FILES);
    let server = wiki.serve();
    let (app, admin) = (App::new(&server.address), server.person("admin"));
    let (first, personal) = (app.grant(&admin, ALLOW), server.agent("admin"));
    let second = issued(&app.refresh(&first));
    assert_eq!(app.status(&second), 200);

    wiki.run("rotate-keys");
    assert_eq!(app.status(&second), 401);
    // Another process of the app may still be about to use the first.
    for tokens in [&first, &second] {
        let refreshed = issued(&app.refresh(tokens));
        assert_eq!(app.status(&issued(&app.refresh(&refreshed))), 200);
    }
    assert!(personal.can_read("ops/deploy"));
    assert_eq!(admin.get("/_admin/people").status, 200);
    assert_eq!(wiki.run("audit --action key")[0]["action"], "key.rotate");
}
