use serde_json::{Value, json};
use wikicell_markdown::{FrontMatter, parse_time, split_front_matter};

fn yaml(inside: &str) -> FrontMatter {
    FrontMatter::read(&format!("---\n{inside}\n---\nText"))
}

#[test]
fn front_matter_is_parted_from_content() {
    for (front, content) in [
        ("---\ntitle: A\n---\n", "\nText"),
        ("\u{feff}--- \r\ntitle: A\r\n---\r\n", "Text"),
        ("\n---\n# comment\ntitle: A\n...\n", ""),
        ("+++\ntitle = 'A'\n+++", ""),
        ("---\n---\n", "Text"),
        ("\u{feff}", "# A"),
        ("", "---\nA rule, then a heading\n---\n"),
        ("", "---\n\nSee https://example.com now\n\n---\n"),
        ("", ""),
    ] {
        assert_eq!(split_front_matter(&format!("{front}{content}")), (front, content));
    }
}

#[test]
fn titles_arrive_as_they_were_meant() {
    for (written, title) in [
        ("Module: mu", "Module: mu"),
        ("1.10", "1.10"),
        ("404", "404"),
        ("[WIP] Plan", "[WIP] Plan"),
        ("[WIP]", "[WIP]"),
        ("\"Say \"hi\"\"", "Say \"hi\""),
        (">\n  Two\n  lines", "Two lines"),
        ("First\ntitle: Second", "Second"),
    ] {
        let front = yaml(&format!("title: {written}\ntags: a\npublished: false"));
        assert_eq!(front.title.as_deref(), Some(title));
        assert_eq!((front.tags, front.draft, front.problem), (vec!["a".into()], true, None));
    }
}

#[test]
fn tags_are_read_in_every_form() {
    for inside in [
        "tags: [a, b]",
        "Tags: a, b",
        "tags:\n- a\n- b",
        "tags:\n\t- a\n\t- b",
        "tags: #a #b",
        "tags:\n  - #a\n  - b",
        "tags: a\ntags: b",
        "x: &t [a, b]\ntags: *t",
        "x: a\0b\ntags: a, b",
    ] {
        assert_eq!(yaml(inside).tags, ["a", "b"], "{inside}");
    }
    assert_eq!(FrontMatter::read("+++\n[taxonomies]\ntags = ['a']\n+++\n").tags, ["a"]);
    assert_eq!(FrontMatter::read("+++\ntitle = A\ntags = ['a']\n+++\n").tags, ["a"]);
}

#[test]
fn drafts_are_recognised() {
    for inside in ["draft: yes", "draft:true", "Draft: \"true\"", "draft: true\ndraft: false"] {
        assert!(yaml(inside).draft && yaml(inside).problem.is_none(), "{inside}");
    }
    for inside in ["draft: no", "published: 2024-01-02", "published:", "tags:", "a: b: c"] {
        assert!(!yaml(inside).draft, "{inside}");
    }
}

#[test]
fn unreadable_tags_or_state_make_a_draft() {
    for inside in ["tags: [a, b", "tags: {a: b}", "draft: maybe", "title: a: b\n  draft: true"] {
        assert!(yaml(inside).draft && yaml(inside).problem.is_some(), "{inside}");
    }
    assert!(FrontMatter::read("---\ntags: secret\n\nNo closing line").draft);
}

#[test]
fn other_keys_are_properties_and_give_times() {
    let front = yaml("date: 2024-03-01\ndateCreated: 2020-01-01 10:00:00 +0100\nn: 7\nempty:");
    assert_eq!(front.created(), parse_time("2020-01-01T09:00:00Z"));
    assert_eq!(front.updated(), Some(1_709_251_200_000));
    assert_eq!((front.properties.get("n"), front.properties.get("empty")), (Some(&json!(7)), None));
}

#[test]
fn aliases_cannot_multiply_the_input() {
    let mut inside = "title: Kept\na0: &a0 [x, x]\n".to_owned();
    for level in 1..40 {
        inside += &format!("a{level}: &a{level} [*a{0}, *a{0}]\n", level - 1);
    }
    let front = yaml(&inside);
    assert_eq!(front.title.as_deref(), Some("Kept"));
    assert!(Value::Object(front.properties).to_string().len() < 10 * inside.len());
}
