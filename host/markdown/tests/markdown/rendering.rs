use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wikicell_markdown::{Piece, render};

/// With each hole as `{KIND target}`.
fn html(source: &str) -> String {
    let rendered = render(source, Some("Title"), &mut |language, _| {
        (language == "painted").then(|| "<b class=\"paint\"></b>".to_owned())
    });
    let piece = |piece: &Piece| match piece {
        Piece::Html(html) => html.replace('\n', ""),
        Piece::Href(link) | Piece::Src(link) | Piece::Label(link) => {
            format!("{{{} {}}}", link.kind, link.target.replace(['<', '"'], ""))
        }
        Piece::Include(path) => format!("{{include {}}}", path.replace('<', "")),
    };
    rendered.pieces.iter().map(piece).collect()
}

#[test]
fn the_dialect_is_rendered() {
    for (source, expected) in [
        (
            "# Title\n\n## A `b` {#own}\n\n## C\n\n## C",
            r#"<h2 id="own">A <code>b</code></h2><h2 id="c">C</h2><h2 id="c-1">C</h2>"#,
        ),
        (
            "[a](b.md) [[C|d]] ![[e.png]]",
            r#"<a href="{url b.md}">a</a> <a href="{wiki C}">{wiki C}</a> <img src="{wiki e.png}""#,
        ),
        ("a\n\n<!-- include: b -->\n\n<!-- note -->\n", "<p>a</p><div>{include b}</div>"),
        ("```painted\nx\n```", r#"<b class="paint"></b>"#),
        ("```md\n:::note\n```", ":::note"),
    ] {
        assert!(html(source).contains(expected), "{}", html(source));
    }
}

#[test]
fn every_tools_callout_is_one() {
    for source in [
        "> [!WARNING]\n> *Mind*",
        "> *Mind*\n{.is-warning}",
        ":::warning\n*Mind*\n:::",
        "!!! warning \"Title\"\n\n    *Mind*\n",
        "{{< warning >}}\n*Mind*\n{{< /warning >}}",
        "- Item\n\n  {{% warning %}}*Mind*{{% /warning %}}",
    ] {
        let html = html(&format!("{source}\n\nAfter"));
        let (inside, after) = html
            .split_once("callout-warning")
            .and_then(|(_, rest)| rest.split_once("</div>"))
            .expect(&html);
        assert!(
            inside.contains("<em>Mind</em>")
                && after.contains("<p>After</p>")
                && !html.contains("is-"),
            "{html}"
        );
    }
}

#[test]
fn deep_nesting_is_shown_or_refused_without_harm() {
    assert!(html(&format!("{}deep", "> ".repeat(20_000))).contains("deep"));
    assert!(html(&"<div>".repeat(100_000)).contains("nested too deeply"));
}

const PIECES: &[&str] = &[
    "<script>",
    "</script>",
    "<style>",
    "<svg onload=x>",
    "<img src=x onerror=x>",
    "<a href=\"javascript:x\">",
    "<div title=\"",
    "\">",
    "<textarea>",
    "<!--",
    "-->",
    "\n\n",
    "```painted\nx\n```\n",
    "[[a\"onerror=x|b]]",
    "[a](javascript:x)",
    "<iframe>",
    "<form>",
    "<p style=x>",
    "{{<",
    ">}}",
    ":::note <script>\n",
    "# {#\"onload=x}\n",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_becomes_active(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..12)) {
        let html = html(&pieces.concat());
        for token in html5gum::Tokenizer::new(&html).flatten() {
            if let html5gum::Token::StartTag(tag) = token {
                prop_assert!(![&b"script"[..], b"style", b"svg", b"iframe", b"form", b"textarea"].contains(&&tag.name[..]), "{}", html);
                for (name, value) in &tag.attributes {
                    prop_assert!(!name.starts_with(b"on") && &name[..] != b"style" && !value.starts_with(b"{url javascript") && !value.ends_with(b"class="), "{}", html);
                }
            }
        }
    }
}
