//! A backup holds everything, and a restore gives all of it back or nothing.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use crate::oauth::{ALLOW, App};
use crate::support::{Agent, Database, Wiki, assert_has, eventually, manifest, sorted};

const FILES: &[(&str, &str)] = &[
    (
        "guide.md",
        "---\ntags: [ops] # kept\n---\n# Guide\r\n\r\nA \0 and a 東京 tower. ![](dot.png)\r\n",
    ),
    ("old.md", "# Old\n"),
    ("../team/plan.md", "# Plan\n\nOf the team.\n"),
];
pub const PICTURE: &[u8] = b"\x89PNG\xff\x00\xfe";

/// Gives a wiki some of everything, and gives the secret of a token.
pub fn furnish(wiki: &Wiki) -> String {
    FILES.iter().for_each(|(name, text)| wiki.write(name, text));
    wiki.write("dot.png", PICTURE);
    for words in ["import docs", "plugin enable destructive", "plugin enable releases"] {
        wiki.run(words);
    }
    wiki.lift_rate_limits();
    wiki.person("clerk", &["--allow read:pages --path guide"]);
    wiki.add_site("team.example", "team");
    let server = wiki.serve();
    wiki.install(&manifest("greeter", "1.0.0"));
    wiki.install(&manifest("greeter", "2.0.0"));
    let agent = server.writer("admin");
    agent.edit("guide", "tower", "bridge");
    agent.delete("old");
    agent.call("post_comment", json!({"path": "guide", "content": "Which one?"}));
    agent.call("define_term", json!({"name": "Bridge", "definition": "A way across."}));
    let mut change = agent.on_current("guide", json!({"description": "How to"}));
    agent.call("suggest_edit", change.clone());
    change["release"] = agent.call("create_release", json!({"name": "Spring"}))["id"].take();
    agent.call("add_to_release", change);
    App::new(&server.address).grant(&server.person("admin"), ALLOW);
    assert!(server.stop().0.success());
    agent.token.unwrap()
}

/// Checks what [`furnish`] made, as its people and agents would find it.
pub fn assert_furnished(wiki: &Wiki, token: &str) {
    let server = wiki.serve();
    let agent = Agent::new(&server.address, Some(token.to_owned()));
    assert_eq!(agent.search("bridge"), ["guide"]);
    assert_eq!(agent.versions("guide").len(), 2);
    assert_eq!(agent.call("greet", json!({}))["version"], "2.0.0");
    assert_has(agent.call("list_comments", json!({"path": "guide"})), "Which one?");
    assert_has(agent.call("lookup_term", json!({"name": "bridge"})), "A way across.");
    assert_has(agent.call("list_releases", json!({})), "Spring");
    assert_eq!(agent.get("/_files/dot.png").body, PICTURE);
    assert_eq!(wiki.run("bin")[0]["path"], "old");
    assert_eq!(wiki.exported("guide.md"), FILES[0].1.replace("tower", "bridge"));
    assert_eq!(
        server.agent("admin --site team.example").at("team.example").search("team"),
        ["plan"]
    );
    agent.create("after", "Written afterwards.");
    assert_eq!(agent.search("afterwards"), ["after"]);
}

