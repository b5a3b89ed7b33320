//! Resolves a guest's path one name at a time, holding each folder open.
//!
//! Checking the text of a path would miss `config -> .env`, and resolving it first and opening it
//! afterwards would lose a race with another call's `rename`.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::Arc;

use rustix::fs::{AtFlags, CWD, FileType, Mode, OFlags, openat, readlinkat, statat};
use rustix::io::Errno;
use tenon_types::limits::{DEEPEST_PATH, LONGEST_PATH};
use tenon_types::{Folder, Grant};

const MOST_LINKS: usize = 40;
const FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);
/// Linux can pass through a folder that may be entered and not listed.
#[cfg(target_os = "linux")]
const PASSAGE: OFlags = FOLDER.union(OFlags::PATH);
#[cfg(not(target_os = "linux"))]
const PASSAGE: OFlags = FOLDER;

/// What a mounted folder keeps from its guests.
#[derive(Clone, Copy)]
pub(super) struct Rules {
    hides_dotenv: bool,
    protects_git: bool,
}

impl Rules {
    pub(super) fn of(grant: &Grant) -> Self {
        let is_mount = matches!(grant.folder, Some(Folder::Mount(_)));
        Self { hides_dotenv: is_mount && !grant.dotenv, protects_git: is_mount && !grant.git_write }
    }

    // Both ignore case, as the file system may.
    pub(super) fn hides(self, name: &str) -> bool {
        self.hides_dotenv && name.get(..4).is_some_and(|start| start.eq_ignore_ascii_case(".env"))
    }

    fn protects(self, name: &str) -> bool {
        self.protects_git && name.eq_ignore_ascii_case(".git")
    }
}

/// Where a path leads: one name, which is no link that should be followed, in an open folder.
pub(super) struct Place {
    pub(super) folder: Arc<File>,
    pub(super) name: String,
    /// Absent if nothing has that name yet.
    pub(super) kind: Option<FileType>,
    pub(super) is_protected: bool,
    /// The path ended in a slash, or the link at its end did.
    pub(super) must_be_folder: bool,
}

pub(super) enum Refusal {
    Hidden,
    Outside,
    Io(io::Error),
}

impl From<Errno> for Refusal {
    fn from(errno: Errno) -> Self {
        Self::Io(errno.into())
    }
}

/// Blocks on the file system.
pub(super) fn walk(
    start: Arc<File>,
    path: &str,
    follow_last: bool,
    rules: Rules,
) -> Result<Place, Refusal> {
    let mut names = names_of(path)?;
    let mut must_be_folder = path.ends_with('/');
    // The folder that the walk is in and whether it is protected, and those above it.
    let mut here = (start, false);
    let mut above = Vec::new();
    let mut links = 0;

    while let Some(name) = names.pop_front() {
        if name == "." {
            continue;
        }
        if name == ".." {
            here = above.pop().ok_or(Refusal::Outside)?;
            continue;
        }
        if rules.hides(&name) {
            return Err(Refusal::Hidden);
        }
        let (folder, is_protected) = (&here.0, here.1 || rules.protects(&name));
        let is_last = names.is_empty();
        let kind = match statat(folder, &name, AtFlags::SYMLINK_NOFOLLOW) {
            Ok(stat) => Some(FileType::from_raw_mode(stat.st_mode)),
            Err(Errno::NOENT) if is_last => None,
            Err(errno) => return Err(errno.into()),
        };

        if kind == Some(FileType::Symlink) && (!is_last || follow_last || must_be_folder) {
            links += 1;
            if links > MOST_LINKS {
                return Err(Errno::LOOP.into());
            }
            let target =
                readlinkat(folder, &name, Vec::new())?.into_string().map_err(|_| Errno::ILSEQ)?;
            must_be_folder |= is_last && target.ends_with('/');
            names = names_of(&target)?.into_iter().chain(names).collect();
            // Whatever a protected link leads to is protected too.
            here.1 = is_protected;
        } else if is_last {
            if must_be_folder && kind.is_some_and(|kind| kind != FileType::Directory) {
                return Err(Errno::NOTDIR.into());
            }
            return Ok(Place { folder: here.0, name, kind, is_protected, must_be_folder });
        } else if above.len() == DEEPEST_PATH {
            return Err(Errno::NAMETOOLONG.into());
        } else {
            let next = File::from(openat(folder, &name, PASSAGE, Mode::empty())?);
            above.push(std::mem::replace(&mut here, (Arc::new(next), is_protected)));
        }
    }
    let (folder, is_protected) = here;
    Ok(Place {
        folder,
        name: ".".into(),
        kind: Some(FileType::Directory),
        is_protected,
        must_be_folder,
    })
}

/// A mount's path held no link when it was granted. One that has appeared since is refused: the guest
/// of an enclosing mount could have moved it there.
pub(super) fn open_mount(path: &Path) -> io::Result<File> {
    let root = openat(CWD, "/", PASSAGE, Mode::empty())?;
    let folder =
        path.iter().try_fold(root, |parent, name| openat(parent, name, PASSAGE, Mode::empty()))?;
    Ok(openat(folder, ".", OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty())?.into())
}

fn names_of(path: &str) -> Result<VecDeque<String>, Refusal> {
    match path {
        "" => Err(Errno::NOENT.into()),
        _ if path.len() > LONGEST_PATH => Err(Errno::NAMETOOLONG.into()),
        _ if path.starts_with('/') => Err(Refusal::Outside),
        _ => Ok(path.split('/').filter(|name| !name.is_empty()).map(Into::into).collect()),
    }
}
