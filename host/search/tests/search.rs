use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::TempDir;
use wikicell_search::{Document, Found, Index, Reach, Section};

fn document(page: u32, locale: &str, text: &str) -> Document {
    let sections = (0..).zip(text.split('|')).map(|(at, text)| Section {
        anchor: format!("s{at}"),
        text: text.replace('`', ""),
        code: text.split('`').skip(1).step_by(2).map(str::to_owned).collect(),
    });
    let (title, description) = ("Untitled".to_owned(), String::new());
    Document {
        page,
        locale: locale.into(),
        title,
        name: String::new(),
        description,
        sections: sections.collect(),
    }
}

/// Pages are numbered from 0, and a bar parts their sections.
fn index(locale: &str, pages: &[impl AsRef<str>]) -> (Index, TempDir) {
    let folder = TempDir::new().unwrap();
    let index = Index::open(folder.path(), "test", 2).unwrap();
    let batch = index.batch().unwrap();
    for (page, text) in (0..).zip(pages) {
        batch.add(&document(page, locale, text.as_ref())).unwrap();
    }
    batch.commit(1).unwrap();
    (index, folder)
}

fn search(index: &Index, query: &str) -> Found {
    search_as(index, query, vec![Reach::Whole; 100], 0..100)
}

fn search_as(
    index: &Index,
    query: &str,
    reach: Vec<Reach>,
    window: std::ops::Range<usize>,
) -> Found {
    let snapshot = index.snapshot();
    snapshot.search(query, &snapshot.audience(reach), None, window).unwrap()
}

fn pages(found: &Found) -> Vec<u32> {
    found.hits.iter().map(|hit| hit.page).collect()
}

#[track_caller]
fn check(locale: &str, texts: &[&str], cases: &[(&str, &[u32])]) {
    let (index, _folder) = index(locale, texts);
    for (query, expected) in cases {
        assert_eq!(pages(&search(&index, query)), *expected, "{query}");
    }
}

#[test]
fn questions_need_no_word_and_rare_words_count_more() {
    let texts = ["The server logs requests.", "Rotating the keys of a server.", "Server", "Lunch"];
    check(
        "en",
        &texts,
        &[("How do I rotate a server's key quickly?", &[1, 2, 0]), ("the", &[0, 1])],
    );
}

#[test]
fn a_name_is_found_first_where_it_stands_letter_for_letter() {
    let texts = [
        "metrics metrics metrics; registers, registered",
        "Many other words, `/metrics`, `&&` and a registration",
        "user alice user alice",
        "words|Give user=alice here",
    ];
    check(
        "en",
        &texts,
        &[("/metrics", &[1, 0]), ("&&", &[1]), ("user=alice", &[3, 2]), ("Registered", &[0])],
    );
}

#[test]
fn windows_of_results_fit_together() {
    let texts =
        Vec::from_iter((0..70).map(|page| {
            format!("{}|{}", "red ".repeat(page % 7 + 1), "red fox ".repeat(page % 5))
        }));
    let (index, _folder) = index("en", &texts);
    let parts = (0..80).step_by(9).flat_map(|start| {
        pages(&search_as(&index, "red fox", vec![Reach::Whole; 70], start..start + 9))
    });
    assert_eq!(Vec::from_iter(parts), pages(&search(&index, "red fox")));
}

#[test]
fn quoted_phrases_are_required() {
    let texts = ["pull if not present", "present if not pulled", "if not|present"];
    check(
        "en",
        &texts,
        &[("\"if not present\"", &[0]), ("\"not here\" pull", &[]), ("\"pull", &[0, 1])],
    );
}

#[test]
fn a_phrase_is_found_in_any_case_and_within_one_paragraph() {
    let texts = [
        "Use GitHub Actions on macOS",
        "use github actions",
        "github, or GitHub and actions",
        "use github\n\nactions",
    ];
    let (index, _folder) = index("en", &texts);
    for (query, expected) in [
        ("github actions", &[0, 1][..]),
        ("Use GitHub Actions", &[0, 1]),
        ("macos", &[0]),
        ("github or github and", &[2]),
        ("git actions", &[]),
    ] {
        let mut found = pages(&search(&index, &format!("\"{query}\"")));
        found.sort_unstable();
        assert_eq!(found, expected, "{query}");
    }
}

