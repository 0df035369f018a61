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
pub struct Kept {
    pub last: Option<String>,
    /// By endpoint, so that no wiki is sent another's.
    wikis: BTreeMap<String, Credential>,
}

/// No other process has it open at the same time.
pub struct Keychain {
    folder: PathBuf,
    pub kept: Kept,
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

impl Kept {
    /// It needs no lock, since the file is replaced whole.
    pub fn read() -> Result<Self> {
        let Some(file) = folder().map(|folder| folder.join(FILE)) else {
            return Ok(Self::default());
        };
        match std::fs::read(&file) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(Self::default()),
            read => serde_json::from_slice(&read.with_context(|| format!("cannot read {file:?}"))?)
                .with_context(|| format!("{file:?} is damaged; delete it and connect again")),
        }
    }

    pub fn get(&self, url: &Url) -> Option<Credential> {
        self.wikis.get(url.as_str()).cloned()
    }
}

fn folder() -> Option<PathBuf> {
    let config = std::env::var_os("XDG_CONFIG_HOME")
        .filter(|folder| !folder.is_empty())
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".config")));
    Some(config?.join("wikicell"))
}

impl Keychain {
    pub fn open() -> Result<Self> {
        let folder = folder().context("there is no home folder; set XDG_CONFIG_HOME")?;
        let lock = std::fs::create_dir_all(&folder)
            .and_then(|()| File::create(folder.join("lock")))
            .with_context(|| format!("cannot write in {folder:?}"))?;
        lock.lock()?;
        Ok(Self { folder, kept: Kept::read()?, _lock: lock })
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
