//! `connect`, `call` and `bridge`.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use url::{Position, Url};

use crate::oauth::{ALLOW, consent, grants, rows};
use crate::support::{Agent, Person, Wiki, assert_has, assert_lacks};

/// Its commands keep their credentials in its own folder.
fn wiki() -> Wiki {
    let mut wiki = Wiki::imported(&[("größe.md", "# Size\n\nOne line.\nAnother.\n")]);
    wiki.variables =
        vec![("XDG_CONFIG_HOME", "config"), ("WIKICELL_URL", ""), ("WIKICELL_TOKEN", "")];
    wiki
}

fn kept(wiki: &Wiki) -> PathBuf {
    wiki.root.path().join("config/wikicell/connections.json")
}

/// Gives whether it worked, and what it said after the address.
fn connect(wiki: &Wiki, url: &str, person: &Person, choices: &[(&str, &str)]) -> (bool, String) {
    let mut command = wiki.command(&format!("connect {url} --no-browser"));
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    let address = Url::parse(lines.find(|line| line.contains("/_oauth/")).unwrap().trim()).unwrap();
    let reply = consent(person, &address[Position::BeforePath..], choices);
    let back = Url::parse(reply.header("location")).unwrap();
    let mut stray = TcpStream::connect(back.authority()).unwrap();
    stray.write_all(b"GET /callback?code=stray&state=other HTTP/1.1\r\n\r\n").unwrap();
    assert_eq!(Agent::new(back.authority(), None).get(&back[Position::BeforePath..]).status, 200);
    let said = lines.collect();
    (child.wait().unwrap().success(), said)
}

struct Bridge {
    process: Child,
    lines: Receiver<String>,
}

impl Bridge {
    fn start(command: &mut Command) -> Self {
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, lines)) = (BufReader::new(process.stdout.take().unwrap()), channel());
        std::thread::spawn(move || stdout.lines().try_for_each(|line| sender.send(line.unwrap())));
        Self { process, lines }
    }

    fn send(&self, line: impl ToString) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{}", line.to_string()).unwrap();
    }

    #[track_caller]
    fn next(&self) -> Value {
        self.lines.recv_timeout(Duration::from_secs(60)).unwrap().parse().unwrap()
    }

    #[track_caller]
    fn ask(&self, line: impl ToString) -> Value {
        self.send(line);
        self.next()
    }

    /// Closes its input, and gives what it wrote until it ended.
    fn end(mut self) -> Vec<Value> {
        drop(self.process.stdin.take());
        assert!(self.process.wait().unwrap().success());
        self.lines.iter().map(|line| line.parse().unwrap()).collect()
    }
}

fn request(id: u32, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

fn ping(id: u32) -> Value {
    request(id, "ping", json!({}))
}

fn pong(id: u32) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": {}})
}

/// Takes one request, as a server would.
fn accept(listener: &TcpListener) -> TcpStream {
    let mut reader = BufReader::new(listener.accept().unwrap().0);
    let head = Vec::from_iter(
        (&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()),
    );
    let length = head.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
    reader.read_exact(&mut vec![0; length.parse().unwrap()]).unwrap();
    reader.into_inner()
}

fn answer(mut stream: TcpStream, status: u16, body: &str) {
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 {status} -\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n{body}"
    )
    .unwrap();
}

