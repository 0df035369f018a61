use serde_json::json;

use crate::support::{Wiki, assert_has, each, edit};

#[test]
fn files_are_uploaded_listed_and_read_by_their_type() {
    let wiki = Wiki::writable(&[("a.md", "Text"), ("files/report.pdf", "%PDF")]);
    let server = wiki.serve();
    let agent = server.writer("admin");
    let stored = agent.call(
        "upload_asset",
        json!({"path": "Files", "name": "My Chart.PNG", "base64": "iVBORw0KGgo="}),
    );
    assert_eq!(
        (&stored["name"], &stored["url"]),
        (&json!("my-chart.png"), &json!(server.url("/_files/files/my-chart.png")))
    );
    agent.call(
        "upload_asset",
        json!({"path": "files/notes", "name": "db.txt", "text": "postgres://app:wombat99@db"}),
    );
    for (code, upload) in [
        ("exists", json!({"path": "files", "name": "my chart.png", "text": "x"})),
        ("invalid", json!({"name": "page.md", "text": "x"})),
        ("invalid", json!({"name": "../a.txt", "text": "x"})),
        ("invalid", json!({"name": "a.png", "base64": "!"})),
        ("too-large", json!({"name": "a.txt", "text": "x".repeat((3 << 20) + 1)})),
    ] {
        agent.refused(code, "upload_asset", upload);
    }
    assert_eq!(
        agent.paths("list_assets", json!({"path": "files"}), "items"),
        ["files/notes", "files/my-chart.png", "files/report.pdf"]
    );
    let image = &agent.send_call("get_asset", json!({"path": "files/my-chart.png"})).json()["result"]
        ["content"][1];
    assert_eq!(*image, json!({"type": "image", "mimeType": "image/png", "data": "iVBORw0KGgo="}));
    assert_eq!(
        agent.call("get_asset", json!({"path": "files/notes/db.txt"}))["text"],
        "postgres://app:[hidden]@db"
    );
    assert_eq!(agent.get("/_files/files/notes/db.txt").text(), "postgres://app:[hidden]@db");
    let report = agent.call("get_asset", json!({"path": "files/report.pdf"}));
    assert_eq!((&report["type"], &report["text"]), (&json!("application/pdf"), &json!(null)));
    assert!(agent.edit("a", "Text", "![c](files/my-chart.png)")["brokenLinks"].is_null());
}

#[test]
fn no_file_is_served_as_active_content() {
    let wiki = Wiki::writable(&[]);
    let server = wiki.serve();
    let agent = server.writer("admin");
    for (name, kind) in [
        ("a.svg", "image/svg+xml"),
        ("a.html", "application/octet-stream"),
        ("a.js", "application/octet-stream"),
    ] {
        agent.call("upload_asset", json!({"name": name, "text": "<script>alert(1)</script>"}));
        let reply = agent.get(&format!("/_files/{name}"));
        assert_eq!(
            (reply.header("content-type"), reply.header("x-content-type-options")),
            (kind, "nosniff")
        );
        assert_has(reply.header("content-security-policy"), "sandbox; default-src 'none'");
    }
    assert_eq!(server.guest().get("/_files/a.svg").status, 401);
    assert_eq!(server.agent("admin").get("/_files/a.svg").status, 403);
}

#[test]
fn a_file_that_only_hidden_pages_refer_to_is_hidden() {
    let files = [
        ("hr/pay.md", "![a](../img/pay.png) ![b](../img/logo.png)"),
        ("open.md", "![b](img/logo.png)"),
        ("img/pay.png", "1"),
        ("img/logo.png", "2"),
        ("hr/own.png", "3"),
    ];
    let wiki = Wiki::writable(&files);
    wiki.person(
        "member",
        &["--allow read:pages,read:source,read:assets,write:pages", "--deny read:pages --path hr"],
    );
    let server = wiki.serve();
    let member = server.writer("member");
    assert_eq!(member.change("open", edit("logo", "pay"))["error"], "forbidden");
    server.writer("admin").delete("hr/pay");
    assert_eq!(each(&member.call("list_assets", json!({}))["items"], "path"), ["img"]);
    assert_eq!(member.paths("list_assets", json!({"path": "img"}), "items"), ["img/logo.png"]);
    assert_eq!(
        ["img/logo.png", "img/pay.png", "hr/own.png"]
            .map(|path| member.get(&format!("/_files/{path}")).status),
        [200, 404, 404]
    );
}