#[test]
fn a_title_a_name_or_a_heading_is_found_first() {
    let (index, _folder) = index(
        "en",
        &[
            "screens screens screens",
            "Why screens?\n\nLong ago, and for many reasons|screens screens",
        ],
    );
    let batch = index.batch().unwrap();
    let (title, name) = ("What are screens?".to_owned(), "display-units".to_owned());
    batch.add(&Document { title, name, ..document(2, "en", "Opening|More on screens") }).unwrap();
    batch.commit(2).unwrap();
    let first =
        |query| search(&index, query).hits.first().map(|hit| (hit.page, hit.anchor.clone()));
    for query in ["what are screens", "Display units", "display"] {
        assert_eq!(first(query), Some((2, "s0".to_owned())), "{query}");
    }
    assert_eq!(first("why screens?"), Some((1, "s0".to_owned())));
}

#[test]
fn a_question_s_own_stop_words_count_in_no_language() {
    let (index, _folder) = index("en", &["A pod runs, or may die", "IT rules", "rules"]);
    let batch = index.batch().unwrap();
    batch.add(&document(3, "de", "What is love?")).unwrap();
    batch.commit(2).unwrap();
    for (query, expected) in
        [("What is a pod?", &[0][..]), ("die love", &[3, 0]), ("the IT rules", &[1, 2])]
    {
        assert_eq!(pages(&search(&index, query)), expected, "{query}");
    }
}

#[test]
fn identifiers_match_whole_first_and_by_their_parts() {
    let texts = [
        "termination grace period seconds, termination grace period seconds; dry run, dry run; C C C",
        "Set spec.terminationGracePeriodSeconds or pass --dry-run=client, among a great many other things",
        "OTEL_EXPORTER_OTLP_TIMEOUT and k8s.pod.name in C++ with -MaximumRetryCount",
        "C# has an exporter",
    ];
    let cases: &[(&str, &[u32])] = &[
        ("terminationGracePeriodSeconds", &[1, 0]),
        ("terminationgraceperiodseconds", &[1]),
        ("--dry-run", &[1, 0]),
        ("OTEL_EXPORTER_OTLP_TIMEOUT", &[2, 3]),
        ("otlp timeout", &[2]),
        ("k8s.pod.name", &[2]),
        ("-MaximumRetryCount", &[2]),
        ("C++", &[2, 0, 3]),
        ("C#", &[3, 0, 2]),
    ];
    check("en", &texts, cases);
}

#[test]
fn case_accents_and_width_are_folded_and_stems_follow_the_locale() {
    check(
        "de",
        &["Die Häuser", "Straße", "ＡＰＩ café"],
        &[("haus", &[0]), ("STRASSE", &[1]), ("Cafe api", &[2])],
    );
    check("ru", &["книгами", "ёлка"], &[("Книга", &[0]), ("елка", &[1])]);
}

#[test]
fn scripts_without_spaces_are_found_in_any_locale() {
    let texts = ["東京に行く", "京都の猫", "서버를 재시작합니다", "การตั้งค่าระบบ", "データ\nベース"];
    let cases: &[(&str, &[u32])] = &[
        ("東京", &[0]),
        ("猫", &[1]),
        ("猫はどこ", &[1]),
        ("서버", &[2]),
        ("ตั้งค่า", &[3]),
        ("\"ﾃﾞｰﾀﾍﾞｰｽ\"", &[4]),
    ];
    check("en", &texts, cases);
}

#[test]
fn only_an_unknown_word_matches_a_near_spelling() {
    let texts = ["kubernetes containers", "stable", "staple", "deploy\u{ad}ment networking"];
    check(
        "en",
        &texts,
        &[
            ("kuberntes", &[0]),
            ("contaienrs", &[0]),
            ("stable", &[1]),
            ("zzzzzz", &[]),
            ("deploymnt", &[3]),
            ("networkong", &[3]),
            ("networkzzz", &[]),
        ],
    );
}

