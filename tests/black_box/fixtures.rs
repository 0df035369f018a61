//! What each released version made, under `tests/fixtures`, still opens.
//!
//! `WIKICELL_MAKE_FIXTURES=1 cargo test --test black_box fixtures` makes this version's.

use std::path::{Path, PathBuf};

use serde_json::json;

use crate::backups::{assert_furnished, furnish};
use crate::support::Wiki;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");

fn make(folder: &Path) {
    let wiki = Wiki::on(None, &[]);
    let token = furnish(&wiki);
    // They are to last, and to say nothing of where they were made.
    let lasting = "UPDATE tokens SET expires_at = 32503680000000; \
                   UPDATE sources SET folder = '/docs'; \
                   UPDATE audit SET subject = '/docs' WHERE subject LIKE '/%'";
    wiki.sql(&format!("{lasting}; VACUUM INTO '{}'", wiki.path("wiki.db").display()), "");
    wiki.run("backup backup.gz");
    std::fs::create_dir_all(folder).unwrap();
    let files = [
        ("wiki.db", std::fs::read(wiki.path("wiki.db")).unwrap()),
        ("backup.gz", std::fs::read(wiki.path("backup.gz")).unwrap()),
        ("plugin.wasm", include_bytes!("../components/misbehave.wasm").to_vec()),
        ("token", token.into_bytes()),
    ];
    for (name, bytes) in files {
        std::fs::write(folder.join(name), bytes).unwrap();
    }
}

#[test]
fn databases_backups_and_plugins_of_every_version_open() {
    let own = Path::new(FIXTURES).join(env!("CARGO_PKG_VERSION"));
    if std::env::var_os("WIKICELL_MAKE_FIXTURES").is_some() {
        make(&own);
    }
    let folders: Vec<PathBuf> =
        std::fs::read_dir(FIXTURES).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(folders.contains(&own), "this version has no fixtures yet");
    for folder in folders {
        let token = std::fs::read_to_string(folder.join("token")).unwrap();
        let copied = Wiki::on(None, &[]);
        std::fs::create_dir(copied.path("data")).unwrap();
        std::fs::copy(folder.join("wiki.db"), copied.path("data/wiki.db")).unwrap();
        assert_furnished(&copied, &token);

        let restored = Wiki::with_files(&[]);
        std::fs::copy(folder.join("backup.gz"), restored.path("backup.gz")).unwrap();
        restored.run("restore backup.gz");
        assert_furnished(&restored, &token);

        restored.offer(&std::fs::read(folder.join("plugin.wasm")).unwrap());
        restored.run("plugin install plugin.wasm --yes");
        let server = restored.serve();
        let agent = server.writer("admin");
        assert_eq!([1, 2].map(|_| agent.call("count_calls", json!({}))["calls"].take()), [1, 2]);
    }
}
