//! A stranger's plugin, from its file to its removal, beside a running server.

use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::support::{Wiki, assert_has, assert_lacks, component, each, manifest};

#[test]
fn nothing_serves_until_it_is_approved_and_every_step_is_live() {
    let wiki = Wiki::writable(&[]);
    let (server, other) = (wiki.serve(), wiki.serve_beside());
    let agents = [server.writer("admin"), other.writer("admin")];
    let serves = |expected: Value| {
        for agent in &agents {
            let is_offered = agent.tools().contains(&"greet".to_owned());
            assert_eq!(
                if is_offered {
                    agent.call("greet", json!({}))["version"].take()
                } else {
                    Value::Null
                },
                expected
            );
        }
    };
    wiki.offer(&component(&manifest("hello", "1"), "", ""));
    assert_has(wiki.fail("plugin install plugin.wasm"), "SHA-256");
    serves(Value::Null);
    wiki.run("plugin approve hello --yes");
    serves(json!("1"));

    let mut next = manifest("hello", "2");
    next["tools"][0]["capabilities"] = json!(["pages", "destructive"]);
    next["tools"][0]["description"] = "Tidies up.".into();
    wiki.offer(&component(&next, "", ""));
    let shown = wiki.fail("plugin install plugin.wasm");
    for part in [
        "greet may now also read and list pages; move and delete pages",
        "from: Greets.",
        "WARNING: It can move and delete",
        "copy a private page",
    ] {
        assert_has(&shown, part);
    }
    serves(json!("1"));
    for (command, version) in [
        ("approve hello --yes", json!("2")),
        ("rollback hello", json!("1")),
        ("disable hello", Value::Null),
        ("enable hello", json!("1")),
        ("remove hello", Value::Null),
    ] {
        wiki.run(&format!("plugin {command}"));
        serves(version);
    }
    assert_has(wiki.fail("plugin remove pages"), "built in");
    assert_eq!(each(&wiki.run("audit --action plugin --limit 1"), "action"), ["plugin.remove"]);
}

#[test]
fn twenty_upgrades_under_load_fail_no_call() {
    let wiki = Wiki::writable(&[]);
    wiki.install(&manifest("hello", "0"));
    let server = wiki.serve();
    let (agent, is_done) = (server.agent("admin"), AtomicBool::new(false));
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    agent.call("greet", json!({}));
                }
            });
        }
        let upgrades = scope.spawn(|| {
            for version in (1..=20).map(|number| number.to_string()) {
                wiki.install(&manifest("hello", &version));
                assert_eq!(agent.call("greet", json!({}))["version"], version);
            }
        });
        let result = upgrades.join();
        is_done.store(true, Ordering::Relaxed);
        result.unwrap();
    });
}

#[test]
fn a_file_that_is_no_valid_plugin_says_how_to_fix_it_and_changes_nothing() {
    let wiki = Wiki::with_files(&[]);
    let (before, good) = (wiki.run("plugin list"), manifest("hello", "1"));
    let importing = |name: &str| {
        component(&good, &format!(r#"(import "{name}" (instance (export "unknown" (func))))"#), "")
    };
    let with = |pointer: &str, value: Value| {
        let mut manifest = good.clone();
        *manifest.pointer_mut(pointer).unwrap() = value;
        component(&manifest, "", "")
    };
    let property = |schema: Value| with("/tools/0/inputSchema/properties", json!({ "a": schema }));
    for (file, advice) in [
        (b"# Notes".to_vec(), "not WebAssembly"),
        (wat::parse_str("(module)").unwrap(), "not a component"),
        (wat::parse_str("(component)").unwrap(), "world `plugin`"),
        (component(&good, "", "")[..200].to_vec(), "no valid plugin"),
        (vec![0; (32 << 20) + 1], "32 MiB"),
        (importing("wasi:http/outgoing-handler@0.2.0"), "--disable http fetch-event"),
        (importing("wikicell:plugin/pages@0.1.9"), "upgrade Wikicell"),
        (importing("other:thing/network"), "other:thing/network"),
        (component(&good, "", "(func $start (loop (br 0))) (start $start)"), "CPU time"),
        (component(&good, "", "(memory 2000)"), "memory"),
        (with("/name", json!("pages")), "built-in"),
        (with("/tools/0/name", json!("get_page")), "--prefix"),
        (with("/tools/0/name", json!("Greet-You")), "a-z, 0-9 and _"),
        (with("/tools/0/description", json!("x".repeat(2049))), "2048"),
        (with("/tools/0/description", json!("Greets.\u{e0041}")), "invisible"),
        (with("/tools/0/inputSchema", json!({"type": "object", "oneOf": []})), "oneOf"),
        (with("/tools/0/inputSchema", json!({"type": "string"})), "plain object"),
        (property(json!({"type": ["string", "null"]})), "one type"),
        (property(json!({"type": "array"})), "items"),
        (property(json!({"$ref": "#"})), "$ref"),
        (property(json!({"type": "string", "x-mcp-header": "A"})), "x-mcp-header"),
        (property(json!({"type": "string", "pattern": "(a)\\1"})), "backreferences"),
    ] {
        wiki.offer(&file);
        assert_has(wiki.fail("plugin install plugin.wasm --yes"), advice);
    }
    assert_eq!(wiki.run("plugin list"), before);
    wiki.install(&good);
    let compiled =
        wiki.root.path().join("data/compiled").read_dir().unwrap().next().unwrap().unwrap().path();
    wiki.offer(&std::fs::read(compiled).unwrap());
    assert_has(wiki.fail("plugin install plugin.wasm --yes"), "precompiled");
}

#[test]
fn a_prefix_settles_a_clash_and_settings_are_checked() {
    let wiki = Wiki::with_files(&[]);
    wiki.install(&manifest("one", "1"));
    let mut other = manifest("other", "2");
    other["configSchema"] = json!({"type": "object", "properties": {"days": {"type": "integer", "minimum": 1}}, "required": ["days"]});
    wiki.offer(&component(&other, "", ""));
    wiki.run("plugin install plugin.wasm --prefix my_ --yes");
    let server = wiki.serve();
    let agent = server.agent("admin");
    assert_has(agent.refused("plugin-failed", "my_greet", json!({})), "days");
    assert_has(wiki.fail("plugin config other days 0"), "minimum");
    assert_has(wiki.fail("plugin config other weeks 1"), "days");
    assert_eq!(wiki.run("plugin config other days 30")[0]["value"], 30);
    assert_eq!(agent.call("my_greet", json!({}))["version"], "2");
}

#[test]
#[cfg(target_os = "linux")]
fn a_small_address_space_works_and_a_restart_compiles_nothing() {
    let wiki = Wiki::imported(&[("a.md", "quokka")]);
    wiki.install(&manifest("hello", "1"));
    let mut logs = Vec::new();
    for _ in 0..2 {
        let (serve, mut limited) =
            (wiki.command("--json serve --listen 127.0.0.1:0"), std::process::Command::new("sh"));
        limited
            .args(["-c", "ulimit -v 4194304 && exec \"$@\"", "sh"])
            .arg(serve.get_program())
            .args(serve.get_args());
        limited
            .current_dir(&wiki.root)
            .envs(serve.get_envs().map(|(name, value)| (name, value.unwrap())));
        let server = wiki.start(limited);
        let agent = server.agent("admin");
        assert_eq!(
            (agent.search("quokka"), agent.call("greet", json!({}))),
            (vec!["a".to_owned()], json!({"version": "1"}))
        );
        logs.push(server.stop().1);
    }
    assert_has(&logs[0], "compiling");
    assert_lacks(&logs[1], "compiling");
}