#[test]
fn a_hit_names_its_best_section_with_the_matches_in_bold() {
    let text = format!(
        "About keys {0}|{0}Old keys are rotated\nmonthly, by CI.|Lunch",
        "filler ".repeat(40)
    );
    let (index, _folder) = index(
        "en",
        &[&*text, "重启容器的方法", "Use --dry-run here", "Maps\n\nA ConfigMap.\n\nMore"],
    );
    let hit = |query| search(&index, query).hits.remove(0);
    assert_eq!(hit("rotating key").anchor, "s1");
    assert_eq!(
        hit("rotating key").snippet,
        "…filler filler filler Old **keys** are **rotated** monthly, by CI."
    );
    assert_eq!(hit("容器").snippet, "重启**容器**的方法");
    assert_eq!(hit("--dry-run").snippet, "Use **--dry-run** here");
    assert_eq!(hit("configmaps").snippet, "Maps · A **ConfigMap**. More");
}

#[test]
fn a_reader_of_the_head_alone_finds_nothing_in_the_text() {
    let (index, _folder) = index("en", &["salaries"]);
    let head = || vec![Reach::Head];
    assert_eq!(search_as(&index, "salaries salarees", head(), 0..5).total, 0);
    let hit = search_as(&index, "untitled", head(), 0..5).hits.remove(0);
    assert_eq!((&*hit.anchor, &*hit.snippet), ("", ""));
}

#[test]
fn an_index_is_kept_only_while_it_is_whole_and_ours() {
    let (index, folder) = index("en", &["old"]);
    let batch = index.batch().unwrap();
    batch.remove(0);
    batch.add(&document(0, "en", "new")).unwrap();
    batch.commit(2).unwrap();
    assert_eq!((search(&index, "old").total, search(&index, "new").total), (0, 1));
    drop(index);
    let position =
        |identity| Index::open(folder.path(), identity, 2).unwrap().snapshot().position();
    assert_eq!(position("test"), 2);
    assert_eq!(position("another"), 0);

    let (index, folder) = self::index("en", &["text"]);
    drop(index);
    for file in std::fs::read_dir(folder.path()).unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "idx") {
            let mut bytes = std::fs::read(&file).unwrap();
            bytes[0] ^= 0xff;
            std::fs::write(file, bytes).unwrap();
        }
    }
    // After a power cut, the list of files may be an older one too.
    std::fs::write(folder.path().join(".managed.json"), "[]").unwrap();
    assert_eq!(Index::open(folder.path(), "test", 2).unwrap().snapshot().position(), 0);
}

#[test]
fn many_small_commits_leave_few_segments_and_every_page() {
    let (index, folder) = index("en", &["word"]);
    for page in 0..300 {
        let batch = index.batch().unwrap();
        batch.remove(page % 100);
        batch.add(&document(page % 100, "en", &"word|".repeat(page as usize % 40 + 1))).unwrap();
        batch.commit(2).unwrap();
    }
    assert_eq!(search(&index, "word").hits.len(), 100);
    let segments =
        tantivy::Index::open_in_dir(folder.path()).unwrap().searchable_segment_ids().unwrap();
    assert!(segments.len() < 30, "{}", segments.len());
}

fn text() -> impl Strategy<Value = String> {
    const PIECES: &[&str] = &[
        " ",
        " ",
        " ",
        "\n",
        "|",
        "\"",
        "-",
        "--",
        "_",
        ".",
        "::",
        "++",
        "#",
        "the",
        "stable",
        "staple",
        "Key",
        "keys",
        "HTTP",
        "é",
        "\u{301}",
        "東",
        "京",
        "ค่า",
        "ﾃﾞ",
        "🙂",
        "İ",
        "\0",
    ];
    prop::collection::vec(prop::sample::select(PIECES), 0..25).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 25,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn hidden_pages_change_nothing_not_even_the_order(
        shown in prop::collection::vec(text(), 1..8),
        hidden in prop::collection::vec(text(), 1..8),
        queries in prop::collection::vec(text(), 40),
    ) {
        let (alone, _folder) = index("en", &shown);
        let (together, _folder) = index("en", &[&shown[..], &hidden].concat());
        for query in queries {
            let answer = |index: &Index| {
                format!("{:?}", search_as(index, &query, vec![Reach::Whole; shown.len()], 0..10))
            };
            prop_assert_eq!(answer(&alone), answer(&together));
        }
    }
}
