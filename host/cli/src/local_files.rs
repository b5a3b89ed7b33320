//! The files beneath a folder of this machine.

use std::path::{Path, PathBuf};

use tenon_types::{Error, Result};

use crate::input;

/// Each with its path from `folder`, in order. What is hidden, and links to folders, are passed over.
pub(crate) fn beneath(
    folder: &Path,
    most: usize,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<(PathBuf, String)>> {
    let (mut folders, mut files) = (vec![(folder.to_owned(), String::new())], Vec::new());
    while let Some((inner, prefix)) = folders.pop() {
        let unreadable = |cause| input::unreadable(&inner.to_string_lossy(), &cause);
        for entry in inner.read_dir().map_err(unreadable)? {
            let entry = entry.map_err(unreadable)?;
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            if name.starts_with('.') || name == "node_modules" {
                continue;
            }
            if entry.file_type().map_err(unreadable)?.is_dir() {
                folders.push((path, format!("{prefix}{name}/")));
            } else if path.is_file() && is_wanted(&name) {
                files.push((path, format!("{prefix}{name}")));
            }
            if files.len() > most {
                return Err(Error::invalid(format!(
                    "{} holds more than {most} files",
                    folder.display()
                )));
            }
        }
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
