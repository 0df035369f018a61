use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::setup::Setup;

#[derive(clap::Args)]
pub struct Backup {
    file: PathBuf,
    /// Replace FILE if it is an earlier backup, once the new backup is complete
    #[arg(long)]
    replace: bool,
}

#[derive(clap::Args)]
pub struct Restore {
    /// What `wikicell backup` wrote
    file: PathBuf,
}

impl Backup {
    pub async fn run(self, setup: &Setup) -> Result<()> {
        let Self { file, replace } = self;
        require_no_site(setup)?;
        if file.exists() {
            ensure!(file.is_file(), "{file:?} is not a file");
            ensure!(is_gzip(&file), "{file:?} exists and is no backup, so it is not replaced");
            ensure!(replace, "{file:?} exists; --replace writes over it");
        }
        let folder = file.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let write = async {
            // Only its owner can read a temporary file, and it keeps that mode under its real name.
            let mut partial =
                tempfile::Builder::new().prefix(".partial-backup-").tempfile_in(folder)?;
            let rows =
                wikicell_wiki::back_up(&setup.data, setup.database_url(), partial.as_file_mut())
                    .await?;
            partial.as_file().sync_all()?;
            let written =
                if replace { partial.persist(&file) } else { partial.persist_noclobber(&file) }?;
            #[cfg(unix)]
            File::open(folder)?.sync_all()?;
            anyhow::Ok((rows, written.metadata()?.len()))
        };
        let (rows, bytes) = write.await.with_context(|| format!("cannot back up to {file:?}"))?;
        setup.output().result(&json!({"rows": rows, "bytes": bytes}), || {
            vec![format!(
                "Wrote {rows} rows to {} ({}).",
                file.display(),
                indicatif::DecimalBytes(bytes)
            )]
        })
    }
}

impl Restore {
    pub async fn run(self, setup: &Setup) -> Result<()> {
        require_no_site(setup)?;
        let file =
            File::open(&self.file).with_context(|| format!("cannot read {:?}", self.file))?;
        setup.prepare_data_folder()?;
        let _lock = setup.lock_data_folder("stop it first")?;
        let restored = wikicell_wiki::restore(&setup.data, setup.database_url(), file).await;
        let rows = restored.context("nothing was restored")?;
        setup.output().result(&json!({ "rows": rows }), || {
            vec![format!("Restored {rows} rows. Any git sync is paused until `wikicell sync now`.")]
        })
    }
}

fn is_gzip(file: &Path) -> bool {
    let mut magic = [0; 2];
    File::open(file).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == [0x1f, 0x8b]
}

fn require_no_site(setup: &Setup) -> Result<()> {
    ensure!(setup.site.is_none(), "a backup holds every site, so leave out --site");
    Ok(())
}
