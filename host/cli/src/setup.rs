//! The options that every command takes, and opening the wiki by them.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use wikicell_sandbox::{Compiler, Sandbox};
use wikicell_wiki::{
    Addresses, Admin, CLONES_FOLDER, Config, DATABASE_FILE, INDEX_FOLDER, Secrets, Wiki,
};

use crate::output::Output;

pub const DEFAULT_DATA: &str = "./wikicell-data";
/// The first argument of the child process that compiles a plugin.
pub const COMPILE: &str = "compile-component";
const COMPILED_FOLDER: &str = "compiled";

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Setup {
    /// The folder for the database and the search index
    #[arg(long, global = true, env = "WIKICELL_DATA", default_value = DEFAULT_DATA, value_name = "DIR")]
    pub data: PathBuf,
    /// Use PostgreSQL: postgres://USER:PASSWORD@HOST/DATABASE
    #[arg(
        long,
        global = true,
        env = "WIKICELL_DATABASE_URL",
        hide_env_values = true,
        value_name = "URL"
    )]
    pub database_url: Option<String>,
    /// The site to act on [default: the first]
    #[arg(long, global = true, value_name = "HOST")]
    pub site: Option<String>,
    /// Print results, and a server's log, as JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Setup {
    pub fn output(&self) -> Output {
        Output { json: self.json }
    }

    pub async fn open(&self, addresses: Addresses) -> Result<Wiki> {
        self.prepare_data_folder()?;
        let database_url = self.database_url().map(str::to_owned);
        let variables = std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        });
        let secrets = Secrets::new(variables, database_url.as_deref());
        Ok(Wiki::open(Config {
            data_folder: self.data.clone(),
            database_url,
            addresses,
            secrets,
            built_in: crate::built_in::plugins()?,
        })
        .await?)
    }

    /// For commands that would only mislead on the new wiki that a mistyped folder gets.
    pub fn require_wiki(&self) -> Result<()> {
        if self.database_url().is_none() && !self.data.join(DATABASE_FILE).exists() {
            bail!("the data folder {:?} holds no wiki; --data names another", self.data);
        }
        Ok(())
    }

    pub async fn operator(&self, wiki: &Wiki) -> Result<Admin> {
        Ok(wiki.operator(self.site.as_deref()).await?)
    }

    /// Only after [`Self::open`], which makes the folder for compiled code.
    pub fn sandbox(&self) -> Result<Sandbox> {
        let compiler = Compiler { program: std::env::current_exe()?, argument: COMPILE };
        Ok(Sandbox::new(self.data.join(COMPILED_FOLDER), compiler)?)
    }

    pub fn prepare_data_folder(&self) -> Result<()> {
        self.make_data_folder()
            .with_context(|| format!("cannot make the data folder {:?}", self.data))
    }

    /// A search index has one writer, so a data folder has one server.
    pub fn lock_data_folder(&self, advice: &str) -> Result<File> {
        let file = File::create(self.data.join("server.lock"))
            .with_context(|| format!("cannot write in {:?}", self.data))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("another server is using the data folder {:?}; {advice}", self.data)
            }
            locked => Ok(locked.map(|()| file)?),
        }
    }

    /// A folder that has other things in it is someone's own, so only our part of it is closed off.
    fn make_data_folder(&self) -> std::io::Result<()> {
        std::fs::create_dir_all(&self.data)?;
        if self.data.read_dir()?.next().is_none() {
            // A mounted volume may belong to someone else.
            let _ = make_private(&self.data, 0o700);
            std::fs::write(self.data.join(".gitignore"), "*\n")?;
        }
        for folder in [INDEX_FOLDER, COMPILED_FOLDER, CLONES_FOLDER]
            .map(|name| self.data.join(name))
            .iter()
            .filter(|folder| !folder.exists())
        {
            std::fs::create_dir_all(folder)?;
            make_private(folder, 0o700)?;
        }
        let database = self.data.join(DATABASE_FILE);
        if self.database_url().is_none() && File::create_new(&database).is_ok() {
            make_private(&database, 0o600)?;
        }
        Ok(())
    }

    pub fn database_url(&self) -> Option<&str> {
        self.database_url.as_deref().filter(|url| !url.is_empty())
    }
}

#[cfg(unix)]
fn make_private(path: &Path, mode: u32) -> std::io::Result<()> {
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(mode))
}

#[cfg(not(unix))]
fn make_private(_: &Path, _: u32) -> std::io::Result<()> {
    Ok(())
}
