use std::fmt;
use std::io::{self, ErrorKind};

use anyhow::Result;

use super::Location;

/// A file error in words: "cannot read `a.txt`: it does not exist".
#[derive(Debug)]
pub struct FileError {
    pub action: &'static str,
    pub location: Location,
    pub cause: io::Error,
}

/// Turns an I/O error into a [`FileError`].
pub trait Explain<T> {
    /// `action` completes "cannot …".
    fn explain(self, action: &'static str, location: &Location) -> Result<T>;
}

impl<T> Explain<T> for io::Result<T> {
    fn explain(self, action: &'static str, location: &Location) -> Result<T> {
        self.map_err(|cause| FileError { action, location: location.clone(), cause }.into())
    }
}

impl fmt::Display for FileError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot {} `{}`: ", self.action, self.location)?;
        f.write_str(match kind(&self.cause) {
            ErrorKind::NotFound => "it does not exist",
            ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
                "it is read-only or protected, or behind a link that leads out of the workspace"
            }
            ErrorKind::IsADirectory => "it is a folder",
            ErrorKind::NotADirectory => "a part of the path is a file, not a folder",
            ErrorKind::AlreadyExists => "a file of that name exists",
            ErrorKind::DirectoryNotEmpty => "it is not empty, and may hold files that are hidden",
            ErrorKind::InvalidFilename => "the name is too long",
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                "the disk is full or failing, or the call has written as much as it may"
            }
            _ => return self.cause.fmt(f),
        })
    }
}

impl std::error::Error for FileError {}

/// `std` has no kind for two of WASI's numbers. The first is what any failed write comes to.
fn kind(error: &io::Error) -> ErrorKind {
    const EIO: i32 = 29;
    const ENOTEMPTY: i32 = 55;
    match error.raw_os_error().filter(|_| cfg!(target_os = "wasi")) {
        Some(EIO) => ErrorKind::StorageFull,
        Some(ENOTEMPTY) => ErrorKind::DirectoryNotEmpty,
        _ => error.kind(),
    }
}
