//! The authorization server, as an app and a person in a browser meet it.

use std::collections::HashMap;
use std::net::TcpListener;

use serde_json::{Value, json};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use url::{Url, form_urlencoded};

use crate::support::{Agent, Person, Reply, Wiki, assert_has, assert_lacks, eventually, new_page};

/// The example of RFC 7636.
const VERIFIER: &str = "dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk";
const CHALLENGE: &str = "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM";
const CALLBACK: &str = "https://app.example/callback";
const STATE: &str = "a b&c=d";
const FILES: &[(&str, &str)] =
    &[("ops/deploy.md", "# Deploy\n\nA word.\n"), ("pay/bands.md", "# Bands\n\nA word.\n")];
pub const ALLOW: Fields = &[("action", "allow"), ("pages", "pages:read"), ("days", "30")];

type Fields<'a> = &'a [(&'a str, &'a str)];

/// A registered client.
pub struct App {
    address: String,
    http: Agent,
    id: String,
}

impl App {
    pub fn new(address: &str) -> Self {
        let http = Agent::new(address, None);
        let uris = [CALLBACK, "http://127.0.0.1:1/back?own=1"];
        let client = register(&http, json!({"client_name": "Notebook", "redirect_uris": uris}));
        Self { address: address.to_owned(), http, id: text(&client.json()["client_id"]) }
    }

    /// The path of a good request, but for `changes`.
    fn request(&self, changes: Fields) -> String {
        let usual = [
            ("response_type", "code"),
            ("client_id", &self.id),
            ("redirect_uri", CALLBACK),
            ("state", STATE),
            ("code_challenge", CHALLENGE),
            ("code_challenge_method", "S256"),
        ];
        format!("/_oauth/authorize?{}", form(&usual, changes))
    }

    #[track_caller]
    fn code(&self, person: &Person, choices: Fields) -> String {
        self.returned(&consent(person, &self.request(&[]), choices))["code"].clone()
    }

    /// What a redirect tells the app, which always includes `state` and `iss`.
    #[track_caller]
    fn returned(&self, reply: &Reply) -> HashMap<String, String> {
        assert_eq!(reply.status, 303, "{}", reply.text());
        assert!(reply.header("location").starts_with(&format!("{CALLBACK}?")));
        let url = Url::parse(reply.header("location")).unwrap();
        let answer: HashMap<_, _> = url.query_pairs().into_owned().collect();
        assert_eq!(answer["state"], STATE);
        assert_eq!(answer["iss"], format!("http://{}", self.address));
        answer
    }

    fn exchange(&self, code: &str, changes: Fields) -> Reply {
        let usual = [
            ("grant_type", "authorization_code"),
            ("code", code),
            ("client_id", &self.id),
            ("redirect_uri", CALLBACK),
            ("code_verifier", VERIFIER),
        ];
        self.post("token", &form(&usual, changes))
    }

    #[track_caller]
    pub fn grant(&self, person: &Person, choices: Fields) -> Value {
        issued(&self.exchange(&self.code(person, choices), &[]))
    }

    pub fn refresh(&self, tokens: &Value) -> Reply {
        let secret = text(&tokens["refresh_token"]);
        self.post("token", &format!("grant_type=refresh_token&refresh_token={secret}"))
    }

    fn post(&self, endpoint: &str, body: &str) -> Reply {
        self.http.send("POST", &format!("/_oauth/{endpoint}"), &[], body)
    }

    pub fn agent(&self, tokens: &Value) -> Agent {
        Agent::new(&self.address, Some(text(&tokens["access_token"])))
    }

    /// Of a call with the access token.
    pub fn status(&self, tokens: &Value) -> u16 {
        self.agent(tokens).request("tools/list", json!({})).status
    }
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}

/// A change to nothing leaves the field out.
fn form(usual: Fields, changes: Fields) -> String {
    let mut fields: HashMap<_, _> = usual.iter().chain(changes).copied().collect();
    fields.retain(|_, value| !value.is_empty());
    form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish()
}

fn register(http: &Agent, metadata: Value) -> Reply {
    http.send("POST", "/_oauth/register", &[], &metadata.to_string())
}

/// The secret that a consent screen holds.
#[track_caller]
fn shown(person: &Person, path: &str) -> String {
    let screen = person.get(path).text();
    let (_, rest) = screen.split_once(r#"name="request" value=""#).expect(&screen);
    rest.split('"').next().unwrap().to_owned()
}

#[track_caller]
pub fn consent(person: &Person, path: &str, choices: Fields) -> Reply {
    person.post("/_oauth/authorize", &[&[("request", &*shown(person, path))], choices].concat())
}

#[track_caller]
pub fn issued(reply: &Reply) -> Value {
    assert_eq!(reply.status, 200, "{}", reply.text());
    assert_eq!(reply.header("cache-control"), "no-store");
    reply.json()
}

#[track_caller]
fn assert_fault(reply: &Reply, error: &str) {
    assert_eq!((reply.status, &reply.json()["error"]), (400, &json!(error)), "{}", reply.text());
    assert!(reply.json()["error_description"].is_string());
}

/// Gives the number of rows changed. It stands in for the passing of time.
pub fn sql(wiki: &Wiki, statement: &str) -> u64 {
    let url = wiki.database_url();
    sqlx::any::install_default_drivers();
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(async {
        let mut connection = AnyConnection::connect(&url).await.unwrap();
        let done = sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await.unwrap();
        connection.close().await.unwrap();
        done.rows_affected()
    })
}

pub fn rows(wiki: &Wiki, table: &str) -> u64 {
    sql(wiki, &format!("UPDATE {table} SET site_id = site_id"))
}

fn age(wiki: &Wiki, table: &str, column: &str, minutes: u32) {
    assert!(
        sql(wiki, &format!("UPDATE {table} SET {column} = {column} - {}", minutes * 60_000)) > 0
    );
}

/// The grants that there are.
pub fn grants(wiki: &Wiki) -> Vec<Value> {
    let mut tokens = wiki.run("token list").as_array().unwrap().clone();
    tokens.retain(|token| token["clientId"].is_string());
    tokens
}

fn at_once(count: usize, send: impl Fn(usize) -> Reply + Sync) -> Vec<Reply> {
    let (start, send) = (&std::sync::Barrier::new(count), &send);
    std::thread::scope(|scope| {
        let threads =
            Vec::from_iter((0..count).map(|at| scope.spawn(move || (start.wait(), send(at)).1)));
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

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
