//! The files beneath a folder of this machine.

use std::path::{Path, PathBuf};

use tenon_types::{Error, Result};

use crate::{input, terminal};

const MOST_NAMED: usize = 5;

/// Each with its path from `folder`, in order. What is hidden is passed over in silence. It warns of the
/// rest that it leaves: files that are not wanted, and links that lead to a folder or out of this one.
pub(crate) fn beneath(
    folder: &Path,
    most: usize,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<(PathBuf, String)>> {
    let (mut folders, mut files) = (vec![(folder.to_owned(), String::new())], Vec::new());
    let (root, mut left) = (folder.canonicalize().unwrap_or_default(), Vec::new());
    let is_within = |path: &Path| path.canonicalize().is_ok_and(|real| real.starts_with(&root));
    while let Some((inner, prefix)) = folders.pop() {
        let unreadable = |cause| input::unreadable(&inner.to_string_lossy(), &cause);
        for entry in inner.read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            // Word keeps a lock as `~$NAME`.
            if name.starts_with('.') || name.starts_with("~$") || name == "node_modules" {
                continue;
            }
            if entry.file_type().map_err(unreadable)?.is_dir() {
                folders.push((path, format!("{prefix}{name}/")));
            } else if path.is_file() && is_wanted(&name) && is_within(&path) {
                files.push((path, format!("{prefix}{name}")));
            } else {
                left.push(format!("{prefix}{name}"));
            }
            if files.len() > most {
                return Err(Error::invalid(format!(
                    "{} holds more than {most} files",
                    folder.display()
                )));
            }
        }
    }
    if !left.is_empty() {
        left.sort();
        let (count, more) =
            (terminal::count(left.len(), "file"), if left.len() > MOST_NAMED { ", …" } else { "" });
        let names = terminal::list(left.iter().take(MOST_NAMED));
        terminal::warning(&format!(
            "passed over {count} of another kind, or linked from outside: {names}{more}"
        ));
    }
    files.sort();
    Ok(files)
}

/// Its last part, also where it is given as `.`.
pub(crate) fn name_of(path: &Path) -> Result<String> {
    let whole =
        path.canonicalize().map_err(|cause| input::unreadable(&path.to_string_lossy(), &cause))?;
    Ok(path.file_name().or(whole.file_name()).unwrap_or_default().to_string_lossy().into())
}
