//! The entries of one folder.

use std::io;

use tenon_plugin::workspace::Location;

use super::Kind;

/// Each entry's name and kind, or `None` where the name is not UTF-8, which WASI cannot express.
pub(super) type Listing = Vec<Option<(String, Kind)>>;

/// Asks WASI itself: `std` gives up at the first such name, and makes a second call for each entry.
#[cfg(target_os = "wasi")]
pub(super) fn of(folder: &Location) -> io::Result<Listing> {
    use std::sync::LazyLock;

    use wasip2::filesystem::preopens;
    use wasip2::filesystem::types::{
        Descriptor, DescriptorFlags, DescriptorType, ErrorCode, OpenFlags, PathFlags,
    };

    static ROOT: LazyLock<Option<(Descriptor, String)>> =
        LazyLock::new(|| preopens::get_directories().pop());

    let failed = |code| match code {
        ErrorCode::Access | ErrorCode::NotPermitted => io::ErrorKind::PermissionDenied.into(),
        ErrorCode::NoEntry => io::ErrorKind::NotFound.into(),
        _ => io::Error::other(code.message()),
    };
    let (root, _) = ROOT.as_ref().ok_or(io::ErrorKind::NotFound)?;
    let (follow, path) = (PathFlags::SYMLINK_FOLLOW, folder.to_string());
    let opened = root.open_at(follow, &path, OpenFlags::DIRECTORY, DescriptorFlags::READ);
    let entries = opened.and_then(|folder| folder.read_directory()).map_err(failed)?;
    let kind = |kind| match kind {
        DescriptorType::RegularFile => Kind::File,
        DescriptorType::Directory => Kind::Folder,
        DescriptorType::SymbolicLink => Kind::Link,
        _ => Kind::Other,
    };
    std::iter::from_fn(|| entries.read_directory_entry().transpose())
        .map(|entry| match entry {
            Ok(entry) => Ok(Some((entry.name, kind(entry.type_)))),
            Err(ErrorCode::IllegalByteSequence) => Ok(None),
            Err(code) => Err(failed(code)),
        })
        .collect()
}

#[cfg(not(target_os = "wasi"))]
pub(super) fn of(folder: &Location) -> io::Result<Listing> {
    let described = |entry: std::fs::DirEntry| {
        Ok(entry.file_name().into_string().ok().zip(Some(entry.file_type()?.into())))
    };
    std::fs::read_dir(folder)?.map(|entry| described(entry?)).collect()
}
