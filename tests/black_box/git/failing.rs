use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{FILES, KEYS};
use crate::support::{Wiki, assert_has, assert_lacks, each};

#[test]
fn what_cannot_be_synced_is_refused_when_it_is_added() {
    let wiki = Wiki::with_repository(&FILES);
    for (options, cause) in [
        ("nowhere.git", "cannot reach the remote"),
        ("remote.git --branch master", "no branch master; it has main"),
        ("remote.git --folder manual", "no pages or assets in the folder"),
        ("remote.git --push-branch a..b", "cannot be the name of a branch"),
        ("-- --upload-pack=x", "neither a folder nor a git URL"),
        ("https://me:hunter2@localhost/a.git", "holds a password"),
    ] {
        let said = wiki.fail(&format!("sync add {options}"));
        assert_has(&said, cause);
        assert_lacks(said, "hunter2");
    }
    wiki.run("sync add remote.git");
    assert_has(wiki.fail("sync add remote.git"), "already");
}

#[test]
fn each_failure_is_shown_and_loses_nothing() {
    let wiki = Wiki::synced(&[("docs/keys.md", KEYS)], "--folder docs");
    let server = wiki.serve();
    let (agent, admin) = (server.writer("admin"), server.person("admin"));
    let fails_with = |cause: &str| {
        agent.create(&format!("page-{}", wiki.pages().len()), "Text.\n");
        assert_has(wiki.fail("sync now"), cause);
        assert_has(&wiki.run("sync status")["error"], cause);
        assert_has(admin.get("/_admin/sync").text(), cause);
    };
    wiki.set_reachable(false);
    fails_with("cannot reach the remote");
    wiki.set_reachable(true);

    let hook = wiki.root.path().join("remote.git/hooks/pre-receive");
    std::fs::create_dir_all(hook.parent().unwrap()).unwrap();
    std::fs::write(&hook, "#!/bin/sh\necho Closed for today\nexit 1\n").unwrap();
    std::fs::set_permissions(&hook, PermissionsExt::from_mode(0o755)).unwrap();
    fails_with("Closed for today");
    std::fs::remove_file(hook).unwrap();

    wiki.git(&["-C", "../remote.git", "branch", "--move", "main", "trunk"]);
    fails_with("no branch main");
    wiki.git(&["-C", "../remote.git", "branch", "--move", "trunk", "main"]);

    wiki.git(&["mv", "docs", "manual"]);
    wiki.push("Move");
    fails_with("has no pages in docs");
    wiki.git(&["reset", "--hard", "HEAD~"]);
    wiki.write("docs/keys.md", KEYS.replace("30", "45"));
    wiki.git(&["commit", "--all", "--amend", "--message", "Again"]);
    wiki.git(&["push", "--force", "origin", "main"]);
    fails_with("was rewritten");
    assert_eq!(
        (agent.text("keys"), &wiki.run("sync status")["waiting"]),
        (KEYS.to_owned(), &json!(5))
    );

    // The clone is only a cache.
    std::fs::remove_dir_all(wiki.root.path().join("data/git")).unwrap();
    wiki.run("sync now --rewritten");
    assert!(wiki.sync()["error"].is_null());
    assert_eq!(each(&json!(agent.versions("keys")), "reason"), ["Again", "First"]);
    assert_eq!(wiki.log("main..origin/wikicell").len(), 5);
}

#[test]
fn a_conflict_overwrites_neither_side_and_is_resolved_on_the_screen() {
    let wiki = Wiki::synced(&FILES, "--push-branch main");
    wiki.run("user add writer --group editors");
    let server = wiki.serve();
    let (agent, admin) = (server.writer("admin"), server.person("admin"));
    agent.edit("ops/keys", "30", "sixty");
    agent.create("both", "From the wiki.\n");
    let theirs = KEYS.replace("30", "<b>ninety").replace("lead", "team");
    wiki.write("Ops/Keys.md", &theirs);
    wiki.write("both.md", "From git.\n");
    wiki.push("Longer");
    let conflicts = wiki.sync()["conflicts"].take();
    assert_eq!(each(&conflicts, "page"), ["en/both", "en/ops/keys"]);
    assert_eq!(wiki.files_at("origin/main"), wiki.files_at("main"));

    let path = "/_admin/sync/conflict?file=Ops/Keys.md";
    assert_has(admin.get("/_admin/sync").text(), "en/ops/keys");
    assert_has(admin.get(path).text(), "<mark>sixty</mark>");
    assert_lacks(admin.get(path).text(), "<b>");
    assert_eq!(server.person("writer").get(path).status, 403);
    let keep = |version: &str| {
        admin.post(path, &[("file", "Ops/Keys.md"), ("version", version), ("keep", "wiki")]).status
    };
    let seen = admin.field(path, "version");
    agent.edit("ops/keys", "One", "Three");
    assert_eq!((keep(&seen), keep(&admin.field(path, "version"))), (409, 303));
    wiki.run("conflicts resolve both --keep wiki");
    assert_eq!(wiki.sync()["conflicts"], json!([]));
    let files = wiki.files_at("origin/main");
    assert_eq!(files["Ops/Keys.md"], theirs.replace("<b>ninety", "sixty").replace("One", "Three"));
    assert_has(&files["both.md"], "From the wiki.");
}

#[test]
fn a_restored_wiki_syncs_only_when_it_is_told_to() {
    let wiki = Wiki::synced(&FILES, "");
    wiki.run("config set sync.pollSeconds 1");
    let copy = Wiki::with_files(&[]);
    wiki.run(&format!("backup {}", copy.path("saved").display()));
    copy.run("restore saved");
    wiki.write("later.md", "Later.");
    wiki.push("Add");
    let server = copy.serve();
    server.writer("admin").create("drill", "Text.");
    // A due round would have started by then.
    std::thread::sleep(std::time::Duration::from_millis(2500));
    let status = copy.run("sync status");
    assert_has(&status["error"], "paused by a restore");
    assert_eq!(status["waiting"], 1);
    copy.run("sync now");
    assert_eq!(server.agent("admin").text("later"), "Later.");
}
