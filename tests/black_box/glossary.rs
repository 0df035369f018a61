//! The glossary.

use serde_json::json;

use crate::support::{Wiki, assert_has, each};

#[test]
fn terms_are_defined_found_and_updated() {
    let wiki = Wiki::writable(&[("hr/pay.md", "# Pay")]);
    wiki.person("reader", &["--allow read:pages,read:glossary", "--deny read:pages --path hr"]);
    let server = wiki.serve();
    let (agent, reader) = (server.writer("admin"), server.writer("reader"));
    let bonus =
        json!({"name": "Bonus", "definition": "Extra pay.", "aliases": ["STI"], "page": "hr/pay"});
    reader.refused("forbidden", "define_term", bonus.clone());
    let defined = agent.call("define_term", bonus);
    assert_eq!(
        agent.refused("exists", "define_term", json!({"name": "sti", "definition": "x"}))["term"],
        "Bonus"
    );
    agent.refused(
        "not-found",
        "define_term",
        json!({"name": "Wage", "definition": "x", "related": ["Tip"]}),
    );
    agent.call("define_term", json!({"name": "Wage", "definition": "Usual <pay>.", "related": ["sti"], "category": "Money"}));

    let update = json!({"name": "bonus", "expectedUpdatedAt": defined["updatedAt"], "definition": "Yearly."});
    let updated = agent.call("update_term", update.clone());
    assert_eq!(
        (&updated["aliases"], &updated["page"]["path"]),
        (&json!(["STI"]), &json!("hr/pay"))
    );
    agent.refused("stale", "update_term", update);

    let found = reader.call("lookup_term", json!({"name": "sti"}));
    assert_eq!((&found["definition"], &found["page"]), (&json!("Yearly."), &json!(null)));
    assert_eq!(reader.call("lookup_term", json!({"name": "wage"}))["related"], json!(["Bonus"]));
    assert_eq!(
        each(&reader.call("list_terms", json!({"category": "money"}))["terms"], "name"),
        ["Wage"]
    );
    assert_has(server.person("reader").get("/_glossary?q=usual").text(), "Usual &#60;pay&#62;.");

    let person = server.person("admin");
    let expected = person.field("/_glossary?edit=Wage", "expected");
    let form = [
        ("term", "Wage"),
        ("expected", &*expected),
        ("name", "Salary"),
        ("definition", "Monthly."),
        ("aliases", "Wage\r\nPay"),
    ];
    assert_eq!(person.post("/_glossary", &form).status, 303);
    assert_eq!(reader.call("lookup_term", json!({"name": "pay"}))["name"], "Salary");
}