#[test]
fn connect_signs_in_through_the_browser_and_call_uses_it() {
    let wiki = wiki();
    let server = wiki.serve();
    let (url, admin) = (server.url("/en/any-page"), server.person("admin"));
    assert_has(wiki.fail("call get_page"), "wikicell connect");
    let (worked, said) = connect(&wiki, &url, &admin, &[("action", "deny")]);
    assert!(!worked && said.contains("not allowed") && !kept(&wiki).exists(), "{said}");

    let (worked, said) = connect(&wiki, &url, &admin, ALLOW);
    assert!(worked, "{said}");
    assert_eq!(kept(&wiki).metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let call = r#"call get_page {"path":"größe"}"#;
    assert_has(String::from_utf8(wiki.attempt(call, "").stdout).unwrap(), "One line.\nAnother.\n");
    assert_has(&wiki.run(call)["content"][1]["text"], "One line.");
    assert_has(wiki.fail(r#"call get_page {"path":"none"}"#), "not-found");
    assert_has(wiki.fail("call no_such_tool"), "Unknown tool");
    assert_has(wiki.fail("call create_page"), "lacks a scope");
    assert_has(wiki.fail("call get_page []"), "JSON object");

    wiki.run(&format!("token revoke {}", grants(&wiki)[0]["id"].as_str().unwrap()));
    assert_has(wiki.fail(call), "wikicell connect");
}

#[test]
fn a_token_is_checked_before_it_is_kept_and_a_running_bridge_takes_it_up() {
    let wiki = wiki();
    let server = wiki.serve();
    let (url, connect) = (server.url(""), format!("connect {} --token-stdin", server.url("")));
    assert_has(wiki.fail(&connect), "no token");
    assert!(!wiki.attempt(&connect, "wrong\n").status.success());
    assert!(!kept(&wiki).exists());

    let bridge = Bridge::start(&mut wiki.command(&format!("bridge {url}")));
    for _ in 0..2 {
        let refused = bridge.ask(ping(7));
        assert_eq!((&refused["id"], &refused["error"]["code"]), (&json!(7), &json!(401)));
        assert_has(&refused["error"]["message"], "wikicell connect");
        let token = wiki.run("token create --user admin");
        wiki.run_with_input(&connect, token["token"].as_str().unwrap());
        assert_eq!(kept(&wiki).metadata().unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!(bridge.ask(ping(8)), pong(8));

        // The variable comes first, and nothing stands in for it.
        let given = Bridge::start(wiki.command("bridge").env("WIKICELL_TOKEN", "wrong"));
        let refused = given.ask(ping(1));
        assert_eq!(refused["error"]["code"], 401);
        assert_lacks(refused, "wikicell connect");
        wiki.run(&format!("token revoke {}", token["id"].as_str().unwrap()));
    }
}

#[test]
fn bridges_refresh_once_between_them_under_the_lock() {
    let wiki = wiki();
    let server = wiki.serve();
    assert!(connect(&wiki, &server.url(""), &server.person("admin"), ALLOW).0);
    let mut file: Value = std::fs::read_to_string(kept(&wiki)).unwrap().parse().unwrap();
    file["wikis"][server.url("/_mcp")]["accessToken"] = "expired".into();
    std::fs::write(kept(&wiki), file.to_string()).unwrap();

    let lock = File::create(kept(&wiki).with_file_name("lock")).unwrap();
    lock.lock().unwrap();
    let bridges = [(); 3].map(|()| Bridge::start(&mut wiki.command("bridge")));
    for bridge in &bridges {
        assert_eq!(bridge.ask("{")["error"]["code"], -32700, "it starts without the lock");
        (0..4).for_each(|_| bridge.send(ping(1)));
    }
    assert!(bridges[0].lines.recv_timeout(Duration::from_millis(500)).is_err());
    assert_eq!(rows(&wiki, "refresh_tokens"), 1);
    lock.unlock().unwrap();
    for bridge in bridges {
        assert_eq!(bridge.end(), vec![pong(1); 4]);
    }
    assert_eq!(rows(&wiki, "refresh_tokens"), 2);
}

#[test]
fn the_bridge_answers_as_the_endpoint_does_on_every_revision() {
    let wiki = wiki();
    let server = wiki.serve();
    let mut command = wiki.command("bridge");
    command.env("WIKICELL_URL", server.url("")).env("WIKICELL_TOKEN", wiki.token("admin"));
    let bridge = Bridge::start(&mut command);
    assert_eq!(bridge.ask(json!([ping(1), ping(2)])), json!([pong(1), pong(2)]));

    let modern = |method, mut params: Value, version| {
        params["_meta"] = json!({"io.modelcontextprotocol/protocolVersion": version, "io.modelcontextprotocol/clientCapabilities": {}});
        bridge.ask(request(3, method, params))
    };
    let read = modern("resources/read", json!({"uri": "wiki://en/größe"}), "2026-07-28");
    assert_has(&read["result"]["contents"], "One line.");
    assert_eq!(modern("ping", json!({}), "2026-07-28")["error"]["code"], -32601);
    assert_has(&modern("tools/list", json!({}), "2099-01-01")["error"]["data"], "2026-07-28");

    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    assert_eq!(
        bridge.ask(request(4, "initialize", hello))["result"]["protocolVersion"],
        "2025-11-25"
    );
    assert_eq!(bridge.ask(json!([ping(5)]))[0]["error"]["code"], -32600, "it names the revision");

    wiki.run("config set mcp.rateLimitPerMinute 1");
    wiki.run("config set mcp.rateLimitBurst 1");
    let [.., limited] = [(); 3].map(|()| bridge.ask(ping(6)));
    assert_eq!((&limited["id"], &limited["error"]["code"]), (&json!(6), &json!(429)));
    assert!(limited["error"]["data"]["retryAfter"].is_number(), "{limited}");

    bridge.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    bridge.send(" \r");
    assert_eq!(bridge.end(), [Value::Null; 0]);
}

#[test]
fn a_slow_call_holds_up_no_other_and_is_answered_before_the_end() {
    let (wiki, listener) = (wiki(), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut bridge = Bridge::start(
        &mut wiki.command(&format!("bridge http://{}", listener.local_addr().unwrap())),
    );
    bridge.send(ping(1));
    let slow = accept(&listener);
    bridge.send(ping(2));
    answer(accept(&listener), 200, &format!("{:#}", pong(2)));
    assert_eq!(bridge.next(), pong(2));
    drop(bridge.process.stdin.take());
    answer(slow, 200, &pong(1).to_string());
    assert_eq!(bridge.end(), [pong(1)]);
}

#[test]
fn what_a_proxy_says_becomes_an_error() {
    let (wiki, listener) = (wiki(), TcpListener::bind("127.0.0.1:0").unwrap());
    let bridge = Bridge::start(
        &mut wiki.command(&format!("bridge http://{}", listener.local_addr().unwrap())),
    );
    for (status, body) in [
        (502, "<h1>Upstream\nis down</h1>"),
        (503, r#"{"id": "a1", "error": "Upstream"}"#),
        (200, "Upstream"),
    ] {
        bridge.send(ping(1));
        answer(accept(&listener), status, body);
        let refused = bridge.next();
        assert_eq!((&refused["id"], &refused["error"]["code"]), (&json!(1), &json!(status)));
        assert_has(&refused["error"]["message"], "Upstream");
    }
    bridge.send(ping(2));
    drop(accept(&listener));
    assert_has(&bridge.next()["error"]["message"], "cannot be reached");
    bridge.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
    answer(accept(&listener), 502, "Upstream");
    assert_eq!(bridge.end(), [Value::Null; 0]);
}
