//! The one folder that a grant opens to a plugin.
//!
//! `std::fs` works there as it does anywhere. This module adds what a tool needs for paths that a
//! caller chose: one spelling for each, errors that explain themselves, and whole-or-nothing files.

mod draft;
mod error;
mod location;
mod new_folders;

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

pub use self::draft::Draft;
pub use self::error::{Explain, FileError};
pub use self::location::Location;
pub use self::new_folders::NewFolders;
use crate::invalid;

/// Where the host mounts the folder.
pub const ROOT: &str = "/workspace";

#[derive(Debug)]
pub struct Workspace {
    root: Location,
    alias: Option<String>,
}

impl Workspace {
    /// Fails when the plugin has no grant for files.
    pub fn open() -> Result<Self> {
        let workspace = Self::at(ROOT);
        ensure!(workspace.root.path().is_dir(), "access to files is not granted");
        Ok(workspace)
    }

    /// Lets any folder stand in, for tests that run outside a host.
    pub fn at(folder: impl Into<PathBuf>) -> Self {
        Self { root: Location::root(folder.into()), alias: None }
    }

    /// Also accepts paths that start with `alias`, such as the folder's path on the host's machine.
    #[must_use]
    pub fn also_known_as(self, alias: Option<String>) -> Self {
        Self { alias, ..self }
    }

    pub fn root(&self) -> &Location {
        &self.root
    }

    /// Resolves a path that is relative to the workspace or starts with `/workspace`.
    ///
    /// This is for clear errors. It is the host that confines a plugin, links included.
    pub fn resolve(&self, path: &str) -> Result<Location> {
        let outside = || {
            invalid!(
                "`{path}` is outside the workspace; give a path from its root, as in `a/b.txt`"
            )
        };
        ensure!(!path.contains('\0'), invalid!("a path cannot contain a NUL character"));
        let beneath = |root: &str| {
            let rest = path.strip_prefix(root.trim_end_matches('/'))?;
            (rest.is_empty() || rest.starts_with('/')).then_some(rest)
        };
        let relative = match self.alias.as_deref().and_then(beneath).or_else(|| beneath(ROOT)) {
            Some(rest) => rest,
            None if path.starts_with('/') => bail!(outside()),
            None => path,
        };
        relative.split('/').try_fold(self.root.clone(), |location, name| match name {
            "" | "." => Ok(location),
            ".." => location.parent().ok_or_else(outside),
            _ => Ok(location.child(name)),
        })
    }

    /// Like [`resolve`](Self::resolve), for a file to be written: the path must not be a folder's.
    pub fn resolve_file(&self, path: &str) -> Result<Location> {
        let location = self.resolve(path)?;
        if path.ends_with('/') || location.path().is_dir() {
            bail!(invalid!("`{location}` names a folder; add the name of a file"));
        }
        Ok(location)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::InvalidArguments;

    #[test]
    fn every_spelling_of_a_path_resolves_alike() {
        let workspace = Workspace::at("/project").also_known_as(Some("/srv/app/".into()));
        for path in ["a/b", "/srv/app/a/b", "./a//b/", "/workspace/a/b", "a/c/../b"] {
            let location = workspace.resolve(path).unwrap();
            assert_eq!((location.relative(), location.path()), ("a/b", "/project/a/b".as_ref()));
        }
        for path in ["", ".", "/workspace", "/workspace/", "a/.."] {
            assert!(workspace.resolve(path).unwrap().is_root(), "{path}");
        }
    }

    #[test]
    fn a_path_outside_is_the_callers_mistake() {
        for path in ["..", "a/../../b", "/", "/workspaces/a", "/workspace/../a", "a\0"] {
            let error = Workspace::at("/project").resolve(path).unwrap_err();
            assert!(error.is::<InvalidArguments>(), "{path}");
        }
    }
}
