//! Entries into a `.tar.gz` and out of one, under a hash of them all.

use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::bufread::MultiGzDecoder;
use flate2::write::GzEncoder;
use serde::Serialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};
use tar::{EntryType, Header};
use tenon_types::limits::{MIB, SizeLimit};
use tenon_types::{Error, Result};

use super::{Contents, Manifest, Summary};
use crate::migrations::FORMAT;

const MANIFEST: &str = "manifest.json";
const SUMMARY: &str = "summary.json";
const JSON: SizeLimit = SizeLimit { what: "a backup's list of rows", bytes: 256 * MIB, flag: None };
/// A list of rows is restored in one transaction.
const USUAL_LIST: usize = 4 * MIB as usize;
const MOST_FLAWS: usize = 100;

pub(super) struct Packer<W: Write> {
    pub(super) summary: Summary,
    tar: tar::Builder<GzEncoder<W>>,
    hash: Sha256,
    /// Keeps the names of lists apart.
    lists: u64,
    /// In seconds.
    taken_at: u64,
}

pub(super) enum Kind {
    File { mode: u32, modified: u64 },
    Folder { mode: u32 },
    Link(PathBuf),
}

pub(super) struct Entry<'a> {
    pub(super) path: &'a Path,
    pub(super) kind: Kind,
    pub(super) content: &'a mut dyn Read,
}

struct Hashed<'a, R>(R, &'a mut Sha256);

impl<W: Write> Packer<W> {
    pub(super) fn new(out: W, manifest: &Manifest) -> Result<Self> {
        let tar = tar::Builder::new(GzEncoder::new(out, Compression::fast()));
        let (summary, hash, taken_at) =
            (Summary::default(), Sha256::new(), manifest.taken_at.millis() / 1000);
        let mut packer = Self { summary, tar, hash, lists: 0, taken_at };
        packer.add_json(MANIFEST, manifest).map(|()| packer)
    }

    /// `content` has to have exactly `size` bytes.
    pub(super) fn add(
        &mut self,
        path: &Path,
        kind: Kind,
        size: u64,
        content: impl Read,
    ) -> Result<()> {
        let mut header = Header::new_gnu();
        let (entry_type, mode, modified) = match kind {
            Kind::File { mode, modified } => (EntryType::Regular, mode, modified),
            Kind::Folder { mode } => (EntryType::Directory, mode, self.taken_at),
            Kind::Link(_) => (EntryType::Symlink, 0o777, self.taken_at),
        };
        header.set_entry_type(entry_type);
        header.set_mode(mode);
        header.set_mtime(modified);
        header.set_size(size);
        begin_entry(&mut self.hash, path, size);
        match kind {
            Kind::Link(target) => self.append_link(&mut header, path, &target),
            _ => self.tar.append_data(&mut header, path, Hashed(content, &mut self.hash)),
        }
        .map_err(unwritten)
    }

    pub(super) fn add_own(&mut self, path: &str, size: u64, content: impl Read) -> Result<()> {
        self.add(path.as_ref(), Kind::File { mode: 0o600, modified: self.taken_at }, size, content)
    }

    pub(super) fn add_json(&mut self, path: &str, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_vec(value).map_err(unwritten)?;
        self.add_own(path, json.len() as u64, &json[..])
    }

    /// As one or more files of JSON lines in `folder`.
    pub(super) fn add_rows(&mut self, folder: &str, rows: &[impl Serialize]) -> Result<()> {
        let mut list = Vec::new();
        for row in rows {
            let line = serde_json::to_vec(row).map_err(unwritten)?;
            if list.len() + line.len() > USUAL_LIST {
                self.add_list(folder, &std::mem::take(&mut list))?;
            }
            list.extend(line);
            list.push(b'\n');
        }
        self.add_list(folder, &list)
    }

    pub(super) fn note_flaw(&mut self, path: &Path, reason: impl std::fmt::Display) {
        self.summary.flawed += 1;
        if self.summary.flaws.len() < MOST_FLAWS {
            self.summary.flaws.push(format!("{:.200}: {reason}", path.display().to_string()));
        }
    }

    pub(super) fn finish(mut self) -> Result<()> {
        let sha256 = hex::encode(self.hash.clone().finalize());
        self.add_json(SUMMARY, &Summary { sha256, ..self.summary.clone() })?;
        self.tar.into_inner().and_then(|zipped| zipped.finish()?.flush()).map_err(unwritten)
    }

    /// tar's own would tidy the target, and `a/.` does not always lead where `a` does.
    fn append_link(&mut self, header: &mut Header, path: &Path, target: &Path) -> io::Result<()> {
        let target = target.as_os_str().as_encoded_bytes();
        if header.set_link_name_literal(target).is_err() {
            let mut long = Header::new_gnu();
            long.set_entry_type(EntryType::GNULongLink);
            long.set_mode(0o644);
            long.set_size(target.len() as u64 + 1);
            self.tar.append_data(&mut long, "@LongLink", target.chain(&b"\0"[..]))?;
        }
        self.tar.append_data(header, path, io::empty())
    }

    fn add_list(&mut self, folder: &str, list: &[u8]) -> Result<()> {
        if list.is_empty() {
            return Ok(());
        }
        self.lists += 1;
        self.add_own(&format!("{folder}/{}.jsonl", self.lists), list.len() as u64, list)
    }
}

