//! Malformed input never makes the server panic or hang.
//!
//! WIKICELL_NOISE_SEED picks other cases, and WIKICELL_NOISE_EFFORT multiplies their number.

mod noise;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{ExitStatus, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use url::form_urlencoded::byte_serialize;

use crate::support::{Wiki, assert_lacks, component, manifest};
use noise::Noise;

const PATIENCE: Duration = Duration::from_secs(60);
const BODY: &str = "# Title {#top}\n\nSome *text* with [a link](../b.md#part), [[B|label]] and ![image](i.png).[^1]\n\n## Part\n\n\
    | a | b |\n|---|---|\n| 1 | 2 |\n\n> [!NOTE]\n> Noted\n\n:::tip\nTip\n:::\n\n<!-- include: b -->\n\n```rust\nfn a() {}\n```\n\n\
    <details><summary>More</summary>日本語</details>\n\n[^1]: Note\n";
const FRONT_MATTER: [&str; 3] = [
    "---\ntitle: \"Title\"\ntags: [one, two]\ndraft: false\ndate: 2020-01-02T03:04:05Z\nowner: &a {team: ops}\nalso: *a\ndescription: >\n  Folded\n---\n",
    "+++\ntitle = 'Title'\ntags = [\"one\"]\ndate = 2020-01-02\n[extra]\nweight = 1\n+++\n",
    "---\r\ntags: one, two\r\npublished: true\r\nicon: book\r\nlist:\r\n  - 1\r\n---\r\n",
];

fn wiki() -> Wiki {
    let wiki = Wiki::writable(&[
        ("a.md", &format!("{}{BODY}", FRONT_MATTER[0])),
        ("b.md", "# B\n\n## Part\n\nSome text"),
        ("i.png", "PNG"),
    ]);
    // No damaged client id is ever fetched.
    wiki.run("config set oauth.fetchClientMetadata false");
    wiki
}

/// A client that sends any bytes, and has a deadline.
struct Raw {
    address: String,
    token: String,
}

impl Raw {
    fn new(wiki: &Wiki, address: &str) -> Self {
        Self {
            address: address.to_owned(),
            token: wiki.token(&format!("admin --scopes {}", crate::support::WRITING)),
        }
    }

    /// Gives the answer's head and body. A panic shows as a connection that closes without them.
    #[track_caller]
    fn send(&self, start: &str, headers: &str, body: &str) -> (String, String) {
        let Self { address, token } = self;
        let request = format!(
            "{start} HTTP/1.1\r\nHost: {address}\r\nOrigin: http://{address}\r\nAuthorization: Bearer {token}\r\n\
            Connection: close\r\nContent-Length: {}\r\n{headers}\r\n{body}",
            body.len()
        );
        let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), Vec::new());
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        // A refusal can come, and the connection close, before the end of the request.
        let _ = (stream.write_all(request.as_bytes()), stream.read_to_end(&mut answer));
        let answer = String::from_utf8_lossy(&answer);
        let is_sound = answer.get(9..10).is_some_and(|class| "234".contains(class))
            && !["\"code\":-32603", "plugin-failed"].iter().any(|fault| answer.contains(fault));
        assert!(is_sound, "{request:?}\nwas answered with\n{answer:.1000}");
        let (head, body) = answer.split_once("\r\n\r\n").unwrap();
        (head.to_owned(), body.to_owned())
    }

    /// The JSON of the answer's first block.
    #[track_caller]
    fn call(&self, tool: &str, arguments: Value) -> Value {
        let message = message("tools/call", json!({"name": tool, "arguments": arguments}));
        let answer: Value = self.send("POST /_mcp", "", &message.to_string()).1.parse().unwrap();
        answer["result"]["content"][0]["text"]
            .as_str()
            .and_then(|text| text.parse().ok())
            .unwrap_or_else(|| panic!("{message}: {answer}"))
    }

    /// The header that signs the administrator in.
    fn session(&self, wiki: &Wiki) -> String {
        let link = wiki.run("user link admin");
        let head = self
            .send(
                &format!(
                    "POST /_login/{}",
                    link["url"].as_str().unwrap().rsplit('/').next().unwrap()
                ),
                "",
                "",
            )
            .0;
        format!(
            "Cookie: {}\r\n",
            head.split_once("set-cookie: ").unwrap().1.split(';').next().unwrap()
        )
    }
}

