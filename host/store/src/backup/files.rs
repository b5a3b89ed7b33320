//! Workspaces' and projects' files. Guests write there meanwhile, so no link is ever followed.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};
use std::{fs, io::BufWriter};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, DirBuilder, DirBuilderExt};
use rustix::fs::{Mode, OFlags, openat};
use tenon_types::{Error, Result};

use super::archive::{Entry, Kind, Packer};
use crate::blobs::unless_gone;

/// A longer one could not be restored.
const LONGEST_PATH: usize = 4000;
/// Each level holds descriptors.
const DEEPEST: usize = 512;

enum Found {
    File(fs::File, fs::Metadata),
    Folder(Dir, fs::Metadata),
    Link(std::path::PathBuf),
}

/// Gives zeros once `R` has ended or failed, since the entry's size has been written.
struct Padded<R>(Option<R>);

pub(super) fn pack_tree(packer: &mut Packer<impl Write>, parent: &Path, name: &str) -> Result<()> {
    let root = unless_gone(Dir::open_ambient_dir(parent.join(name), ambient_authority()));
    let root = root.map_err(|cause| Error::internal(format_args!("read the {name}"), cause))?;
    root.map_or(Ok(()), |root| pack_folder(packer, &root, name.as_ref()))
}

fn pack_folder(packer: &mut Packer<impl Write>, folder: &Dir, path: &Path) -> Result<()> {
    let names = folder.entries().and_then(|all| all.map(|it| Ok(it?.file_name())).collect());
    let names: Vec<_> =
        names.inspect_err(|cause| packer.note_flaw(path, cause)).unwrap_or_default();
    for name in names {
        let path = path.join(&name);
        if path.as_os_str().len() > LONGEST_PATH || path.iter().count() > DEEPEST {
            packer.note_flaw(&path, "its path is too long");
            continue;
        }
        match unless_gone(open(folder, &name)) {
            Ok(None) => {}
            Ok(Some(Found::Link(target))) => {
                packer.add(&path, Kind::Link(target), 0, io::empty())?
            }
            Ok(Some(Found::Folder(inner, facts))) => {
                packer.add(&path, Kind::Folder { mode: facts.mode() & 0o777 }, 0, io::empty())?;
                pack_folder(packer, &inner, &path)?;
            }
            Ok(Some(Found::File(file, before))) => pack_file(packer, &path, &file, &before)?,
            Err(cause) => packer.note_flaw(&path, cause),
        }
    }
    Ok(())
}

fn pack_file(
    packer: &mut Packer<impl Write>,
    path: &Path,
    file: &fs::File,
    before: &fs::Metadata,
) -> Result<()> {
    let kind = Kind::File { mode: before.mode() & 0o777, modified: before.mtime().max(0) as u64 };
    let mut content = Padded(Some(file));
    packer.add(path, kind, before.len(), (&mut content).take(before.len()))?;
    packer.summary.files += 1;
    let is_same = file.metadata().is_ok_and(|now| now.modified().ok() == before.modified().ok());
    if content.0.is_none() || !is_same {
        packer.note_flaw(path, "it changed, or failed, while it was copied");
    }
    Ok(())
}

fn open(folder: &Dir, name: &OsStr) -> io::Result<Found> {
    let kind = folder.symlink_metadata(name)?.file_type();
    let special = || io::Error::other("it is no file, folder or link");
    if kind.is_symlink() {
        return folder.read_link_contents(name).map(Found::Link);
    } else if !kind.is_file() && !kind.is_dir() {
        return Err(special());
    }
    // It may have become a link or a pipe since.
    let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let file = fs::File::from(openat(folder, name, flags, Mode::empty())?);
    match file.metadata()? {
        facts if facts.is_dir() => Ok(Found::Folder(Dir::from_std_file(file), facts)),
        facts if facts.is_file() => Ok(Found::File(file, facts)),
        _ => Err(special()),
    }
}

/// `path` is within `tree`, and no link leads out of that.
pub(super) fn unpack_into(tree: &Path, path: &Path, entry: &mut Entry) -> io::Result<()> {
    fs::create_dir_all(tree)?;
    let tree = Dir::open_ambient_dir(tree, ambient_authority())?;
    // A restore that was cut off may have made it.
    let unless_made =
        |it: io::Error| (it.kind() == ErrorKind::AlreadyExists).then_some(()).ok_or(it);
    let (mode, modified) = match &entry.kind {
        Kind::File { mode, modified } => (*mode, *modified),
        Kind::Link(target) => return tree.symlink_contents(target, path).or_else(unless_made),
        Kind::Folder { mode } => {
            // Its content is still to come.
            let made = tree.create_dir_with(path, DirBuilder::new().mode(mode | 0o700));
            return made.or_else(unless_made);
        }
    };
    unless_gone(tree.remove_file(path))?;
    let mut file = BufWriter::with_capacity(128 * 1024, tree.create(path)?.into_std());
    io::copy(entry.content, &mut file)?;
    let file = file.into_inner()?;
    file.set_modified(UNIX_EPOCH + Duration::from_secs(modified.min(u32::MAX.into())))?;
    file.set_permissions(fs::Permissions::from_mode(mode))
}

impl<R: Read> Read for Padded<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.0.as_mut().map(|content| content.read(buffer)) {
            Some(Ok(length @ 1..)) => Ok(length),
            _ => {
                self.0 = None;
                io::repeat(0).read(buffer)
            }
        }
    }
}
