//! Each misbehaviour ends in a clear error, and harms nothing else.

use serde_json::json;

use crate::support::{Wiki, assert_has, assert_lacks, each, eventually, new_page};

fn wiki() -> Wiki {
    let wiki = Wiki::writable(&[("a.md", "Text"), ("team/b.md", "Text")]);
    wiki.install_misbehave();
    wiki
}

#[test]
fn every_budget_ends_its_call_and_names_the_cause() {
    let wiki = wiki();
    let server = wiki.serve();
    let agent = server.writer("admin");
    let fails = |tool: &str, cause: &str| {
        let answer = agent.refused("plugin-failed", tool, json!({}));
        assert_has(&answer["message"], &format!("`misbehave` {cause}"));
        assert_eq!(agent.text("a"), "Text");
    };
    fails("hoard_memory", "used more than its 64 MiB");
    fails("hoard_host_memory", "made the host hold");
    fails("overflow_stack", "overflowed its stack");
    fails("flood_answer", "answered more than");
    fails("broken_block", "answered a JSON block");
    fails("flood_host_calls", "made more than 10000 host calls");
    fails("hoard_handles", "held more than");
    fails("flood_random", "crashed");
    wiki.run("plugin limit misbehave --cpu 100");
    fails("spin", "used more than its 100ms of CPU");
    wiki.run("plugin limit misbehave --wall 300");
    fails("sleep", "did not finish within 300ms");
    assert_eq!(wiki.pages().len(), 2);
}

#[test]
fn a_tool_has_what_it_declared_and_nothing_else() {
    let wiki = wiki();
    let server = wiki.serve();
    let agent = server.writer("admin");
    agent.refused("forbidden", "write_undeclared", json!({}));
    agent.refused("forbidden", "search_undeclared", json!({}));
    assert!(!agent.can_read("escaped"));
    assert_eq!(agent.call("list_files", json!({})), json!({"folders": []}));
    assert_eq!(agent.call("open_socket", json!({})), json!({"tcp": false, "udp": false}));
    assert_eq!(
        agent.call("read_environment", json!({})),
        json!({"variables": [], "arguments": []})
    );
    (0..3).for_each(|_| assert_eq!(agent.call("remember", json!({}))["calls"], 1));
    wiki.run("config set mcp.blockedCapabilities edit");
    assert!(!agent.tools().iter().any(|tool| tool == "trap_after_write" || tool == "create_page"));
}

#[test]
fn a_failure_lists_the_writes_that_landed() {
    let wiki = wiki();
    wiki.run("plugin limit misbehave --writes 3");
    let server = wiki.serve();
    let agent = server.writer("admin");
    assert_eq!(
        agent.refused("plugin-failed", "trap_after_write", json!({}))["written"],
        json!(["created en/landed"])
    );
    assert_eq!(agent.versions("landed")[0]["plugin"], "misbehave");
    let flood = agent.refused("plugin-failed", "flood_writes", json!({}));
    assert_eq!(
        flood["written"],
        json!(["created en/flood/0", "created en/flood/1", "created en/flood/2"])
    );
    assert_eq!(wiki.pages().len(), 6);
}

#[test]
fn a_plugin_is_confined_within_its_callers_rights() {
    let wiki = wiki();
    ["pages --path team", "discover --path team", "edit --write-path team"]
        .iter()
        .for_each(|limit| _ = wiki.run(&format!("plugin limit {limit}")));
    let server = wiki.serve();
    let agent = server.writer("admin");
    assert_eq!((agent.can_read("a"), agent.search("text")), (false, vec!["team/b".to_owned()]));
    agent.refused("forbidden", "create_page", new_page("c", ""));
    agent.create("team/c", "");
    assert!(server.agent("admin --path a").search("text").is_empty());
    wiki.run("plugin limit pages --path /");
    assert!(agent.can_read("a"));
}

#[test]
fn state_is_private_to_a_token_and_has_a_quota() {
    let wiki = wiki();
    let server = wiki.serve();
    let (one, other) = (server.agent("admin"), server.agent("admin"));
    assert_eq!(
        [&one, &one, &other].map(|agent| agent.call("count_calls", json!({}))["calls"].take()),
        [1, 2, 1]
    );
    one.refused("too-large", "flood_state", json!({}));
    wiki.run("plugin remove misbehave");
    wiki.install_misbehave();
    assert_eq!(one.call("count_calls", json!({}))["calls"], 1);
}

#[test]
fn logs_are_cut_and_escaped_and_every_call_is_audited() {
    let wiki = wiki();
    let server = wiki.serve();
    let agent = server.agent("admin");
    agent.call("flood_log", json!({}));
    assert_eq!(agent.call("flood_output", json!({}))["failures"], 0);
    agent.page("a");
    eventually("the calls are audited", || {
        each(&wiki.run("audit --action tool.call"), "subject").len() == 2
    });
    let log = wiki.run("plugin logs misbehave --limit 1000");
    let messages = each(&log, "message");
    assert_eq!(messages.len(), 102);
    assert!(
        messages.iter().all(|message| message.len() < 2000 && !message.contains(char::is_control))
    );
    assert_lacks(server.stop().1, "forged");
}

#[test]
#[cfg(target_os = "linux")]
fn memory_is_back_to_its_level_after_a_thousand_failures() {
    let wiki = wiki();
    wiki.run("plugin limit misbehave --memory 8 --cpu 10 --host-calls 200");
    let server = wiki.serve();
    let agent = server.writer("admin");
    let resident_after = |rounds| {
        for _ in 0..rounds {
            for tool in
                ["hoard_memory", "hoard_host_memory", "overflow_stack", "flood_host_calls", "spin"]
            {
                agent.refused("plugin-failed", tool, json!({}));
            }
        }
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", server.process.id())).unwrap();
        status
            .split_whitespace()
            .skip_while(|word| *word != "VmRSS:")
            .nth(1)
            .unwrap()
            .parse::<u32>()
            .unwrap()
            / 1024
    };
    let (level, after) = (resident_after(10), resident_after(200));
    assert!(after < level + 30, "{level} MiB grew to {after}");
}

#[test]
fn plugin_run_tries_one_call_on_a_wiki_of_its_own() {
    let wiki = Wiki::with_files(&[("a.md", "Text")]);
    wiki.offer(include_bytes!("../components/misbehave.wasm"));
    let result = wiki.run("plugin run plugin.wasm count_calls {} --wiki docs");
    assert_eq!((&result["content"], &result["hostCalls"]), (&json!([r#"{"calls":1}"#]), &json!(3)));
    assert_has(wiki.fail("plugin run plugin.wasm trap_after_write --group readers"), "forbidden");
    assert!(!wiki.root.path().join("data").exists());
}