fn message(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
}

fn encoded(text: &str) -> String {
    byte_serialize(text.as_bytes()).collect::<String>().replace('+', "%20")
}

/// A task can also panic with no request waiting for it.
#[track_caller]
fn assert_calm((status, log): (ExitStatus, String)) {
    assert_lacks(&log, "panicked");
    assert_lacks(&log, r#""level":"ERROR""#);
    assert!(status.success(), "{log}");
}

/// Runs a command that may refuse, and says whether it worked.
#[track_caller]
fn survives(wiki: &Wiki, words: &str, case: &str) -> bool {
    let (log, start) = (wiki.root.path().join("command.log"), Instant::now());
    let mut process = wiki
        .command(words)
        .stdout(Stdio::null())
        .stderr(std::fs::File::create(&log).unwrap())
        .spawn()
        .unwrap();
    while process.try_wait().unwrap().is_none() && start.elapsed() < 5 * PATIENCE {
        std::thread::sleep(Duration::from_millis(5));
    }
    let _ = process.kill();
    let (status, log) = (process.wait().unwrap(), std::fs::read_to_string(log).unwrap());
    assert!(
        matches!(status.code(), Some(0 | 1)) && !log.contains("panicked"),
        "{words} on {case}: {status}\n{log}"
    );
    status.success()
}

#[test]
fn messages() {
    let (wiki, mut noise) = (wiki(), Noise::new());
    let server = wiki.serve();
    let client = Raw::new(&wiki, &server.address);
    let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
    let sound = [
        message(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}),
        ),
        message("tools/call", json!({"name": "get_page", "arguments": {"path": "a"}})),
        message(
            "tools/call",
            json!({"name": "get_page", "arguments": {"path": "a"}, "_meta": meta}),
        ),
        message("server/discover", json!({ "_meta": meta })),
        message("resources/read", json!({"uri": "wiki://en/a"})),
        json!([message("resources/list", json!({"cursor": "1"})), {"jsonrpc": "2.0", "method": "notifications/initialized"}]),
    ];
    let headers = [
        ("MCP-Protocol-Version", "2026-07-28"),
        ("Mcp-Method", "tools/call"),
        ("Mcp-Name", "=?base64?Z2V0X3BhZ2U=?="),
        ("Accept", "application/json"),
        ("Content-Type", "application/json"),
    ];
    for _ in noise.cases(600) {
        let mut message = noise.pick(&sound).clone();
        noise.damage_json(&mut message);
        let body = if noise.random.u8(..4) == 0 {
            noise.damage(&message.to_string())
        } else {
            message.to_string()
        };
        let mut lines = String::new();
        for (name, value) in headers.iter().filter(|_| body.contains("_meta")) {
            let value = if noise.random.u8(..6) == 0 {
                noise.damage(value).replace(['\r', '\n'], "")
            } else {
                (*value).to_owned()
            };
            lines += &format!("{name}: {value}\r\n");
        }
        client.send("POST /_mcp", &lines, &body);
    }
    assert_calm(server.stop());
}

#[test]
fn queries() {
    let (wiki, mut noise) = (wiki(), Noise::new());
    let server = wiki.serve();
    let client = Raw::new(&wiki, &server.address);
    let (session, mut found) = (client.session(&wiki), 0);
    for case in noise.cases(300) {
        let sound = *noise.pick(&[
            "some text",
            "\"some text\" -noted",
            "titel part",
            "日本語 fn_a() camelCase",
        ]);
        let query = noise.damage(sound);
        found += usize::from(
            client.call("search_pages", json!({ "query": query }))["results"][0].is_object(),
        );
        if case % 4 == 0 {
            client.send(&format!("GET /_search?q={}", encoded(&query)), &session, "");
        }
    }
    assert!(found > 50, "only {found} queries got as far as a hit");
    assert_calm(server.stop());
}