impl Entry<'_> {
    pub(super) fn rows<T: DeserializeOwned>(&mut self) -> Result<Vec<T>> {
        let mut json = Vec::new();
        self.content.take(JSON.bytes + 1).read_to_end(&mut json).map_err(damaged)?;
        JSON.check(json.len() as u64)?;
        let rows =
            serde_json::Deserializer::from_slice(&json).into_iter().collect::<Result<_, _>>();
        rows.map_err(|cause| damaged(format_args!("{}: {cause}", self.path.display())))
    }

    pub(super) fn json<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.rows()?.pop().ok_or_else(|| damaged(format_args!("{} is empty", self.path.display())))
    }
}

/// Gives `visit` each entry between the manifest and the summary. Only its end tells that they were sound.
pub(super) fn unpack(
    file: &Path,
    mut visit: impl FnMut(&mut Entry) -> Result<()>,
) -> Result<Contents> {
    let unreadable = |cause| Error::invalid(format!("cannot read {}: {cause}", file.display()));
    let zipped = BufReader::new(File::open(file).map_err(unreadable)?);
    let mut tar = tar::Archive::new(MultiGzDecoder::new(zipped));
    let (mut hash, mut manifest, mut summary) = (Sha256::new(), None, None);
    let foreign = || {
        Error::invalid(format!("{} is not a backup of Tenon", file.display()))
            .hint("`tenon backup FILE` makes one")
    };
    for packed in tar.entries().map_err(damaged)? {
        let packed =
            packed.map_err(|it| if manifest.is_none() { foreign() } else { damaged(it) })?;
        let (path, kind) = describe(&packed).map_err(damaged)?;
        let before = hex::encode(hash.clone().finalize());
        begin_entry(&mut hash, &path, packed.size());
        let mut entry = Entry { path: &path, kind, content: &mut Hashed(packed, &mut hash) };
        match &manifest {
            None if path == Path::new(MANIFEST) => {
                manifest = Some(readable(entry.json().map_err(|_| foreign())?)?)
            }
            None => return Err(foreign()),
            Some(_) if summary.is_some() => return Err(damaged("something has been added to it")),
            Some(_) if path == Path::new(SUMMARY) => {
                let sound = Some(entry.json::<Summary>()?).filter(|it| it.sha256 == before);
                summary = Some(sound.ok_or_else(|| damaged("its checksum does not match"))?);
            }
            Some(_) => visit(&mut entry)?,
        }
        io::copy(entry.content, &mut io::sink()).map_err(damaged)?;
    }
    // The checksum of gzip comes last, and also covers the entries' headers.
    io::copy(&mut tar.into_inner(), &mut io::sink()).map_err(damaged)?;
    let (manifest, summary) =
        (manifest.ok_or_else(foreign)?, summary.ok_or_else(|| damaged("its end is missing"))?);
    Ok(Contents { manifest, summary })
}

fn readable(manifest: Manifest) -> Result<Manifest> {
    let Manifest { format, version, .. } = &manifest;
    if *format <= FORMAT {
        return Ok(manifest);
    }
    Err(Error::conflict(format!(
        "Tenon {version} wrote this backup: it has format {format}, and this one reads up to {FORMAT}"
    ))
    .hint("upgrade Tenon"))
}

fn describe(packed: &tar::Entry<impl Read>) -> io::Result<(PathBuf, Kind)> {
    let header = packed.header();
    let kind = match header.entry_type() {
        EntryType::Directory => Kind::Folder { mode: header.mode()? & 0o777 },
        EntryType::Symlink => Kind::Link(packed.link_name()?.unwrap_or_default().into()),
        _ => Kind::File { mode: header.mode()? & 0o777, modified: header.mtime()? },
    };
    Ok((packed.path()?.into(), kind))
}

fn begin_entry(hash: &mut Sha256, path: &Path, size: u64) {
    hash.update(path.as_os_str().as_encoded_bytes());
    hash.update([0]);
    hash.update(size.to_be_bytes());
}

impl<R: Read> Read for Hashed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|length| self.1.update(&buffer[..*length]))
    }
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the backup is damaged or cut short: {cause}")).hint("use another copy")
}

fn unwritten(cause: impl std::fmt::Display) -> Error {
    Error::internal("write the backup", cause)
}

#[cfg(test)]
mod tests {
    use tenon_types::Timestamp;

    use super::*;

    #[test]
    fn an_archive_reads_back_whole_or_is_refused() {
        let (mut random, mut bytes) = (fastrand::Rng::with_seed(5), Vec::new());
        let (version, master_keys) = Default::default();
        let manifest =
            Manifest { format: FORMAT, version, taken_at: Timestamp::now(), master_keys };
        let rows: Vec<u64> = (0..300).map(|_| random.u64(..)).collect();
        let mut packer = Packer::new(&mut bytes, &manifest).unwrap();
        packer.add_rows(&"long".repeat(50), &rows).unwrap();
        packer.finish().unwrap();

        let file = tempfile::NamedTempFile::new().unwrap();
        let read = |bytes: &[u8]| {
            std::fs::write(&file, bytes).unwrap();
            let mut found = Vec::new();
            unpack(file.path(), |entry| entry.rows::<u64>().map(|it| found.extend(it)))
                .map(|_| found)
        };
        assert_eq!(read(&bytes).unwrap(), rows);
        for _ in 0..100 {
            assert!(read(&bytes[..random.usize(..bytes.len())]).is_err());
            let mut flipped = bytes.clone();
            flipped[random.usize(..bytes.len())] ^= random.u8(1..);
            assert!(read(&flipped).ok().is_none_or(|found| found == rows));
        }
    }
}
