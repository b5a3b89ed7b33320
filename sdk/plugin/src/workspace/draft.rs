use std::fs::{self, File};
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufReader, Seek};
use std::iter::successors;
use std::path::PathBuf;

use anyhow::Result;

use super::{Explain, Location};

const CHUNK: usize = 256 * 1024;

/// A file that takes its name only once it is complete. Dropped before that, it leaves no trace.
#[derive(Debug)]
pub struct Draft {
    file: File,
    destination: Location,
    scaffold: Scaffold,
}

impl Draft {
    /// Creates the missing parents of `destination`, and an empty file beside it.
    pub fn create(destination: &Location) -> Result<Self> {
        let random = RandomState::new().hash_one(destination.relative());
        let parents = successors(destination.parent(), Location::parent);
        let scaffold = Scaffold {
            temporary: destination.path().with_file_name(format!(".tenon-{random:016x}.part")),
            new_folders: parents.take_while(|folder| !folder.exists()).collect(),
            is_standing: true,
        };
        if !scaffold.new_folders.is_empty() {
            destination.create_parents()?;
        }
        let file = File::create_new(&scaffold.temporary).explain("write", destination)?;
        Ok(Self { file, destination: destination.clone(), scaffold })
    }

    pub fn file(&mut self) -> &mut File {
        &mut self.file
    }

    /// Takes the place of whatever has that name, in one step.
    pub fn commit(mut self) -> Result<()> {
        fs::rename(&self.scaffold.temporary, &self.destination)
            .explain("write", &self.destination)?;
        self.scaffold.is_standing = false;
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
                .and_then(|behind_links| fs::rename(&self.scaffold.temporary, behind_links))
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

/// What was made for a draft, and goes with it.
#[derive(Debug)]
struct Scaffold {
    temporary: PathBuf,
    /// Innermost first.
    new_folders: Vec<Location>,
    is_standing: bool,
}

impl Drop for Scaffold {
    fn drop(&mut self) {
        if self.is_standing {
            // The failure that led here is the one worth reporting.
            let _ = fs::remove_file(&self.temporary);
            let _ = self.new_folders.iter().try_for_each(fs::remove_dir);
        }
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
