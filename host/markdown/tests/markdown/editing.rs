//! Edits, merges, fields and link rewriting change only what they are meant to.

use std::collections::HashMap;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;
use wikicell_markdown::*;

const WORDS: &[&str] = &["word", "大小", "🙂", "\t", " ", "a", "aa", "é"];

fn words() -> impl Strategy<Value = String> {
    prop::collection::vec(select(WORDS), 0..5).prop_map(|words| words.concat())
}

/// Each is unlike the others, and has its ending.
fn lines() -> impl Strategy<Value = Vec<String>> {
    let line = |(at, (words, ending))| format!("{at}:{words}{ending}");
    prop::collection::vec((words(), select(&["\n", "\r\n", "\r"][..])), 2..12)
        .prop_map(move |lines| lines.into_iter().enumerate().map(line).collect())
}

fn changed(lines: &[String], changes: &[(usize, &str)]) -> String {
    let mut lines = lines.to_vec();
    changes.iter().for_each(|(at, mark)| lines[*at].insert_str(0, mark));
    lines.concat()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn an_edit_applies_only_to_a_single_match(text in words(), old in words(), new in words()) {
        prop_assume!(!old.is_empty());
        let places = (0..text.len()).filter(|at| text.get(*at..).is_some_and(|rest| rest.starts_with(&old)));
        let (is_single, mut edited) = (places.count() == 1, text.clone());
        prop_assert_eq!(replace_once(&mut edited, &old, &new).is_ok(), is_single);
        prop_assert_eq!(edited, if is_single { text.replacen(&old, &new, 1) } else { text });
    }

    #[test]
    fn an_edited_text_keeps_every_line_ending(lines in lines(), at: Index) {
        let expected = changed(&lines, &[(at.index(lines.len()), "new")]);
        prop_assert_eq!(with_endings_of(&lines.concat(), unify_endings(&expected).into()), expected);
    }

    #[test]
    fn a_merge_keeps_both_sides(lines in lines(), one: Index, other: Index) {
        let (one, other) = ((one.index(lines.len()), "ours"), (other.index(lines.len()), "theirs"));
        let merged = merge(&lines.concat(), &changed(&lines, &[one]), &changed(&lines, &[other]), Clash::Mark("a", "b"));
        prop_assert_eq!(merged.is_clean, one.0 != other.0);
        prop_assert!(merged.text.contains("ours") && merged.text.contains("theirs"));
        if merged.is_clean {
            prop_assert_eq!(merged.text, changed(&lines, &[one, other]));
        }
    }

    #[test]
    fn a_field_reads_back_and_leaves_the_other_lines(
        title in "[a-z:#\"'\\[{&*!|>%@`🙂大-]{1,8}",
        (fence, other) in select(&[("---", "other: 1"), ("+++", "other = 1")][..]),
        ending in select(&["\n", "\r\n"][..]),
    ) {
        let kept = [fence, "# comment", other, ""].join(ending);
        let written = with_field(&format!("{kept}{fence}{ending}"), "title", &json!(title), ending).unwrap();
        prop_assert!(written.starts_with(&kept));
        prop_assert_eq!(FrontMatter::read(&written).title, Some(title));
    }

    #[test]
    fn only_a_links_target_is_rewritten(
        parts in prop::collection::vec((words(), select(&[
            ("[old](@)", true), ("![x](<@> \"old\")", true), ("<a href=\"@\">old</a>", true), ("[[@|old]]", true),
            ("`[x](@)`", false), ("<!-- [x](@) -->", false), ("@", false), ("[x](@er)", false),
        ][..]), select(&[" ", "\r\n", "\n\n"][..])), 0..8),
    ) {
        let text = |target: &str| -> String {
            let part = |(words, (form, is_link), gap): &(String, (&str, bool), &str)| format!("x{words} {}{gap}", form.replace('@', if *is_link { target } else { "a/old" }));
            parts.iter().map(part).collect()
        };
        let links = analyse(&text("a/old")).links.into_iter().filter(|link| link.target == "a/old");
        let changes: HashMap<Link, Link> = links.map(|link| (link.clone(), Link { target: "b/新".to_owned(), ..link })).collect();
        prop_assert_eq!(retarget(&text("a/old"), &changes), text("b/新"));
    }
}