#[test]
fn arguments_of_every_tool() {
    let (wiki, mut noise) = (wiki(), Noise::new());
    let server = wiki.serve();
    let client = Raw::new(&wiki, &server.address);
    let tools = server.writer("admin").request("tools/list", json!({})).json();
    let (tools, mut answered) = (tools["result"]["tools"].as_array().unwrap(), 0);
    for round in noise.cases(20) {
        let path = format!("folder/page-{round}");
        client.call(
            "create_page",
            crate::support::new_page(&path, &BODY.replace("<!-- include: b -->", "")),
        );
        for tool in tools {
            let page = client.call("get_page", json!({ "path": path }));
            let sample = |name: &str| match name {
                "path" => path.clone(),
                "baseVersionId" | "versionId" | "url" | "id" | "locale" => {
                    page[name].as_str().unwrap_or("en").to_owned()
                }
                "content" => BODY.replace("<!-- include: b -->", ""),
                "section" | "anchor" => "part".to_owned(),
                _ if name.to_lowercase().contains("since") => "2020-01-02T03:04:05Z".to_owned(),
                _ => "Some".to_owned(),
            };
            let answer = client.call(
                tool["name"].as_str().unwrap(),
                noise.fitting(&tool["inputSchema"], "", &sample),
            );
            answered += usize::from(answer["error"].is_null());
        }
    }
    assert!(answered > 50, "only {answered} calls got past the checks");
    assert_calm(server.stop());
}

#[test]
fn urls_and_forms() {
    let (wiki, mut noise) = (wiki(), Noise::new());
    let server = wiki.serve();
    let client = Raw::new(&wiki, &server.address);
    let (session, page) = (client.session(&wiki), client.call("get_page", json!({"path": "a"})));
    let (id, version) = (page["id"].as_str().unwrap(), page["versionId"].as_str().unwrap());
    let requests = format!(
        "GET /en/a.md?page=2,GET /_files/i.png,GET /_recent?page=1,GET /_tags?tag=one,GET /_new?path=c&locale=en,GET /_login?next=/en/a,\
        GET /_page/{id}/history/{version}?from={version},GET /_page/{id}/history?page=1,GET /_review/a,GET /_releases/a,GET /_glossary?term=a,\
        GET /_admin/audit?actor=admin&since=2020-01-02&page=1,GET /_admin/access?user=admin&path=a&locale=en,GET /_admin/people/admin,\
        GET /_sso/callback?code=a&state=b,GET /_oauth/authorize?response_type=code&client_id=a&redirect_uri=http://localhost/a&scope=mcp:read,\
        POST /_oauth/token?grant_type=refresh_token&refresh_token=a&client_id=a,POST /_oauth/revoke?token=a,\
        POST /_preview?content=Text&path=a&locale=en,POST /_new?path=c&locale=en&title=C&content=Text&tags=a,\
        POST /_page/{id}/comments?body=Text,POST /_connect?name=a&scope=mcp:read&expires=30d&paths=a"
    );
    let requests =
        Vec::from_iter(requests.split(',').map(|request| request.split_once(' ').unwrap()));
    for _ in noise.cases(600) {
        let (method, target) = *noise.pick(&requests);
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let mut damage = |text: &str| match noise.random.u8(..8) {
            0 => {
                noise.damage(text).replace(|letter: char| letter.is_control() || letter == ' ', "")
            }
            1..4 => encoded(&noise.damage(text)).replace("%2F", "/"),
            _ => text.to_owned(),
        };
        let fields = query.split('&').filter_map(|pair| pair.split_once('='));
        let query = Vec::from_iter(fields.map(|(name, value)| format!("{name}={}", damage(value))))
            .join("&");
        let cookie = if path == "/_login" { "" } else { &session };
        match method {
            "GET" => client.send(&format!("GET /{}?{query}", damage(&path[1..])), cookie, ""),
            _ => client.send(&format!("POST {path}"), cookie, &query),
        };
    }
    for _ in noise.cases(150) {
        let mut app = json!({"client_name": "App", "redirect_uris": ["http://localhost:1/a"], "grant_types": ["authorization_code"]});
        noise.damage_json(&mut app);
        client.send(
            "POST /_oauth/register",
            "Content-Type: application/json\r\n",
            &app.to_string(),
        );
        client.call("get_page", json!({"path": noise.damage(&server.url("/en/a.md?b#part"))}));
    }
    assert_calm(server.stop());
}