fn shell(wiki: &Wiki, script: &str) -> String {
    let output = Command::new("sh").args(["-c", script]).current_dir(&wiki.root).output().unwrap();
    assert!(output.status.success(), "{script}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

/// Backs `from` up to `backup.gz`, and restores that.
fn copy(from: &Wiki, database: Option<Database>) -> Wiki {
    let (to, written) = (Wiki::on(database, &[]), from.run("backup backup.gz --replace"));
    assert_eq!(
        to.run(&format!("restore {}", from.path("backup.gz").display()))["rows"],
        written["rows"]
    );
    to
}

fn everything(wiki: &Wiki) -> (Vec<String>, [Value; 4]) {
    wiki.run("backup rows.gz");
    wiki.run("export files");
    let rows = sorted(
        shell(wiki, "gzip -dc rows.gz; cksum files/*.*").lines().map(str::to_owned).collect(),
    );
    (rows, ["token list", "plugin list", "user list", "page list"].map(|words| wiki.run(words)))
}

/// On PostgreSQL this goes from SQLite to there and back.
#[test]
fn a_round_trip_keeps_files_history_tokens_and_plugins() {
    let first = Wiki::on(None, &[]);
    let token = furnish(&first);
    let second = copy(&first, Database::new());
    let third = copy(&second, None);
    let mode = first.path("backup.gz").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
    let original = everything(&first);
    for restored in [second, third] {
        assert_eq!(everything(&restored), original);
        assert_furnished(&restored, &token);
    }
}

#[test]
fn a_backup_of_a_busy_server_is_of_one_moment() {
    let wiki = Wiki::writable(&[]);
    let (server, is_done) = (wiki.serve(), AtomicBool::new(false));
    let agent = server.writer("admin");
    agent.create("first", "Text.");
    let copies = std::thread::scope(|scope| {
        scope.spawn(|| {
            for number in (0..3000).take_while(|_| !is_done.load(Ordering::Relaxed)) {
                agent.create(&format!("p{number}"), "Text.");
            }
        });
        let copies = [(); 3].map(|()| copy(&wiki, Database::new()));
        is_done.store(true, Ordering::Relaxed);
        copies
    });
    let counts = copies.map(|copy| {
        let pages = copy.count("pages");
        assert_eq!(
            [copy.count("versions"), copy.count("audit WHERE action = 'page.create'")],
            [pages; 2]
        );
        assert_eq!(copy.count(&format!("sites WHERE page_count = {pages}")), 1);
        pages
    });
    assert!(counts[0] < counts[2], "{counts:?}");
}

#[test]
fn a_restore_that_is_refused_leaves_nothing_behind() {
    let wiki = Wiki::imported(FILES);
    let remote = "INSERT INTO remotes (site_id, id, url, branch, push_branch, folder, secret, is_rewritten, \
                  takes_rewritten, notes, claim, claimed_until) \
                  VALUES (1, 'r', 'none.git', 'main', 'wiki', '', 's', 0, 0, '[]', 'running', 9999999999999)";
    wiki.sql(remote, remote);
    wiki.run("backup good.gz");
    assert_has(wiki.fail("backup good.gz"), "--replace");
    assert_has(wiki.fail("backup docs/guide.md --replace"), "is no backup");
    assert_has(wiki.fail("backup nowhere/good.gz"), "cannot back up");
    assert_has(wiki.fail("--site team.example backup other.gz"), "every site");
    assert_has(wiki.fail("restore good.gz"), "is not empty");
    assert_eq!(wiki.pages(), ["en/guide", "en/old"]);

    let (new, good) = (Wiki::with_files(&[]), std::fs::read(wiki.path("good.gz")).unwrap());
    assert_has(new.fail("backup none.gz"), "holds no wiki");
    let edited = |script: &str| {
        shell(&wiki, &format!("gzip -dc good.gz | sed '{script}' | gzip >edited.gz"));
        std::fs::read(wiki.path("edited.gz")).unwrap()
    };
    let mut wrong_checksum = good.clone();
    wrong_checksum[good.len() - 6] ^= 1;
    for (bytes, cause) in [
        (Vec::new(), "no Wikicell backup"),
        (b"# A page".to_vec(), "no Wikicell backup"),
        (good[..good.len() / 2].to_vec(), "cut short"),
        (good[..good.len() - 1].to_vec(), "cut short"),
        (wrong_checksum, "damaged"),
        (edited("$d"), "cut short"),
        (edited("3p"), "number of its rows"),
        (edited("5p"), "does not fit the table sites"),
        (edited(r#"1s/"schema":[0-9]*/"schema":999/"#), "newer Wikicell"),
        (edited(r#"1s/Backup":1/Backup":999/"#), "newer Wikicell"),
    ] {
        std::fs::write(new.path("bad.gz"), bytes).unwrap();
        assert_has(new.fail("restore bad.gz"), cause);
    }
    assert_has(new.fail("backup none.gz"), "holds no wiki");
    assert_eq!(shell(&new, "ls -A"), "bad.gz\ndata\ndocs\n");
    new.run(&format!("restore {}", wiki.path("good.gz").display()));
    assert_eq!(new.count("remotes WHERE claim = '' AND claimed_until = 0"), 1);
}

#[test]
fn a_database_of_a_newer_version_is_refused_untouched() {
    let wiki = Wiki::imported(FILES);
    let newer = "INSERT INTO migrations (version) VALUES (999)";
    wiki.sql(newer, newer);
    let state = || {
        (wiki.count("audit"), wiki.count("instance WHERE origin IS NULL"), wiki.count("migrations"))
    };
    let before = state();
    for words in ["serve --listen 127.0.0.1:0", "user add clerk", "backup backup.gz"] {
        assert_has(wiki.fail(words), "newer Wikicell");
    }
    assert_eq!(state(), before);
}

#[test]
fn an_index_that_is_missing_or_damaged_is_built_again_and_a_good_one_is_kept() {
    let wiki = Wiki::writable(FILES);
    let search = || {
        let server = wiki.serve();
        assert_eq!(server.agent("admin").search("tower"), ["guide"]);
        server.stop();
        shell(&wiki, "ls data/index/1/*.store")
    };
    assert_eq!(search(), search());
    for harm in [
        "rm -r data/index",
        "echo x >data/index/1/meta.json",
        "for file in data/index/1/*.idx; do echo x >$file; done",
    ] {
        shell(&wiki, harm);
        search();
    }

    let server = wiki.serve();
    let agent = server.writer("admin");
    shell(&wiki, "rm -r data/index");
    agent.create("new", "A tower too.");
    let hits = || agent.try_call("search_pages", json!({"query": "tower"}));
    eventually("it was rebuilt", || hits().is_some_and(|hits| hits["totalHits"] == 2));
}

#[test]
fn an_index_of_another_history_is_built_again() {
    for (save, put_back) in
        [("backup saved", "rm data/wiki.db*"), ("", "rm data/wiki.db*; cp saved data/wiki.db")]
    {
        let wiki = Wiki::on(None, FILES);
        wiki.run("import docs");
        if save.is_empty() {
            shell(&wiki, "cp data/wiki.db saved");
        } else {
            wiki.run(save);
        }
        wiki.write("guide.md", "Forgotten.");
        wiki.run("import docs");
        assert_eq!(wiki.serve().agent("admin").search("forgotten"), ["guide"]);

        shell(&wiki, put_back);
        if !save.is_empty() {
            wiki.run("restore saved");
        }
        // The log gets as long again, by other changes.
        wiki.write("guide.md", "Remembered.");
        wiki.run("import docs");
        let server = wiki.serve();
        let agent = server.agent("admin");
        assert_eq!([agent.hits("remembered"), agent.hits("forgotten")], [1, 0]);
    }
}
