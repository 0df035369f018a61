//! Metrics, request ids, the limits on connections, and completions.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{Agent, Wiki, assert_has, assert_lacks, eventually};

const PING: &str = r#"{"jsonrpc":"2.0","id":1,"method":"ping"}"#;
const HEALTH: &str = "GET /_health HTTP/1.1\r\nHost: localhost\r\n\r\n";

fn wiki() -> Wiki {
    Wiki::imported(&[("a.md", "Text")])
}

fn free_address() -> String {
    // Not 127.0.0.1, where another test could be given the port in the meantime.
    let host = if cfg!(target_os = "linux") { "127.0.0.77:0" } else { "127.0.0.1:0" };
    TcpListener::bind(host).unwrap().local_addr().unwrap().to_string()
}

fn connect(address: &str, start: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    stream.write_all(start.as_bytes()).unwrap();
    stream
}

#[track_caller]
fn read_until(stream: &mut TcpStream, end: &str) {
    let mut bytes = Vec::new();
    while !bytes.ends_with(end.as_bytes()) {
        bytes.push(0);
        stream.read_exact(bytes.last_chunk_mut::<1>().unwrap()).unwrap();
    }
}

/// What the server sends before it closes the connection.
#[track_caller]
fn rest(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    if let Err(error) = stream.read_to_end(&mut bytes) {
        assert_eq!(error.kind(), std::io::ErrorKind::ConnectionReset, "it stayed open");
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

/// The server is reading this request's body, none of which has been sent.
fn await_body(address: &str, path: &str, token: &str, length: usize) -> TcpStream {
    let head = format!(
        "POST {path} HTTP/1.1\r\nHost: {address}\r\nOrigin: http://{address}\r\nAuthorization: Bearer {token}\r\n\
        Content-Length: {length}\r\nExpect: 100-continue\r\n\r\n"
    );
    let mut stream = connect(address, &head);
    read_until(&mut stream, "100 Continue\r\n\r\n");
    stream
}

#[test]
fn metrics_count_calls_by_plugin_and_tool_on_their_own_address() {
    let (wiki, address) = (wiki(), free_address());
    wiki.install_misbehave();
    let server = wiki.serve_with(&format!("--metrics-listen {address}"));
    let (agent, scraper) = (server.writer("admin"), Agent::new(&address, None));
    agent.page("a");
    agent.refused("not-found", "get_page", json!({"path": "missing"}));
    agent.refused("plugin-failed", "hoard_memory", json!({}));
    agent.send_call("made_up", json!({}));
    server.guest().post(&[], PING);
    agent.create("b", "Fresh");
    assert_eq!(agent.search("fresh"), ["b"]);

    let scrape = scraper.get("/metrics");
    assert_has(scrape.header("content-type"), "application/openmetrics-text");
    let text = scrape.text();
    let value = |name: &str, label: &str| {
        let line = text
            .lines()
            .find(|line| line.starts_with(&format!("wikicell_{name}")) && line.contains(label));
        line.expect(&text).rsplit(' ').next().unwrap().parse::<f64>().unwrap()
    };
    let counts = |label| {
        ["calls", "refusals", "failures"].map(|kind| value(&format!("tool_{kind}_total"), label))
    };
    assert_eq!(counts(r#"tool="get_page""#), [2.0, 1.0, 0.0]);
    assert_eq!(counts(r#"{plugin="misbehave",tool="hoard_memory"}"#), [1.0, 0.0, 1.0]);
    assert_eq!(value("tool_duration_seconds_count", "get_page"), 2.0);
    assert!(value("tool_duration_seconds_sum", "get_page") > 0.0);
    assert_eq!(value("http_responses_total", r#"{route="mcp",status="401"}"#), 1.0);
    assert_eq!(value("index_lag_changes", r#"site="""#), 0.0);
    assert_eq!(value("database_up", ""), 1.0);
    assert!(value("connections", "") >= 1.0);
    assert_lacks(&text, "made_up");

    assert_eq!(scraper.get("/_mcp").status, 404);
    assert_lacks(agent.get("/metrics").text(), "wikicell_tool");
}

#[test]
fn metrics_show_an_index_that_is_behind_and_a_database_that_fails() {
    let (wiki, address) = (wiki(), free_address());
    let _server = wiki.serve_with(&format!("--metrics-listen {address}"));
    let shows = |line| Agent::new(&address, None).get("/metrics").text().contains(line);
    let sql = |statement| wiki.sql(statement, statement);
    // It cannot read what has changed.
    sql("ALTER TABLE changes RENAME TO away");
    sql("UPDATE sites SET content_counter = content_counter + 3");
    assert!(shows("wikicell_index_lag_changes{site=\"\"} 3\n"));
    sql("ALTER TABLE sites RENAME TO gone");
    assert!(shows("wikicell_database_up 0\n"));
}

#[test]
fn an_answer_and_its_log_lines_carry_one_request_id() {
    let mut wiki = wiki();
    wiki.variables.push(("WIKICELL_LOG", "debug"));
    let server = wiki.serve();
    let call = server.agent("admin").send_call("get_page", json!({"path": "a"}));
    let screen = server.guest().send(
        "GET",
        "/_login/link-secret?query-secret",
        &[("X-Request-Id", "chosen")],
        "",
    );
    let ids = [&call, &screen].map(|reply| reply.header("x-request-id"));
    assert!(ids[0] != ids[1] && ids.iter().all(|id| id.len() == 16), "{ids:?}");

    let log = server.stop().1;
    let lines = Vec::from_iter(
        log.lines()
            .filter(|line| line.starts_with('{'))
            .map(|line| line.parse::<Value>().expect(line)),
    );
    let of = |id: &str, message: &str| {
        lines.iter().find(|line| line["request"] == id && line["message"] == message).expect(&log)
    };
    assert_eq!(of(ids[0], "call")["tool"], "get_page");
    assert_eq!(of(ids[0], "answered")["path"], "/_mcp");
    assert_eq!(of(ids[1], "answered")["status"], 200);
    assert_lacks(&log, "-secret");
}

#[test]
fn silent_and_trickling_clients_are_let_go() {
    let wiki = wiki();
    let server = wiki.serve_with("--client-timeout 1");
    let (address, token) = (&server.address, wiki.token("admin"));
    let (silent, idle) = (connect(address, ""), connect(address, HEALTH));
    let trickling = [
        connect(address, "GET /_health HTTP/1.1\r\nHost: localhost\r\nSlow: "),
        await_body(address, "/_mcp", &token, 9999),
        await_body(address, "/_login", &token, 9999),
    ];
    eventually("the server gave up on each trickle", || {
        trickling.iter().filter(|stream| (&**stream).write_all(b"x").is_ok()).count() == 0
    });
    assert_eq!(rest(silent), "");
    assert_has(rest(idle), "200 OK");

    // A body may take longer than the timeout while it keeps coming.
    let mut steady = await_body(address, "/_mcp", &token, 20 * 1000 + PING.len());
    for _ in 0..20 {
        steady.write_all(&[b' '; 1000]).unwrap();
        std::thread::sleep(Duration::from_millis(75));
    }
    steady.write_all(PING.as_bytes()).unwrap();
    read_until(&mut steady, r#""result":{}}"#);
}

#[test]
fn a_client_that_takes_no_answers_is_let_go() {
    let wiki = Wiki::with_files(&[]);
    wiki.write("large.pdf", vec![b'x'; 20 << 20]);
    wiki.run("import docs");
    let server = wiki.serve_with("--client-timeout 1 --max-connections 1");
    let token = wiki.token("admin --scopes mcp:read,assets:read");
    let request = format!(
        "GET /_files/large.pdf HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n\r\n"
    );
    let mut stuck = connect(&server.address, &request);
    read_until(&mut stuck, "200 OK");
    read_until(&mut connect(&server.address, HEALTH), "ok\n");
    assert!(rest(stuck).len() < 20 << 20);
}

#[test]
fn at_the_cap_an_idle_connection_makes_room_and_a_busy_one_is_awaited() {
    let wiki = wiki();
    let server = wiki.serve_with("--max-connections 2");
    let (address, token) = (&server.address, wiki.token("admin"));
    let mut idle = connect(address, HEALTH);
    read_until(&mut idle, "ok\n");
    let [mut first, mut second] =
        [(); 2].map(|()| await_body(address, "/_mcp", &token, PING.len()));
    assert_eq!(rest(idle), "");

    let mut waiting = connect(address, HEALTH);
    waiting.set_read_timeout(Some(Duration::from_millis(500))).unwrap();
    assert!(waiting.read(&mut [0]).is_err(), "a third connection was served");
    waiting.set_read_timeout(Some(Duration::from_secs(30))).unwrap();
    for busy in [&mut first, &mut second] {
        busy.write_all(PING.as_bytes()).unwrap();
        read_until(busy, r#""result":{}}"#);
    }
    read_until(&mut waiting, "ok\n");
}

#[test]
fn a_stop_answers_running_requests_and_waits_for_no_idle_connection() {
    let wiki = wiki();
    let mut server = wiki.serve();
    let address = server.address.clone();
    let (silent, mut idle) = (connect(&address, ""), connect(&address, HEALTH));
    read_until(&mut idle, "ok\n");
    let mut busy = await_body(&address, "/_mcp", &wiki.token("admin"), PING.len());

    let start = Instant::now();
    Command::new("sh").arg("-c").arg(format!("kill {}", server.process.id())).status().unwrap();
    assert_eq!([rest(silent), rest(idle)], ["", ""]);
    busy.write_all(PING.as_bytes()).unwrap();
    assert_has(rest(busy), r#""result":{}"#);
    assert!(server.process.wait().unwrap().success());
    assert!(start.elapsed() < Duration::from_secs(10));
}

#[test]
fn completions_are_printed_for_each_shell_and_work_in_bash() {
    let wiki = Wiki::with_files(&[]);
    let script = |shell| {
        String::from_utf8(wiki.attempt(&format!("completions {shell}"), "").stdout).unwrap()
    };
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        assert_has(script(shell), "metrics-listen");
    }
    wiki.write("script", script("bash"));
    let complete = "source docs/script; COMP_WORDS=(wikicell token cr); COMP_CWORD=2; _wikicell wikicell cr token; echo ${COMPREPLY[@]}";
    let offered =
        Command::new("bash").args(["-c", complete]).current_dir(&wiki.root).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&offered.stdout), "create\n");
    assert!(!wiki.root.path().join("data").exists());
    assert_has(wiki.fail("completions dos"), "possible values");
}