#[test]
fn saving_a_page_leads_to_its_path_beyond_ascii() {
    let wiki = wiki();
    let server = wiki.serve();
    let person = server.person("admin");
    let saved = person.post("/_new", &[("path", "café"), ("title", "Café"), ("content", "Text")]);
    assert_eq!((saved.status, saved.header("location")), (303, "/en/caf%C3%A9"));
    assert_eq!(person.get(saved.header("location")).status, 200);
}

#[test]
fn front_matter_and_markdown() {
    let (wiki, mut noise) = (wiki(), Noise::new());
    for case in noise.cases(120) {
        let front_matter = *noise.pick(&FRONT_MATTER);
        wiki.write(&format!("case-{case}.md"), noise.damage(front_matter) + &noise.damage(BODY));
    }
    assert!(survives(&wiki, "import docs", "damaged files"));
    assert!(survives(&wiki, "export out", "damaged files"));
    let server = wiki.serve();
    let client = Raw::new(&wiki, &server.address);
    let session = client.session(&wiki);
    for case in noise.cases(120) {
        let path = format!("case-{case}");
        let file = wiki.read(&format!("{path}.md"));
        assert_eq!(
            std::fs::read_to_string(wiki.root.path().join(format!("out/{path}.md"))).unwrap(),
            file
        );
        client.send(&format!("GET /en/{path}"), &session, "");
        let page = client.call("get_page", json!({ "path": path }));
        assert!(page["versionId"].is_string(), "{file:?}: {page}");
        client.call("update_page", json!({"path": path, "baseVersionId": page["versionId"], "title": noise.damage("Title"), "reason": "Testing"}));
    }
    assert_calm(server.stop());
    assert!(survives(&wiki, "export again", "edited pages"));
}

#[test]
fn manifests() {
    let (wiki, mut noise) = (wiki(), Noise::new());
    let server = wiki.serve();
    let client = Raw::new(&wiki, &server.address);
    let mut installed = 0;
    for _ in noise.cases(40) {
        let mut manifest = manifest("odd", "1.0.0");
        let word = json!({"type": "string", "description": "A word", "pattern": "^(a|b)+$", "enum": ["a"], "default": "a"});
        let schema = json!({"type": "object", "properties": {"word": word, "more": {"type": "array", "items": {"type": "integer"}}}, "required": []});
        (manifest["tools"][0]["inputSchema"], manifest["configSchema"]) = (schema.clone(), schema);
        manifest["tools"][0]["capabilities"] = json!([]);
        manifest["resourceTemplates"] = json!([{"name": "thing", "title": "Thing", "description": "A thing.", "uriTemplate": "odd://{kind}/{path}", "mimeType": "text/plain"}]);
        noise.damage_json(&mut manifest);
        wiki.offer(&component(&manifest, "", ""));
        if survives(&wiki, "plugin install plugin.wasm --yes", &manifest.to_string()) {
            installed += 1;
            let arguments = json!({"word": "a", "more": noise.value()});
            for message in [
                message("tools/list", json!({})),
                message("resources/templates/list", json!({})),
                message("tools/call", json!({"name": "greet", "arguments": arguments})),
            ] {
                client.send("POST /_mcp", "", &message.to_string());
            }
            let name = manifest["name"].as_str().unwrap();
            assert!(
                wiki.command("plugin remove --").arg(name).output().unwrap().status.success(),
                "{manifest}"
            );
        }
    }
    assert!(installed > 0 && installed < noise.cases(40).len(), "{installed} were installed");
    assert_calm(server.stop());
}
