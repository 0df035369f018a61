//! A folder on disk. Nothing that goes through it can leave it.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use cap_std::fs::{Dir, OpenOptions};
use wikicell_wiki::{MAX_ASSET_BYTES, MAX_PAGE_BYTES, path};

use crate::ignores;

pub(crate) struct Folder {
    pub root: Dir,
    pub path: PathBuf,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize()?;
        Ok(Self { root: Dir::open_ambient_dir(&path, cap_std::ambient_authority())?, path })
    }

    /// Refuses a file that is larger than a page or an asset may be.
    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let (limit, mut bytes) = (
            if path::page_stem(name).is_some() { MAX_PAGE_BYTES } else { MAX_ASSET_BYTES },
            Vec::new(),
        );
        self.root.open(name)?.take(limit as u64 + 1).read_to_end(&mut bytes)?;
        match bytes.len() > limit {
            true => {
                Err(io::Error::other(format!("it is larger than the limit of {} MB", limit >> 20)))
            }
            false => Ok(bytes),
        }
    }

    /// Whether the file is surely deleted, or is to be left out from now on.
    pub fn lacks(&self, name: &str) -> bool {
        match self.root.symlink_metadata(name) {
            Ok(metadata) => metadata.is_dir() || ignores::covers(self, name),
            Err(error) => {
                matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
            }
        }
    }

    /// Fails if something has that name.
    pub fn create(&self, name: &str, content: &[u8], modified: i64) -> io::Result<()> {
        self.root.create_dir_all(Path::new(name).parent().unwrap_or(Path::new("")))?;
        let mut file =
            self.root.open_with(name, OpenOptions::new().write(true).create_new(true))?.into_std();
        file.write_all(content).inspect_err(|_| _ = self.root.remove_file(name))?;
        file.set_modified(SystemTime::UNIX_EPOCH + Duration::from_millis(modified.max(0) as u64))
    }

    /// The file has either its old content or its new, whatever happens, and a link stays a link.
    pub fn replace(&self, name: &str, content: &[u8]) -> io::Result<()> {
        let real = self.root.canonicalize(name)?;
        let temporary = real.with_file_name(format!(".wikicell-{}", std::process::id()));
        let write = || {
            let mut file = self.root.create(&temporary)?;
            file.set_permissions(self.root.metadata(&real)?.permissions())?;
            file.write_all(content)?;
            file.sync_all()?;
            self.root.rename(&temporary, &self.root, &real)
        };
        write().inspect_err(|_| _ = self.root.remove_file(&temporary))
    }

    /// The folders that this leaves empty go too.
    pub fn remove(&self, name: &str) -> io::Result<()> {
        self.root.remove_file(name)?;
        let _ =
            Path::new(name).ancestors().skip(1).try_for_each(|folder| self.root.remove_dir(folder));
        Ok(())
    }
}
