//! The authorization server, as an app and a person in a browser meet it.

mod authorizing;
mod grants;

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
