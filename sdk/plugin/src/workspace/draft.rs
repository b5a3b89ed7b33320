use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufReader, Seek};
use std::path::PathBuf;

use anyhow::Result;

use super::{Explain, Location, NewFolders};

const CHUNK: usize = 256 * 1024;

/// A file that takes its name only once it is complete. Dropped before that, it leaves no trace.
#[derive(Debug)]
pub struct Draft {
    file: File,
    destination: Location,
    // Declared first, because it must go before the folders can.
    temporary: Temporary,
    folders: NewFolders,
}

impl Draft {
    /// Creates the missing parents of `destination`, and an empty file beside it.
    pub fn create(destination: &Location) -> Result<Self> {
        let random = RandomState::new().hash_one(destination.relative());
        let path = destination.path().with_file_name(format!(".tenon-{random:016x}.part"));
        let folders = NewFolders::above(destination)?;
        let file = File::create_new(&path).explain("write", destination)?;
        Ok(Self { file, destination: destination.clone(), temporary: Temporary(path), folders })
    }

    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    /// Takes the place of whatever has that name, in one step.
    pub fn commit(self) -> Result<()> {
        fs::rename(&self.temporary.0, &self.destination).explain("write", &self.destination)?;
        self.folders.keep();
        Ok(())
    }

    /// Like [`commit`](Self::commit), but an existing file keeps its mode, owner and links.
    ///
    /// WASI cannot set a mode, so the content is copied into that file. Should the copy fail
    /// half-way, the draft replaces it after all.
    pub fn commit_in_place(mut self) -> Result<()> {
        if !self.destination.exists() {
            return self.commit();
        }
        let existing = File::options().write(true).open(&self.destination);
        let mut existing = existing.explain("write", &self.destination)?;
        self.file.sync_data().explain("write", &self.destination)?;
        if self.copy_into(&mut existing).is_err() {
            fs::canonicalize(&self.destination)
                .and_then(|behind_links| fs::rename(&self.temporary.0, behind_links))
                .explain("write", &self.destination)?;
        }
        Ok(())
    }

    fn copy_into(&mut self, other: &mut File) -> io::Result<()> {
        self.file.rewind()?;
        let length = io::copy(&mut BufReader::with_capacity(CHUNK, &self.file), other)?;
        other.set_len(length)?;
        other.sync_data()
    }
}

#[derive(Debug)]
struct Temporary(PathBuf);

impl Drop for Temporary {
    fn drop(&mut self) {
        // Either it has been renamed, or the failure that led here is the one worth reporting.
        let _ = fs::remove_file(&self.0);
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests {
    use std::io::Write;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::path::Path;

    use super::*;
    use crate::workspace::Workspace;

    fn draft(folder: &Path, path: &str) -> Draft {
        let mut draft = Draft::create(&Workspace::at(folder).resolve(path).unwrap()).unwrap();
        draft.file().write_all(b"new").unwrap();
        draft
    }

    #[test]
    fn only_a_committed_draft_leaves_anything() {
        let folder = tempfile::tempdir().unwrap();
        drop(draft(folder.path(), "a/b/c.txt"));
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);

        draft(folder.path(), "a/b/c.txt").commit().unwrap();
        assert_eq!(fs::read(folder.path().join("a/b/c.txt")).unwrap(), b"new");
        assert_eq!(fs::read_dir(folder.path().join("a/b")).unwrap().count(), 1);
    }

    #[test]
    fn a_script_behind_a_link_stays_executable() {
        let folder = tempfile::tempdir().unwrap();
        let script = folder.path().join("script");
        fs::write(&script, "old and longer").unwrap();
        fs::set_permissions(&script, fs::Permissions::from_mode(0o750)).unwrap();
        symlink("script", folder.path().join("link")).unwrap();

        draft(folder.path(), "link").commit_in_place().unwrap();

        assert_eq!(fs::read(&script).unwrap(), b"new");
        assert_eq!(script.metadata().unwrap().permissions().mode() & 0o777, 0o750);
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }
}
