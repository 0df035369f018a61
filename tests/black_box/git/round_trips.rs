use serde_json::json;

use super::{FILES, KEYS};
use crate::support::{Wiki, assert_has, assert_lacks, each, edit, eventually};

#[test]
fn commits_become_versions_and_versions_become_commits() {
    let files = [("docs/keys.md", KEYS), ("docs/run.sh", "true\n"), ("README.md", "# Code\n")];
    let wiki = Wiki::synced(&files, "--folder docs");
    let server = wiki.serve();
    let agent = server.writer("admin --name Helper");
    assert_eq!(wiki.pages(), ["en/keys"]);
    for word in ["walrus", "narwhal"] {
        wiki.write("docs/keys.md", KEYS.replace("Two", word));
        wiki.push(&format!(
            "Mention the {word}\n\nSigned-off-by: colleague <colleague@example.com>"
        ));
    }
    wiki.sync();
    assert_eq!(agent.search("narwhal"), ["keys"]);
    let versions = json!(agent.versions("keys"));
    assert_eq!(each(&versions, "reason"), ["Mention the narwhal", "Mention the walrus", "First"]);
    assert_eq!(each(&versions, "author"), ["colleague"; 3]);
    assert_lacks(wiki.git(&["branch", "--remotes"]), "wikicell");

    agent.edit("keys", "30", "60");
    let status = wiki.sync();
    assert_eq!((&status["waiting"], &status["unmerged"]), (&json!(0), &json!(1)));
    assert_eq!(wiki.log("main..origin/wikicell"), ["admin: Testing"]);
    assert_eq!(wiki.git(&["diff", "--numstat", "main", "origin/wikicell"]), "1\t1\tdocs/keys.md\n");
    assert_has(wiki.git(&["log", "-1", "origin/wikicell"]), "Agent: Helper");
}

#[test]
fn a_merge_of_any_kind_makes_no_echo_and_takes_back_no_later_change() {
    for how in ["--squash", "--no-ff", "--ff"] {
        let wiki = Wiki::synced(&FILES, "");
        let server = wiki.serve();
        let agent = server.writer("admin");
        agent.edit("ops/keys", "30", "60");
        agent.create("ops/new", "New.\n");
        agent.call("upload_asset", json!({"path": "ops", "name": "a.txt", "text": "A"}));
        agent.move_page("ops/keys", "ops/locks");
        wiki.sync();
        assert_eq!(wiki.log("main..origin/wikicell").len(), 4);
        // Neither side knows of the other's next step.
        wiki.write("README.md", "# Docs\n\nMore.\n");
        wiki.push("More");
        wiki.merge(how);
        agent.edit("ops/locks", "60", "90");
        agent.move_page("ops/locks", "ops/safes");
        agent.delete("ops/new");
        assert_eq!(wiki.sync()["conflicts"], json!([]), "{how}");
        assert_eq!(wiki.pages(), ["en/home", "en/ops/safes"]);
        wiki.merge(how);
        let status = wiki.sync();
        assert_eq!((&status["waiting"], &status["unmerged"]), (&json!(0), &json!(0)), "{how}");
        assert_eq!(agent.versions("ops/safes").len(), 5, "{how}");
        let files = wiki.files_at("origin/wikicell");
        assert_eq!(files, wiki.files_at("main"));
        assert_eq!(Vec::from_iter(files.keys()), ["Ops/a.txt", "Ops/safes.md", "README.md"]);
        assert_eq!(files["Ops/safes.md"], KEYS.replace("30", "90"));
    }
}

