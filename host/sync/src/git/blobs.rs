use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Stdio};

use parking_lot::Mutex;

use super::clone::{Clone, cannot_run};
use crate::Result;

/// Reads files from the clone, through one process.
pub(super) struct Blobs(Mutex<(Child, BufReader<ChildStdout>)>);

impl Blobs {
    pub fn open(clone: &Clone) -> Result<Self> {
        let mut child = clone
            .command()
            .args(["cat-file", "--batch"])
            .stderr(Stdio::null())
            .spawn()
            .map_err(cannot_run)?;
        let output = BufReader::new(child.stdout.take().expect("piped"));
        Ok(Self(Mutex::new((child, output))))
    }

    /// The caller has checked its size.
    pub fn read(&self, id: &str) -> io::Result<Vec<u8>> {
        let ((child, output), mut header) = (&mut *self.0.lock(), String::new());
        child.stdin.as_mut().expect("piped").write_all(format!("{id}\n").as_bytes())?;
        output.read_line(&mut header)?;
        let mut content = vec![0; size_in(&header)? + 1];
        output.read_exact(&mut content)?;
        content.pop();
        Ok(content)
    }
}

/// From `ID blob SIZE`, after which come the content and a line break.
pub(super) fn size_in(header: &str) -> io::Result<usize> {
    let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
    size.ok_or_else(|| io::Error::other(format!("git answered {header:?}")))
}

impl Drop for Blobs {
    fn drop(&mut self) {
        let child = &mut self.0.get_mut().0;
        let _ = (child.kill(), child.wait());
    }
}
