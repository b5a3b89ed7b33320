//! Makes calls that change one file take turns. Models send several edits at once, and without
//! this each would start from the same text, and only the last would stay.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::ErrorKind;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::Duration;

use tenon_plugin::Result;
use tenon_plugin::workspace::{Explain, Location};

const RETRY: Duration = Duration::from_millis(5);
/// The host deletes the lock of a call that it stops, so one this old was left by a crash of the host.
const ABANDONED: Duration = Duration::from_secs(10);

/// An empty file beside the locked one. WASI has no file locks, and calls share no memory.
pub(crate) struct Lock(PathBuf);

impl Lock {
    pub(crate) fn acquire(file: &Location) -> Result<Self> {
        let path = path_of_lock(file);
        loop {
            match File::create_new(&path) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
                created => return created.map(|_| Self(path)).explain("write", file),
            }
            let taken = path.symlink_metadata().and_then(|lock| lock.modified());
            let age = taken.map(|time| time.elapsed().unwrap_or_else(|ahead| ahead.duration()));
            if age.is_ok_and(|age| age > ABANDONED) {
                drop(Self(path.clone()));
            }
            sleep(RETRY);
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // If it stays, it is soon taken for abandoned.
        let _ = fs::remove_file(&self.0);
    }
}

fn path_of_lock(file: &Location) -> PathBuf {
    let mut hasher = DefaultHasher::new();
    file.name().hash(&mut hasher);
    file.path().with_file_name(format!(".tenon-{:016x}.lock", hasher.finish()))
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;
    use crate::project::Project;

    #[test]
    fn an_abandoned_lock_is_taken_over_and_cleared_away() {
        let project = Project::with(&[("a.txt", "")]);
        let file = project.resolve("a.txt").unwrap();
        let left_behind = File::create(path_of_lock(&file)).unwrap();
        left_behind.set_modified(SystemTime::now() - 2 * ABANDONED).unwrap();

        drop(Lock::acquire(&file).unwrap());

        assert!(!path_of_lock(&file).exists());
    }
}