#[test]
fn merging_an_older_commit_takes_back_nothing_and_a_revert_stands() {
    let wiki = Wiki::synced(&FILES, "");
    let server = wiki.serve();
    let agent = server.writer("admin");
    agent.edit("ops/keys", "30", "60");
    agent.create("new", "New.\n");
    wiki.sync();
    wiki.git(&["branch", "older", "origin/wikicell"]);
    agent.edit("ops/keys", "60", "30");
    agent.delete("new");
    assert_eq!(wiki.sync()["unmerged"], 0);
    wiki.git(&["merge", "--squash", "older"]);
    wiki.push("Squashed");
    assert_eq!(wiki.sync()["unmerged"], 2);
    assert_eq!((agent.text("ops/keys"), agent.can_read("new")), (KEYS.to_owned(), false));

    wiki.merge("--squash");
    wiki.git(&["revert", "--no-edit", "HEAD"]);
    wiki.git(&["push", "origin", "main"]);
    wiki.sync();
    assert_has(agent.text("ops/keys"), "60");
    assert_eq!(wiki.files_at("origin/wikicell"), wiki.files_at("main"));
}

#[test]
fn a_release_is_one_commit_and_what_is_not_public_stays_out() {
    let wiki = Wiki::synced(&FILES, "--push-branch main");
    let server = wiki.serve();
    let agent = server
        .agent("admin --scopes mcp:write,mcp:publish,pages:write,releases:write,assets:write");
    let release = agent.call("create_release", json!({"name": "Spring"}))["id"].take();
    for (path, old) in [("home", "Docs"), ("ops/keys", "30")] {
        let mut change = agent.on_current(path, edit(old, "spring"));
        change["release"] = release.clone();
        agent.call("add_to_release", change);
    }
    let version = agent.call("get_release", json!({ "release": release }))["version"].take();
    agent.call("publish_release", json!({"release": release, "version": version}));
    agent.create("locked", "Private one.\n");
    wiki.run_with_input("page protect locked", "password");
    wiki.run("config set mcp.newPagePublishState draft");
    agent.call("upload_asset", json!({"name": "plan.txt", "text": "Private two."}));
    agent.create("draft", "Private three: [plan](/plan.txt)\n");
    wiki.sync();
    assert_eq!(wiki.log("main..origin/main"), ["admin: Spring"]);
    assert_lacks(wiki.git(&["log", "--patch", "origin/main"]), "Private");

    wiki.run("page unprotect locked");
    wiki.sync();
    assert_has(&wiki.files_at("origin/main")["locked.md"], "Private one.");
    assert_eq!(agent.versions("locked").len(), 3);
}

#[test]
fn a_reviewers_changes_on_the_wikis_branch_are_kept() {
    let wiki = Wiki::synced(&FILES, "");
    let server = wiki.serve();
    let agent = server.writer("admin");
    agent.edit("ops/keys", "30", "sixy");
    wiki.sync();
    wiki.git(&["switch", "wikicell"]);
    wiki.write("Ops/Keys.md", KEYS.replace("30", "sixty"));
    wiki.write("check.sh", "true\n");
    wiki.push("Spelling");
    wiki.git(&["switch", "main"]);
    wiki.push("Nothing");
    agent.edit("ops/keys", "lead", "team");
    wiki.sync();
    let (files, both) =
        (wiki.files_at("origin/wikicell"), KEYS.replace("30", "sixty").replace("lead", "team"));
    assert_eq!((&files["Ops/Keys.md"], &*files["check.sh"]), (&both, "true\n"));
    assert_eq!(agent.text("ops/keys"), both);

    // With the branch deleted after its merge, the next change starts a new one.
    wiki.merge("--squash");
    wiki.git(&["push", "origin", "--delete", "wikicell"]);
    agent.edit("home", "Docs", "Manual");
    wiki.sync();
    assert_eq!(wiki.log("main..origin/wikicell"), ["admin: Testing"]);
}

