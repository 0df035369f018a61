use wikicell_markdown::{LinkKind, SectionError, analyse, find_section, readable};

#[track_caller]
fn check_outline(source: &str, expected: &[(&str, &str)]) {
    let outline = analyse(source).outline;
    let found: Vec<_> = outline.iter().map(|h| (h.text.as_str(), h.anchor.as_str())).collect();
    assert_eq!(found, expected);
}

#[track_caller]
fn check_text(source: &str, expected: &str) {
    let passages = analyse(source).passages;
    let words: Vec<_> = passages.iter().flat_map(|p| p.text.split_whitespace()).collect();
    assert_eq!(words.join(" "), expected);
}

#[test]
fn anchors_follow_github_and_are_unique() {
    check_outline(
        "# What's `new`?\n## A\n## A\n## A-1\n## ???\n## Größe 大小\n",
        &[
            ("What's new?", "whats-new"),
            ("A", "a"),
            ("A", "a-1"),
            ("A-1", "a-1-1"),
            ("???", "section"),
            ("Größe 大小", "größe-大小"),
        ],
    );
    check_outline(
        "## Setup\n## Other {#setup}\n## Third { #x_Y }\n",
        &[("Setup", "setup-1"), ("Other", "setup"), ("Third", "x_Y")],
    );
    check_outline("## {{% heading \"whatsnext\" %}}\n", &[("whatsnext", "whatsnext")]);
}

#[test]
fn hashes_in_code_and_comments_are_no_headings() {
    check_outline(
        "```\n# code\n```\n\n    # code\n\n<!--\n# old\n-->\n# Real\n",
        &[("Real", "real")],
    );
    check_outline("<div>\n<!--\n\n# old\n\n-->\n</div>\n\ntext <!--\n# old\n-->\n", &[]);
    check_outline("text\n- <!-- note -->\n", &[]);
}

#[test]
fn a_section_runs_to_the_next_heading_of_its_level() {
    for ending in ["\n", "\r\n", "\r"] {
        let source =
            "é\0<!-- c -->\n\n## A\na\n### B\n<!--\nx\n-->\nC\n--\nc".replace('\n', ending);
        let outline = analyse(&source).outline;
        let sections: Vec<_> =
            outline.iter().map(|h| source[h.start..h.end].replace(ending, "\n")).collect();
        assert_eq!(
            sections,
            ["## A\na\n### B\n<!--\nx\n-->\n", "### B\n<!--\nx\n-->\n", "C\n--\nc"]
        );
    }
}

#[test]
fn sections_are_found_by_anchor_or_text() {
    let outline = analyse("# The `run` step\n## Notes\n## Notes\n").outline;
    for name in ["the-run-step", "#the-run-step", "# THE RUN STEP", "## The `run` step"] {
        assert_eq!(find_section(&outline, name), Ok(0), "{name}");
    }
    assert_eq!(find_section(&outline, "notes"), Ok(1));
    assert_eq!(find_section(&outline, "NOTES-1"), Ok(2));
    assert_eq!(find_section(&outline, "Notes"), Err(SectionError::Ambiguous(vec![1, 2])));
    assert_eq!(find_section(&outline, "nothing"), Err(SectionError::Unknown));
}

#[test]
fn plain_text_is_what_a_reader_sees() {
    check_text("**a** [b](http://target) `c` <!-- d --> <b title=\"e\">f</b>&amp;", "a b c f&");
    check_text("<table><tr><td>a</td><td>b&nbsp;c</td></tr></table>", "a b c");
    check_text("<script>\nx\n\ny\n</script>\n<style>z</style>a", "a");
    check_text(
        "{{< note >}}\nin {{< tip text=\"plain words\" id=\"x\" >}}\n{{< /note >}}",
        "in plain words",
    );
    check_text(
        "import Tabs from '@theme/Tabs';\nimport {\n A,\n} from \"b\"\n\nimport duties",
        "import duties",
    );
    check_text(":::tip\na\n:::\n\n!!! note\n    b\n\n> c\n{.is-info}\n\n> [!NOTE]\n> d", "a b c d");
    check_text("`<!-- a -->`\n\n```\n{{< b >}}\n```\n", "<!-- a --> {{< b >}}");
    check_text("open with <!-- and go on\n\n```\na --> b\n```", "open with <!-- and go on a --> b");
}

#[test]
fn links_of_every_kind_are_found_once() {
    let source = "[a](a.md) ![i](i.png) [a](a.md) [r][r] [[W|label]] ![[e.png]] [here](#x)\n\
        <a href=\"h\">h</a> [g]({{< ref \"g\" >}}) `[no](no)` <!-- [no](no) -->\n\n\
        <!-- include: shared/note -->\n\n[r]: /ref\n";
    let links = analyse(source).links;
    let found: Vec<_> = links.iter().map(|l| (l.kind, &*l.target, l.label.as_deref())).collect();
    let url = |target| (LinkKind::Url, target, None);
    let expected = [
        url("a.md"),
        url("i.png"),
        url("/ref"),
        (LinkKind::Wiki, "W", Some("label")),
        (LinkKind::Wiki, "e.png", None),
        url("h"),
        url("g"),
        (LinkKind::Include, "shared/note", None),
    ];
    assert_eq!(found, expected);
}

#[test]
fn readable_text_has_no_comments_and_shows_synced_blocks() {
    let source = "<!-- a -->\n\n# T\n\n[//]: # (b)\n\n<!-- include: x -->\n\n<!-- include: y -->\n\n`<!-- c -->`\n";
    let text = readable(source, |path| (path == "x").then(|| "shared\n".to_owned()));
    assert_eq!(text, "# T\n\nshared\n\n`<!-- c -->`\n");
}

#[test]
fn deep_nesting_and_unclosed_openers_are_read() {
    for unit in ["> ", "- ", "[", "*a ", "{{< ", "x <!-- ", "# a\n", "<div>"] {
        assert!(!analyse(&unit.repeat(20_000)).passages.is_empty(), "{unit}");
    }
}
