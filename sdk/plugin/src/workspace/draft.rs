use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};

use std::path::PathBuf;

use anyhow::Result;

use super::{Explain, Location, NewFolders};

/// A file that takes its name only once it is complete. Dropped before that, it leaves no trace.
///
/// The host knows a draft by its name. It deletes one whose call is stopped, and gives one that
/// replaces a file that file's mode.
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

    /// Like [`commit`](Self::commit), but as saving in an editor does: it writes through a link, and
    /// refuses a file that is read-only.
    pub fn save(self) -> Result<()> {
        if !self.destination.exists() {
            return self.commit();
        }
        let replace = || {
            File::options().write(true).open(&self.destination)?;
            self.file.sync_data()?;
            fs::rename(&self.temporary.0, fs::canonicalize(&self.destination)?)
        };
        replace().explain("write", &self.destination)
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
    use std::os::unix::fs::symlink;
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
    fn saving_writes_through_a_link() {
        let folder = tempfile::tempdir().unwrap();
        let script = folder.path().join("script");
        fs::write(&script, "old and longer").unwrap();

        symlink("script", folder.path().join("link")).unwrap();

        draft(folder.path(), "link").save().unwrap();

        assert_eq!(fs::read(&script).unwrap(), b"new");

        assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
    }
}
