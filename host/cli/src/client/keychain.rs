//! The credentials that `connect` keeps, in a file that only the user can read.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Credential {
    pub access_token: String,
    /// A personal token has none.
    pub refresh_token: Option<String>,
}

#[derive(Default, Serialize, Deserialize)]
struct Kept {
    last: Option<String>,
    /// By endpoint, so that no wiki is sent another's.
    wikis: BTreeMap<String, Credential>,
}

/// No other process has it open at the same time.
pub struct Keychain {
    folder: PathBuf,
    kept: Kept,
    _lock: File,
}

const FILE: &str = "connections.json";

impl Credential {
    pub fn personal(token: &str) -> Self {
        Self { access_token: token.to_owned(), refresh_token: None }
    }

    pub fn issued(answer: &Value) -> Result<Self> {
        let text = |name: &str| answer[name].as_str().map(str::to_owned);
        Ok(Self {
            access_token: text("access_token").context("the server issued no token")?,
            refresh_token: text("refresh_token"),
        })
    }
}

impl Keychain {
    pub fn open() -> Result<Self> {
        let config = std::env::var_os("XDG_CONFIG_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".config")));
        let folder =
            config.context("there is no home folder; set XDG_CONFIG_HOME")?.join("wikicell");
        let lock = std::fs::create_dir_all(&folder)
            .and_then(|()| File::create(folder.join("lock")))
            .with_context(|| format!("cannot write in {folder:?}"))?;
        lock.lock()?;
        let kept = match std::fs::read(folder.join(FILE)) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Kept::default(),
            read => serde_json::from_slice(&read?).with_context(|| {
                format!("{:?} is damaged; delete it and connect again", folder.join(FILE))
            })?,
        };
        Ok(Self { folder, kept, _lock: lock })
    }

    pub fn last(&self) -> Option<String> {
        self.kept.last.clone()
    }

    pub fn get(&self, url: &Url) -> Option<Credential> {
        self.kept.wikis.get(url.as_str()).cloned()
    }

    pub fn keep(&mut self, url: &Url, credential: Credential, is_default: bool) -> Result<()> {
        self.kept.wikis.insert(url.to_string(), credential);
        if is_default {
            self.kept.last = Some(url.to_string());
        }
        // A temporary file is its owner's alone from the start.
        let file = tempfile::NamedTempFile::new_in(&self.folder)?;
        serde_json::to_writer_pretty(&file, &self.kept)?;
        file.as_file().sync_all()?;
        Ok(file.persist(self.folder.join(FILE)).map(drop)?)
    }
}
