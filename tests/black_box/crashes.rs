//! `kill -9` during writes, imports and publishing loses nothing acknowledged and leaves nothing
//! half done. `WIKICELL_CRASH_ROUNDS` gives the number of rounds.

use std::process::Stdio;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::support::{Agent, Person, WRITING, Wiki, eventually, new_page};

/// More than an import writes in one transaction.
const FILES: usize = 300;
const RELEASE_PAGES: usize = 4;

/// Each finds rows only if a transaction was torn.
const TORN: &[&str] = &[
    "pragma_integrity_check WHERE integrity_check <> 'ok'",
    "pragma_foreign_key_check",
    "pages p WHERE version_id IS NOT (SELECT id FROM versions \
     WHERE site_id = 1 AND page_number = p.number ORDER BY ordinal DESC LIMIT 1)",
    "sites WHERE page_count <> (SELECT COUNT(*) FROM pages)",
    "sites WHERE content_counter <> (SELECT COUNT(*) FROM changes)",
    "sites WHERE (SELECT COUNT(*) FROM versions) <> (SELECT COUNT(page_number) FROM changes)",
];

/// Gives how many pages were acknowledged.
fn write_until_killed(agent: &Agent, round: usize) -> usize {
    let page = |number| new_page(&format!("written/{round}/{number}"), &format!("written{round}x"));
    (0..).take_while(|number| agent.try_call("create_page", page(*number)).is_some()).count()
}

/// Gives how many releases were acknowledged as published. A token could publish only five.
fn publish_until_killed(agent: &Agent, person: &Person, round: usize) -> usize {
    let publish = |number: usize| {
        let mut release =
            agent.try_call("create_release", json!({"name": format!("{round}/{number}")}))?;
        for item in 0..RELEASE_PAGES {
            let mut page = new_page(
                &format!("released/{round}/{number}/{item}"),
                &format!("released{round}x"),
            );
            (page["release"], page["create"]) = (release["id"].take(), true.into());
            release = agent.try_call("add_to_release", page)?;
        }
        let [id, version] = ["id", "version"].map(|field| release[field].as_str().unwrap());
        let reply = person.try_post(
            &format!("/_releases/{id}"),
            &[("action", "publish"), ("version", version)],
        )?;
        assert_eq!(reply.status, 303, "{}", reply.text());
        Some(())
    };
    (0..).map_while(publish).count()
}

#[test]
fn kills_lose_nothing_and_tear_nothing() {
    let rounds = std::env::var("WIKICELL_CRASH_ROUNDS").map_or(4, |rounds| rounds.parse().unwrap());
    let wiki = Wiki::on(None, &[]);
    let rewrite_files = |round: usize| {
        (0..FILES).for_each(|number| {
            wiki.write(&format!("imported/{number}.md"), format!("imported{round}x {number}"))
        });
    };
    wiki.lift_rate_limits();
    wiki.run("plugin enable releases");
    rewrite_files(0);
    let start = Instant::now();
    wiki.run("import docs");
    let import_time = start.elapsed();
    let token = Some(wiki.token(&format!("admin --scopes {WRITING}")));

    let mut server = wiki.serve();
    // So that no round is spent on compiling the plugins.
    let agent = Agent::new(&server.address, token.clone());
    agent.create("first", "Text.");
    agent.call("list_releases", json!({}));
    let (mut all_written, mut all_published, mut imports_cut) = (0, 0, 0);
    for round in 1..=rounds {
        rewrite_files(round);
        let person = server.person("admin");
        let agent = Agent::new(&server.address, token.clone());
        let (written, published, is_imported) = std::thread::scope(|scope| {
            let writer = scope.spawn(|| write_until_killed(&agent, round));
            let publisher = scope.spawn(|| publish_until_killed(&agent, &person, round));
            let mut import = wiki
                .command("import docs")
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap();
            sleep(import_time.mul_f64(3.0 * fastrand::f64()));
            import.kill().unwrap();
            // Every other round is sure to have something to lose.
            let has_published = || {
                wiki.count(&format!(
                    "releases WHERE standing = 'published' AND name LIKE '{round}/%'"
                )) > 1
            };
            if round % 2 == 0 {
                eventually("a release went out", has_published);
            }
            sleep(Duration::from_millis(fastrand::u64(..50)));
            drop(server);
            (writer.join().unwrap(), publisher.join().unwrap(), import.wait().unwrap().success())
        });

        server = wiki.serve();
        let agent = Agent::new(&server.address, token.clone());
        let pages = |folder: &str| {
            wiki.count(&format!("pages WHERE path LIKE '{folder}/{round}/%'")) as usize
        };
        TORN.iter().for_each(|rows| assert_eq!(wiki.count(rows), 0, "round {round}: {rows}"));
        // One more may have landed without its answer arriving.
        assert!((written..=written + 1).contains(&pages("written")), "round {round}");
        assert_eq!(agent.hits(&format!("written{round}x")), pages("written"));
        let live = wiki
            .count(&format!("releases WHERE standing = 'published' AND name LIKE '{round}/%'"))
            as usize;
        assert!((published..=published + 1).contains(&live), "round {round}");
        assert_eq!(
            [pages("released"), agent.hits(&format!("released{round}x"))],
            [live * RELEASE_PAGES; 2]
        );

        let [old, new] = [round - 1, round].map(|round| agent.hits(&format!("imported{round}x")));
        assert!(old + new == FILES && (old == 0 || !is_imported), "round {round}: {old} and {new}");
        wiki.run("import docs");
        assert_eq!(wiki.run("conflicts"), json!([]));
        assert_eq!(wiki.count("versions WHERE via = 'import'") as usize, FILES * (round + 1));
        (all_written, all_published) = (all_written + written, all_published + published);
        imports_cut += usize::from(old > 0);
    }
    assert!(wiki.count("pages WHERE path LIKE 'written/%'") as usize >= all_written);
    assert!(rounds < 2 || all_written > 0 && all_published > 0);
    println!(
        "{rounds} rounds: {all_written} writes and {all_published} releases kept, {imports_cut} imports cut short"
    );
}
