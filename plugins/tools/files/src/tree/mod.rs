//! Finds files: walks folders as git would, and matches paths against patterns.

mod gaps;
mod ignores;
mod listing;
mod pattern;
mod walk;

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind};

use tenon_plugin::workspace::{Explain, Location};
use tenon_plugin::{Result, bail, ensure, invalid};

pub(crate) use self::gaps::Gaps;
pub(crate) use self::pattern::Pattern;
pub(crate) use self::walk::{Entry, Kind, Walk};

/// A link counts as itself here, not as what it leads to.
pub(crate) fn kind_of(location: &Location) -> Result<Kind> {
    Ok(existing(location, fs::symlink_metadata(location))?.file_type().into())
}

pub(crate) fn size_of_file(file: &Location) -> Result<u64> {
    let metadata = existing(file, fs::metadata(file))?;
    ensure!(!metadata.is_dir(), invalid!("`{file}` is a folder; list it to see its files"));
    Ok(metadata.len())
}

/// For a path that does not exist, the error offers one that does.
fn existing(location: &Location, metadata: io::Result<Metadata>) -> Result<Metadata> {
    match metadata {
        Err(error) if error.kind() == ErrorKind::NotFound => match look_alike(location) {
            Some(other) => bail!("`{location}` does not exist; did you mean `{other}`?"),
            None => bail!("`{location}` does not exist"),
        },
        found => found.explain("read", location),
    }
}

/// A neighbour whose name differs only in case or extension.
fn look_alike(missing: &Location) -> Option<Location> {
    let stem = |location: &Location| Some(location.path().file_stem()?.to_ascii_lowercase());
    let folder = missing.parent()?;
    let entries = listing::of(&folder).ok()?.into_iter().flatten();
    let neighbours = entries.map(|(name, _)| folder.child(&name));
    neighbours.filter(|other| other != missing && stem(other) == stem(missing)).min()
}
