//! A folder of files, a data folder, and the command line.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, PgConnection, SqliteConnection};
use tempfile::TempDir;

use super::database::{Database, execute};

pub struct Wiki {
    pub root: TempDir,
    /// Set for every command.
    pub variables: Vec<(&'static str, &'static str)>,
    database: Option<Database>,
}

impl Wiki {
    /// The files are in the folder `docs`, and not imported yet.
    pub fn with_files(files: &[(&str, &str)]) -> Self {
        Self::on(Database::new(), files)
    }

    /// Without a database it is on SQLite, whatever the suite runs on.
    pub fn on(database: Option<Database>, files: &[(&str, &str)]) -> Self {
        let wiki = Self { root: TempDir::new().unwrap(), variables: Vec::new(), database };
        std::fs::create_dir(wiki.file("")).unwrap();
        files.iter().for_each(|(name, text)| wiki.write(name, text));
        wiki
    }

    pub fn imported(files: &[(&str, &str)]) -> Self {
        let wiki = Self::with_files(files);
        wiki.run("import docs");
        wiki
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.root.path().join("docs").join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.file(name).parent().unwrap()).unwrap();
        std::fs::write(self.file(name), content).unwrap();
    }

    /// `words` are parted by spaces.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_wikicell"));
        command.current_dir(&self.root).args(words.split(' ')).stdin(Stdio::null());
        command.env("WIKICELL_DATA", "data").envs(self.variables.iter().copied());
        let url = self.database.as_ref().map(Database::url);
        command.env("WIKICELL_DATABASE_URL", url.unwrap_or_default());
        command
    }

    /// Runs a command that must work, and gives its JSON.
    #[track_caller]
    pub fn run(&self, words: &str) -> Value {
        self.run_with_input(words, "")
    }

    #[track_caller]
    pub fn run_with_input(&self, words: &str, input: &str) -> Value {
        let output = self.attempt(&format!("--json {words}"), input);
        assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Runs a command that must fail, and gives all that it printed.
    #[track_caller]
    pub fn fail(&self, words: &str) -> String {
        let output = self.attempt(words, "");
        assert!(!output.status.success(), "{words} worked");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    pub fn attempt(&self, words: &str, input: &str) -> Output {
        let mut command = self.command(words);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    /// `options` start with the owner's name.
    pub fn token(&self, options: &str) -> String {
        self.run(&format!("token create --user {options}"))["token"].as_str().unwrap().to_owned()
    }

    /// Adds a person with a group of their own, which has these rules.
    pub fn person(&self, name: &str, rules: &[&str]) {
        self.run(&format!("group add {name} --permission use:mcp"));
        rules.iter().for_each(|rule| _ = self.run(&format!("rule add --group {name} {rule}")));
        self.run(&format!("user add {name} --group {name}"));
    }

    /// Reaches behind the binary, to make its database fail.
    pub fn sql(&self, sqlite: &str, postgres: &str) {
        match &self.database {
            Some(_) => execute::<PgConnection>(&self.database_url(), postgres.to_owned()),
            None => execute::<SqliteConnection>(&self.database_url(), sqlite.to_owned()),
        }
        .unwrap();
    }

    /// Of the rows that `SELECT ... FROM` and these words find.
    pub fn count(&self, rows: &str) -> i64 {
        sqlx::any::install_default_drivers();
        tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(
            async {
                let mut connection = AnyConnection::connect(&self.database_url()).await.unwrap();
                let query =
                    sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {rows}")));
                let count = query.fetch_one(&mut connection).await.unwrap();
                connection.close().await.map(|()| count).unwrap()
            },
        )
    }

    pub fn database_url(&self) -> String {
        let file = || format!("sqlite://{}", self.path("data/wiki.db").display());
        self.database.as_ref().map_or_else(file, Database::url)
    }

    /// Beside `docs` and `data`.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    /// With the files of `folder`, and no rate limit.
    pub fn add_site(&self, host: &str, folder: &str) {
        self.run(&format!("site add {host}"));
        for words in [
            &format!("import {folder}"),
            "config set mcp.rateLimitPerMinute 0",
            "config set mcp.writesPerMinute 0",
        ] {
            self.run(&format!("--site {host} {words}"));
        }
    }

    pub fn lift_rate_limits(&self) {
        self.run("config set mcp.rateLimitPerMinute 0");
        self.run("config set mcp.writesPerMinute 0");
    }

    /// Every page, as `locale/path`.
    pub fn pages(&self) -> Vec<String> {
        let list = self.run("page list");
        let addresses = super::each(&list, "locale").into_iter().zip(super::each(&list, "path"));
        super::sorted(addresses.map(|(locale, path)| format!("{locale}/{path}")).collect())
    }

    /// With every tool on, and no rate limit.
    pub fn writable(files: &[(&str, &str)]) -> Self {
        let wiki = Self::imported(files);
        wiki.lift_rate_limits();
        wiki.run("plugin enable assets");
        wiki.run("plugin enable destructive");
        wiki.run("plugin enable releases");
        wiki
    }

    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.file(name)).unwrap()
    }

    /// Every file under a folder beside `docs`, or that one.
    pub fn tree(&self, folder: &str) -> BTreeMap<String, String> {
        let root = self.root.path().join(folder);
        let (mut files, mut paths) = (BTreeMap::new(), vec![root.clone()]);
        while let Some(path) = paths.pop() {
            match path.read_dir() {
                Ok(entries) => paths.extend(entries.map(|entry| entry.unwrap().path())),
                Err(_) => {
                    _ = files.insert(
                        path.strip_prefix(&root).unwrap().display().to_string(),
                        std::fs::read_to_string(&path).unwrap(),
                    )
                }
            }
        }
        files
    }

    /// What a fresh export holds in one file.
    #[track_caller]
    pub fn exported(&self, name: &str) -> String {
        self.run("export out");
        std::fs::read_to_string(self.root.path().join("out").join(name)).unwrap()
    }

    /// Compiling the same plugins for each test would take most of the suite's time.
    pub fn share_compiled_code(&self) {
        let (own, shared) = (
            self.root.path().join("data/compiled"),
            PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("compiled"),
        );
        if std::fs::remove_dir(&own).is_ok() {
            std::fs::create_dir_all(&shared).unwrap();
            std::os::unix::fs::symlink(shared, own).unwrap();
        }
    }
}
