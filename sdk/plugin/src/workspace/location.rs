use std::fmt;
use std::path::{Path, PathBuf};

/// A path inside the workspace. It displays as the caller should spell it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Location {
    absolute: PathBuf,
    relative: String,
}

impl Location {
    pub(super) fn root(absolute: PathBuf) -> Self {
        Self { absolute, relative: String::new() }
    }

    pub fn path(&self) -> &Path {
        &self.absolute
    }

    /// The path from the workspace's root, which is empty for the root itself.
    pub fn relative(&self) -> &str {
        &self.relative
    }

    pub fn name(&self) -> &str {
        self.relative.rsplit_once('/').map_or(&self.relative, |(_, name)| name)
    }

    pub fn is_root(&self) -> bool {
        self.relative.is_empty()
    }

    /// `name` is the name of one entry, as listing this folder gives it.
    pub fn child(&self, name: &str) -> Self {
        let relative =
            if self.is_root() { name.into() } else { format!("{}/{name}", self.relative) };
        Self { absolute: self.absolute.join(name), relative }
    }

    pub fn parent(&self) -> Option<Self> {
        let absolute = self.absolute.parent().filter(|_| !self.is_root())?.into();
        let relative = self.relative.rsplit_once('/').map_or("", |(parent, _)| parent).into();
        Some(Self { absolute, relative })
    }

    /// The path from `folder`, if this is that folder or lies in it.
    pub fn within(&self, folder: &Self) -> Option<&str> {
        let rest = self.relative.strip_prefix(&folder.relative)?;
        if folder.is_root() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
    }

    /// Whether anything has this path, be it a broken link.
    pub fn exists(&self) -> bool {
        self.absolute.symlink_metadata().is_ok()
    }
}

impl AsRef<Path> for Location {
    fn as_ref(&self) -> &Path {
        &self.absolute
    }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.is_root() { "." } else { &self.relative })
    }
}
