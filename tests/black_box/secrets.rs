//! `[hidden]` stands for every secret in all that an agent is given.

use serde_json::json;

use crate::support::{Wiki, assert_lacks};

#[test]
fn no_reading_tool_shows_a_secret() {
    let mut wiki = Wiki::with_files(&[]);
    wiki.variables.push(("DEPLOY_TOKEN", "quokka1234567890"));
    let token = wiki.token("admin");
    let front = "---\ntitle: Use quokka1234567890\ndsn: redis://:wombat99@cache\n---\n";
    let text = format!(
        "# quokka1234567890\n\n[db](postgres://app:wombat99@db/x) {token} https://me:${{KEY}}@host\n"
    );
    wiki.write("ops.md", format!("{front}{text}"));
    let server = wiki.serve_with("docs");
    let agent = server.agent("admin");
    assert_eq!(
        agent.text("ops"),
        "# [hidden]\n\n[db](postgres://app:[hidden]@db/x) [hidden] https://me:${KEY}@host\n"
    );
    for secret in ["quokka1234567890", "wombat99", &token] {
        assert!(agent.search(secret).is_empty());
        for (tool, arguments) in [
            ("get_page", json!({"path": "ops"})),
            ("get_page", json!({"path": "ops", "section": "unknown"})),
            ("get_page_links", json!({"path": "ops"})),
            ("search_pages", json!({"query": "db host use"})),
            ("list_properties", json!({})),
            ("browse_tree", json!({})),
        ] {
            assert_lacks(agent.attempt(tool, arguments), secret);
        }
    }
}

#[test]
fn a_secret_that_is_new_at_a_restart_leaves_the_index() {
    let mut wiki = Wiki::imported(&[("ops.md", "The value is quokka1234567890.")]);
    assert_eq!(wiki.serve().agent("admin").search("quokka1234567890"), ["ops"]);
    wiki.variables.push(("API_KEY", "quokka1234567890"));
    assert!(wiki.serve().agent("admin").search("quokka1234567890").is_empty());
}
