//! A folder on disk. Nothing that goes through it can leave it.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use cap_std::fs::{Dir, OpenOptions};

use crate::files::{Files, check_size, limit_of};
use crate::history::History;
use crate::ignores;

pub(crate) struct Folder {
    pub root: Dir,
    pub path: PathBuf,
    /// Read when a new page first needs it.
    history: OnceLock<History>,
}

impl Folder {
    pub fn open(path: &Path) -> io::Result<Self> {
        let path = path.canonicalize()?;
        Ok(Self {
            root: Dir::open_ambient_dir(&path, cap_std::ambient_authority())?,
            path,
            history: OnceLock::new(),
        })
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

impl Files for Folder {
    fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        let (file, limit) = (self.root.open(name)?, limit_of(name) + 1);
        let mut bytes = Vec::with_capacity(file.metadata()?.len().min(limit) as usize + 1);
        file.take(limit).read_to_end(&mut bytes)?;
        check_size(name, bytes.len() as u64).map(|()| bytes)
    }

    fn lacks(&self, name: &str) -> bool {
        match self.root.symlink_metadata(name) {
            Ok(metadata) => metadata.is_dir() || ignores::covers(self, name),
            Err(error) => {
                matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
            }
        }
    }

    fn dates(&self, name: &str) -> Option<(i64, i64)> {
        self.history.get_or_init(|| History::of_folder(&self.path)).dates(name)
    }
}
