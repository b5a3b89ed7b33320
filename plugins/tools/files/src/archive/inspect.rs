//! Checks all of an archive before any of it is written.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::iter::successors;

use tenon_plugin::workspace::{Explain, Location};
use tenon_plugin::{Context, Result, anyhow, ensure};
use zip::{CompressionMethod, ZipArchive};

use super::check_bounds;
use crate::MIB;
use crate::tree::{self, Kind};

/// Deflate reaches about 1,000 on zeros, and rarely 50 on real data.
const HIGHEST_RATIO: u64 = 200;
/// So little does no harm, however well it was compressed.
const HARMLESS: u64 = 32 * MIB as u64;

pub(super) type Archive = ZipArchive<BufReader<File>>;

/// An entry whose name is safe and whose data is sound.
pub(super) struct Member {
    pub(super) index: usize,
    pub(super) destination: Location,
    pub(super) kind: Kind,
}

pub(super) fn inspect(file: &Location, folder: &Location) -> Result<(Archive, Vec<Member>)> {
    let size = tree::size_of_file(file)?;
    let mut archive = ZipArchive::new(BufReader::new(File::open(file).explain("read", file)?))
        .map_err(|cause| anyhow!("`{file}` is not a ZIP archive, or is cut short ({cause})"))?;
    let members =
        members(&mut archive, size, folder).with_context(|| format!("`{file}` is refused"))?;
    Ok((archive, members))
}

fn members(archive: &mut Archive, size: u64, folder: &Location) -> Result<Vec<Member>> {
    let mut content = 0_u64;
    for index in 0..archive.len() {
        content = content.saturating_add(archive.by_index_data(index)?.size());
    }
    check_bounds(archive.len(), content)?;
    ensure!(
        content <= HARMLESS.max(size.saturating_mul(HIGHEST_RATIO)),
        "it expands more than {HIGHEST_RATIO} times, to {content} bytes, as a ZIP bomb does"
    );
    ensure!(!archive.has_overlapping_files()?, "its entries overlap, as those of a ZIP bomb do");
    ensure!(!archive.has_duplicate_names(), "it has two entries of one name");

    let members = (0..archive.len()).map(|index| member(archive, index, folder));
    let members = members.collect::<Result<Vec<Member>>>()?;
    check_for_clashes(&members)?;
    Ok(members)
}

fn member(archive: &mut Archive, index: usize, folder: &Location) -> Result<Member> {
    let entry = archive.by_index_data(index)?;
    let name = entry.name()?.into_owned();
    let kind = match (entry.is_dir(), entry.is_symlink()) {
        (true, _) => Kind::Folder,
        (_, true) => Kind::Link,
        _ => Kind::File,
    };
    let destination = destination(&name, folder)
        .filter(|destination| kind == Kind::Folder || destination != folder)
        .with_context(|| format!("its entry `{name}` leads out of the folder"))?;
    ensure!(!entry.encrypted(), "`{name}` is encrypted");
    ensure!(
        matches!(entry.compression(), CompressionMethod::Stored | CompressionMethod::Deflated),
        "`{name}` is compressed with another method than deflate"
    );
    verify(archive, index).with_context(|| format!("`{name}` is damaged"))?;
    Ok(Member { index, destination, kind })
}

/// Some Windows programs write backslashes, so both separate names.
fn destination(name: &str, folder: &Location) -> Option<Location> {
    let has_drive = matches!(name.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..]);
    if has_drive || name.starts_with(['/', '\\']) || name.contains('\0') {
        return None;
    }
    name.split(['/', '\\']).try_fold(folder.clone(), |location, part| match part {
        ".." => None,
        "" | "." => Some(location),
        _ => Some(location.child(part)),
    })
}

/// The bounds were checked against the sizes that the archive states, so those must be true.
fn verify(archive: &mut Archive, index: usize) -> Result<()> {
    let entry = archive.by_index(index)?;
    let stated = entry.size();
    let actual = io::copy(&mut entry.take(stated + 1), &mut io::sink())?;
    ensure!(actual == stated, "it does not have the {stated} bytes that the archive states");
    Ok(())
}

fn check_for_clashes(members: &[Member]) -> Result<()> {
    let mut files = BTreeSet::new();
    for Member { destination, .. } in members.iter().filter(|member| member.kind == Kind::File) {
        ensure!(files.insert(destination), "two of its entries lead to `{destination}`");
    }
    for folder in members.iter().flat_map(Member::folders) {
        ensure!(!files.contains(&folder), "it has `{folder}` both as a file and as a folder");
    }
    Ok(())
}

impl Member {
    /// Those that must exist for it, innermost first.
    pub(super) fn folders(&self) -> impl Iterator<Item = Location> + use<> {
        let is_file = self.kind != Kind::Folder;
        successors(Some(self.destination.clone()), Location::parent).skip(is_file.into())
    }
}
