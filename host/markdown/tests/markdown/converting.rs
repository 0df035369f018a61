use wikicell_markdown::{Markup, convert_html_page};

#[test]
fn html_loses_no_text_and_no_cell_its_place() {
    for (html, markdown) in [
        (
            "<table><tr><th>Host<th>IP<tr><th>web<td>a|b<br>c</table>",
            "| Host | IP |\n| --- | --- |\n| **web** | a\\|b<br>c |",
        ),
        (
            "<table><caption>Ports</caption><tr><th>Owner<td>ops<tr><td>Port<td>80</table>",
            "Ports\n\n|  |  |\n| --- | --- |\n| **Owner** | ops |\n| Port | 80 |",
        ),
        (
            "<table><tr><td rowspan=2>a<td>b\n\nc<tr><td>d</table>",
            "<table><tbody><tr><td rowspan=\"2\">a</td><td>b&#10;&#10;c</td></tr><tr><td>d</td></tr></tbody></table>",
        ),
        ("<pre><code>a<br>b</code></pre>", "```\na\nb\n```"),
        ("<p>10<sup>3</sup>, <s>gone</s></p>", "10<sup>3</sup>, <del>gone</del>"),
        ("<ul><li><input type=checkbox checked>Done</ul>", "- [x] Done"),
    ] {
        let page =
            convert_html_page(&format!("<!--\ntitle: A\neditor: code\n-->\n{html}")).unwrap();
        assert_eq!(page.split_once("---\n\n").unwrap().1.trim_end(), markdown);
    }
}

#[test]
fn asciidoc_that_would_cost_too_much_is_shown_as_it_is_written() {
    let is_converted =
        |source: &str| !Markup::AsciiDoc.to_markdown(source).contains("too intricate");
    assert!(is_converted("[cols=\"2*\"]\n|===\n2+|a\n|b |*since 2024* and *2025*\n|===\n"));
    for source in [
        "[cols=\"100000000*\"]\n|===\n|a\n|===\n".to_owned(),
        ":n: 100000000\n\n[cols=\"{n}*\"]\n|===\n|a\n|===\n".to_owned(),
        "|===\n100000000*|a\n|===\n".to_owned(),
        "== S\n\nx\n\n".repeat(20_000),
        "*a _b `c [[d <<e ".repeat(30_000),
    ] {
        assert!(!is_converted(&source), "{source:.40}");
    }
}
