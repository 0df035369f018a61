//! Moving in from Wiki.js.

use serde_json::json;

use crate::support::{Wiki, assert_has, assert_lacks, each};

const FIELDS: &str = "description: \npublished: true\ndate: 2023-05-16T19:47:15.852Z\ntags: ops, keys\neditor: ckeditor\ndateCreated: 2023-05-16T06:24:01.113Z";
const GUIDE: &str = "= Field guide\n:kind: walrus\n\nAbout the {kind}.\n\n// A private remark\n\n== First steps\n\nNOTE: Mind the *tusks*.\n\n[source,sh]\n----\n== not a heading\n----\n\n[[deep]]\n=== Diving\n\nSee link:/keys[the keys] and <<deep>>.\n\n== Last\n\n|===\n|Depth |Time\n\n|80 |10\n|===\n\n+++<script>alert(1)</script>+++\n\ninclude::/etc/hostname[]\n";

fn export() -> Wiki {
    let keys = format!(
        "<!--\ntitle: Keys: all\n{FIELDS}\n-->\n\n<h1>Keys</h1>\n<p>Rotate every <strong>30</strong> days.</p>\
         <blockquote class=\"is-warning\"><p>Careful.</p></blockquote><script>alert(1)</script>\
         <h2 id=\"more_on\">More</h2><ul><li><a href=\"/tools.zip\">Tools</a></li></ul>"
    );
    let home = format!("---\ntitle: Home\n{FIELDS}\n---\n\n![Chart](/img/chart.png =200x)\n");
    let hidden = keys.replace("published: true", "published: false");
    let wiki = Wiki::with_files(&[
        ("home.md", &home),
        ("keys.html", &keys),
        ("unfinished.html", &hidden),
        ("guide.adoc", GUIDE),
        ("img/chart.png", "PNG"),
        ("tools.zip", "PK"),
        ("built.html", "<!doctype html><p>No page"),
    ]);
    wiki.lift_rate_limits();
    wiki
}

#[test]
fn the_whole_export_arrives_and_the_report_says_who_reads_it() {
    let wiki = export();
    wiki.run("rule add --group guests --allow read:pages --path keys");
    let report = String::from_utf8(wiki.attempt("import docs", "").stdout).unwrap();
    for line in [
        "Pages: 4 created",
        "Assets: 2 created",
        "editors (0 members): 4 pages",
        "readers (0 members): 3 pages",
        "guests (anyone, without signing in): 1 page",
        "Wiki.js export",
    ] {
        assert_has(&report, line);
    }
    let server = wiki.serve();
    let (agent, admin) = (server.writer("admin"), server.person("admin"));
    let page = agent.page("keys");
    assert_eq!((&page["title"], &page["tags"]), (&json!("Keys: all"), &json!(["ops", "keys"])));
    assert_eq!(
        page["text"],
        "\n# Keys\n\nRotate every **30** days.\n\n> [!WARNING]\n> Careful.\n\n## More {#more\\_on}\n\n- [Tools](/tools.zip)\n"
    );
    assert_eq!(each(&page["outline"], "anchor"), ["keys", "more_on"]);
    assert_eq!(agent.page("unfinished")["publishState"], "draft");
    assert_has(admin.get("/en/home").text(), "src=\"/_files/img/chart.png\"");
    assert_eq!(admin.get("/_files/tools.zip").text(), "PK");
}

#[test]
fn an_html_page_is_exported_as_it_came_until_it_is_edited() {
    let wiki = export();
    wiki.run("import docs");
    assert_eq!(wiki.exported("keys.html"), wiki.read("keys.html"));
    let server = wiki.serve();
    let agent = server.writer("admin");
    agent.edit("keys", "30", "60");
    wiki.write("keys.html", wiki.read("keys.html").replace("Careful", "Take care"));
    assert_eq!(wiki.run("import docs")["pages"]["merged"], 1);
    wiki.run("export docs");
    assert!(!wiki.file("keys.html").exists() && wiki.file("unfinished.html").exists());
    assert_has(wiki.read("keys.md"), "**60** days.\n\n> [!WARNING]\n> Take care.");
    assert_eq!(wiki.run("import docs")["pages"]["unchanged"], 4);
}

#[test]
fn asciidoc_is_searched_read_by_section_edited_and_shown() {
    let wiki = export();
    wiki.run("import docs");
    wiki.person("viewer", &["--allow read:pages"]);
    let server = wiki.serve();
    let agent = server.writer("admin");
    let page = agent.page("guide");
    assert_eq!(
        json!([page["title"], page["markup"], page["text"]]),
        json!(["Field guide", "asciidoc", GUIDE])
    );
    assert_eq!(each(&page["outline"], "anchor"), ["field-guide", "_first_steps", "deep", "_last"]);
    assert_eq!(
        agent.call("search_pages", json!({"query": "tusks"}))["results"][0]["section"],
        "_first_steps"
    );
    assert_eq!(agent.search("remark"), [""; 0]);
    let section = agent.call("get_page", json!({"path": "guide", "section": "Diving"}));
    assert_eq!(
        section["text"],
        "[[deep]]\n=== Diving\n\nSee link:/keys[the keys] and <<deep>>.\n\n"
    );
    assert_eq!(agent.paths("get_backlinks", json!({"path": "keys"}), "backlinks"), ["guide"]);

    let change = json!({"section": "deep", "content": "[[deep]]\n=== Diving\n\nNarwhals too.\n"});
    agent.call("update_page", agent.on_current("guide", change));
    assert_eq!(agent.search("narwhals"), ["guide"]);
    assert_eq!(
        wiki.exported("guide.adoc"),
        GUIDE.replace("See link:/keys[the keys] and <<deep>>.", "Narwhals too.")
    );
    let (shown, read) =
        (server.person("admin").get("/en/guide").text(), server.agent("viewer").text("guide"));
    for part in [
        "About the walrus.",
        "callout-note",
        "<strong>tusks</strong>",
        "id=\"_first_steps\"",
        "<td>80</td>",
    ] {
        assert_has(&shown, part);
    }
    assert_has(&read, "> Mind the **tusks**.");
    ["private remark", "alert(1)"]
        .iter()
        .for_each(|part| assert_lacks(format!("{shown}{read}"), part));
}
