use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use wikicell_markdown::{FrontMatter, analyse, find_section, readable, split_front_matter};

const PIECES: &[&str] = &[
    "# ", "## ", "\n", "\n\n", "\r\n", "\r", "\t", "    ", "word", "大小", "🙂", "\0", "```\n",
    "`", "<!--", "-->", "{{<", ">}}", "{{", "}}", "{#a}", "[[", "]]", "|", "[", "](", ")", "> ",
    "- ", "---\n", "+++\n", "===", "tags: ", "title: ", "&a ", "*a", "\"", "\\", "<script>",
    "\u{feff}",
];

fn text() -> impl Strategy<Value = String> {
    prop::collection::vec(prop::sample::select(PIECES), 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_heading_names_its_own_slice_of_the_text(text in text()) {
        let analysis = analyse(&text);
        prop_assert_eq!(analysis.passages.len(), analysis.outline.len() + 1);
        for (at, heading) in analysis.outline.iter().enumerate() {
            prop_assert!(text.get(heading.start..heading.end).is_some_and(|slice| !slice.is_empty()));
            prop_assert_eq!(find_section(&analysis.outline, &heading.anchor), Ok(at));
        }
    }

    #[test]
    fn a_comment_on_its_own_lines_is_never_readable(after in text(), inside in "[a-z#` \n]{0,20}") {
        let source = format!("Text\n\n<!-- {inside} zq1 -->\n\n{after}");
        prop_assert!(!readable(&source, |_| None).contains("zq1"));
        prop_assert!(analyse(&source).passages.iter().all(|passage| !passage.text.contains("zq1")));
    }

    #[test]
    fn fields_come_from_the_front_matter_alone(text in text()) {
        let file = format!("---\n{text}");
        let (front, content) = split_front_matter(&file);
        prop_assert_eq!(format!("{front}{content}"), file.clone());
        if !front.is_empty() {
            prop_assert_eq!(FrontMatter::read(front), FrontMatter::read(&file));
        }
    }
}