#[test]
fn names_reasons_and_paths_stay_text() {
    let name = "-x \"y\"\nD README.md.md";
    let wiki = Wiki::synced(&[FILES[0], (name, "Odd one.\n")], "");
    assert!(
        wiki.command("user add --group editors --")
            .args(["--a \"b\" <c>"])
            .status()
            .unwrap()
            .success()
    );
    let server = wiki.serve();
    let token = wiki
        .command("token create --scopes mcp:write,pages:write")
        .arg("--user=--a \"b\" <c>")
        .output()
        .unwrap();
    let mut agent = server.guest();
    agent.token = Some(String::from_utf8(token.stdout).unwrap().trim().to_owned());
    let path = agent.search("odd").remove(0);
    let mut change = agent.on_current(&path, edit("one", "two"));
    change["reason"] = "--amend \"it\"\nD README.md\n$(x)".into();
    agent.call("update_page", change);
    agent.create("--force/\"q\"", "Text.\n");
    wiki.sync();
    assert_eq!(
        wiki.log("main..origin/wikicell")[0],
        "--a \"b\" ‹c›: --amend \"it\" D README.md $(x)"
    );
    let files = wiki.files_at("origin/wikicell");
    assert_eq!(Vec::from_iter(files.keys()), ["--force/\"q\".md", name, "README.md"]);
    assert_eq!(files[name], "Odd two.\n");

    wiki.merge("--ff");
    wiki.write(name, "Odd three.\n");
    wiki.git(&[
        "commit",
        "--all",
        "--author=-n \"o\" <n@example.com>",
        "--message=-m \"p\"\n\n/1\u{1b}q",
    ]);
    wiki.git(&["push", "origin", "main"]);
    wiki.sync();
    let last = agent.versions(&path).remove(0);
    assert_eq!((&last["author"], &last["reason"]), (&json!("-n \"o"), &json!("-m \"p\" /1 q")));
}

#[test]
fn a_server_pulls_when_it_is_notified_and_pushes_by_itself() {
    let wiki = Wiki::synced(&FILES, "");
    let server = wiki.serve();
    let (agent, secret) =
        (server.writer("admin"), wiki.run("sync status")["notificationSecret"].take());
    let notify =
        |name, value: &str| server.guest().send("POST", "/_sync", &[(name, value)], "{}").status;
    assert_eq!(
        [notify("X-Hub-Signature-256", "sha256=00"), notify("X-Gitlab-Token", "")],
        [403; 2]
    );
    let mac = <hmac::Hmac<sha2::Sha256> as hmac::KeyInit>::new_from_slice(
        secret.as_str().unwrap().as_bytes(),
    )
    .unwrap();
    let signature = format!(
        "sha256={}",
        hex::encode(hmac::Mac::finalize(hmac::Mac::chain_update(mac, "{}")).into_bytes())
    );
    for (page, name, value) in [
        ("a", "X-Hub-Signature-256", &*signature),
        ("b", "X-Gitlab-Token", secret.as_str().unwrap()),
    ] {
        wiki.write(&format!("{page}.md"), "Text.\n");
        wiki.push("Add");
        assert_eq!(notify(name, value), 202);
        eventually("it was pulled", || agent.can_read(page));
    }
    wiki.run("config set sync.pollSeconds 3600");
    agent.edit("a", "Text", "Words");
    eventually("it was pushed", || wiki.run("sync status")["unmerged"] == 1);
}

#[test]
fn a_repository_takes_over_from_its_checkout() {
    let wiki = Wiki::with_repository(&FILES);
    wiki.run("import docs");
    let server = wiki.serve();
    let agent = server.writer("admin");
    agent.edit("ops/keys", "30", "60");
    let said = String::from_utf8(wiki.attempt("sync add remote.git", "").stderr).unwrap();
    assert_has(&said, "Page rules do not follow the files");
    assert_has(&said, "has 1 change that the repository lacks");
    wiki.sync();
    assert_eq!((wiki.log("main..origin/wikicell").len(), agent.versions("ops/keys").len()), (1, 2));
    assert_has(wiki.fail("import docs"), "stays in step with the repository");
    wiki.run("sync remove");
    assert_has(wiki.fail("sync now"), "has no git repository");
    assert_eq!(wiki.pages().len(), 2);
}
