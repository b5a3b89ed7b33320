//! Files that a guest creates under a name beginning with `.tenon-`: its drafts and locks.
//!
//! A guest can be stopped at any instruction, and WASI cannot set a mode. So the host deletes those
//! that a call leaves, and one that is renamed over another file takes that file's mode and owner.

use std::fs::File;
use std::io;
use std::sync::Arc;

use rustix::fs::{
    AtFlags, FileType, Gid, Mode, OFlags, Uid, fchmod, fchown, fstat, openat, statat, unlinkat,
};

const PREFIX: &str = ".tenon-";
/// Each holds its folder open.
const MOST: usize = 256;

#[derive(Default)]
pub(crate) struct Temporaries(Vec<(Arc<File>, String)>);

pub(super) fn is_temporary(name: &str) -> bool {
    name.starts_with(PREFIX)
}

impl Temporaries {
    pub(super) fn is_full(&self) -> bool {
        self.0.len() >= MOST
    }

    /// This and the next block, so that no call is stopped between the change and the note of it. On
    /// another thread the change could also come after the call's end, and leave a lock behind.
    pub(super) fn create(&mut self, folder: &Arc<File>, name: &str) -> io::Result<()> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        openat(folder, name, flags, Mode::from_raw_mode(0o666))?;
        self.0.push((folder.clone(), name.into()));
        Ok(())
    }

    pub(super) fn delete(&mut self, folder: &File, name: &str) -> io::Result<()> {
        self.forget(folder, name);
        Ok(unlinkat(folder, name, AtFlags::empty())?)
    }

    /// Once it has been deleted or renamed, the name may be another call's.
    pub(super) fn forget(&mut self, folder: &File, name: &str) {
        let identity = |folder: &File| fstat(folder).ok().map(|stat| (stat.st_dev, stat.st_ino));
        self.0.retain(|(own_folder, own_name)| {
            own_name != name || identity(own_folder) != identity(folder)
        });
    }
}

impl Drop for Temporaries {
    fn drop(&mut self) {
        for (folder, name) in &self.0 {
            let _ = unlinkat(folder, name, AtFlags::empty());
        }
    }
}

/// Makes `draft` as private, and as executable, as the file that it is about to replace.
pub(super) fn inherit_permissions(
    draft: (&File, &str),
    replaced: (&File, &str),
) -> rustix::io::Result<()> {
    let old = statat(replaced.0, replaced.1, AtFlags::SYMLINK_NOFOLLOW)?;
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let new = openat(draft.0, draft.1, flags, Mode::empty())?;
    if FileType::from_raw_mode(old.st_mode) == FileType::RegularFile {
        // Only root may give a file away.
        let _ = fchown(&new, Some(Uid::from_raw(old.st_uid)), Some(Gid::from_raw(old.st_gid)));
        // Never set-user-id, which a write would have cleared.
        fchmod(&new, Mode::from_raw_mode(old.st_mode & 0o777))?;
    }
    Ok(())
}
