//! The index's folder, with two differences from tantivy's own.
//!
//! Stored texts are read, and not mapped. They are half of the index, and a search needs a few
//! blocks of them, so mapped they would soon all count as the server's memory.
//!
//! Nothing waits for the disk, since searches wait for each commit. What a power cut tears fails
//! [`is_whole`], and is built again.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tantivy::Directory;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    AntiCallToken, DirectoryLock, FileHandle, FileSlice, Lock, MmapDirectory, TerminatingWrite,
    WatchCallback, WatchHandle, WritePtr,
};

/// Tantivy's own check skips the files that its list of them, which may be torn too, leaves out.
pub(crate) fn is_whole(index: &tantivy::Index) -> bool {
    use tantivy::index::SegmentComponent::*;
    let Ok(segments) = index.searchable_segment_metas() else { return false };
    segments.iter().all(|segment| {
        let mut parts = [Postings, Positions, FastFields, FieldNorms, Terms, Store]
            .into_iter()
            .chain(segment.has_deletes().then_some(Delete));
        parts.all(|part| {
            index.directory().validate_checksum(&segment.relative_path(part)).unwrap_or(false)
        })
    })
}

struct Unsynced(File);

impl Write for Unsynced {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl TerminatingWrite for Unsynced {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Folder(MmapDirectory, PathBuf);

impl Folder {
    pub fn open(path: &Path) -> tantivy::Result<Self> {
        Ok(Self(MmapDirectory::open(path)?, path.to_owned()))
    }
}

impl Directory for Folder {
    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        match path
            .extension()
            .filter(|extension| *extension == "store")
            .map(|_| FileSlice::open(&self.1.join(path)))
        {
            Some(Ok(file)) => Ok(Arc::new(file)),
            _ => self.0.get_file_handle(path),
        }
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        // Tantivy remembers every file that it has mapped, and only this call makes it forget.
        self.0.get_cache_info();
        self.0.delete(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.0.exists(path)
    }

    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        match File::create_new(self.1.join(path)) {
            Ok(file) => Ok(BufWriter::new(Box::new(Unsynced(file)))),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                Err(OpenWriteError::FileAlreadyExists(path.to_owned()))
            }
            Err(error) => Err(OpenWriteError::wrap_io_error(error, path.to_owned())),
        }
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.0.atomic_read(path)
    }

    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        let (path, next) = (self.1.join(path), self.1.join(path.with_extension("next")));
        fs::write(&next, data).and_then(|()| fs::rename(next, path))
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        self.0.acquire_lock(lock)
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.0.watch(callback)
    }
}
