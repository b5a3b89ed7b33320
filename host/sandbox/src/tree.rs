//! Folders that guests have made, which may be locked against their owner, or nested without end.

use std::io;
use std::path::Path;

use cap_std::ambient_authority;
use cap_std::fs::{Dir, Permissions, PermissionsExt};
use tenon_types::{Result, random};

const OWNERS: u32 = 0o700;
/// Each level holds descriptors and stack. What lies deeper is moved to the top, and deleted from there.
const DEEPEST: usize = 32;

/// With all that it holds, if it is there.
pub async fn delete_folder(folder: &Path) -> Result<()> {
    let folder = folder.to_owned();
    let delete = move || {
        let (parent, name) =
            folder.parent().zip(folder.file_name()).ok_or(io::ErrorKind::InvalidInput)?;
        let parent = Dir::open_ambient_dir(parent, ambient_authority());
        unless_gone(parent.and_then(|it| delete_within(&it, name.as_ref())))
    };
    crate::blocking("delete the files", delete).await
}

pub fn delete_within(parent: &Dir, path: &Path) -> io::Result<()> {
    let (top, mut moved) = (open_unlocked(parent, path, OWNERS)?, Vec::new());
    empty(&top, 0, &top, &mut moved)?;
    while let Some(name) = moved.pop() {
        empty(&top.open_dir(&name)?, 0, &top, &mut moved)?;
        top.remove_dir(name)?;
    }
    parent.remove_dir(path)
}

/// Gives a folder back to its owner if it lacks any of the permissions `needed`.
pub fn open_unlocked(parent: &Dir, path: &Path, needed: u32) -> io::Result<Dir> {
    let mode = parent.symlink_metadata(path)?.permissions().mode();
    if mode & needed != needed {
        parent.set_permissions(path, Permissions::from_mode(mode | OWNERS))?;
    }
    parent.open_dir(path)
}

fn empty(folder: &Dir, depth: usize, top: &Dir, moved: &mut Vec<String>) -> io::Result<()> {
    for entry in folder.entries()?.collect::<io::Result<Vec<_>>>()? {
        let name = entry.file_name();
        let delete = |moved: &mut Vec<String>| {
            if !folder.symlink_metadata(&name)?.is_dir() {
                return entry.remove_file();
            }
            let inner = open_unlocked(folder, name.as_ref(), OWNERS)?;
            if depth < DEEPEST {
                return empty(&inner, depth + 1, top, moved).and_then(|()| entry.remove_dir());
            }
            let unused = u128::from_le_bytes(random().map_err(io::Error::other)?).to_string();
            folder.rename(&name, top, &unused).map(|()| moved.push(unused))
        };
        unless_gone(delete(moved))?;
    }
    Ok(())
}

fn unless_gone(outcome: io::Result<()>) -> io::Result<()> {
    outcome
        .or_else(|cause| if cause.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(cause) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_folder_goes_however_deep_or_locked_and_what_it_links_to_stays() {
        let place = tempfile::tempdir().unwrap();
        let root = Dir::open_ambient_dir(place.path(), ambient_authority()).unwrap();
        root.create_dir_all("kept/inner").unwrap();
        root.create_dir("tree").unwrap();
        root.symlink("../kept", "tree/link").unwrap();
        let mut folder = root.open_dir("tree").unwrap();
        for _ in 0..5000 {
            folder.create_dir("a").unwrap();
            folder = folder.open_dir("a").unwrap();
        }
        root.set_permissions("tree/a", Permissions::from_mode(0)).unwrap();
        open_unlocked(&root, "tree/a".as_ref(), 0o500).unwrap();
        assert_eq!(root.metadata("tree/a").unwrap().permissions().mode() & 0o777, OWNERS);
        root.set_permissions("tree/a", Permissions::from_mode(0)).unwrap();

        delete_folder(&place.path().join("tree")).await.unwrap();
        assert!(!root.exists("tree") && root.exists("kept/inner"));
    }
}
