//! How much a sandbox's files have grown. Free space is cheap to ask for, and tells when a walk through
//! the folders could find a limit passed.
//!
//! Other leases fill the same folder, so of its growth a sandbox is charged no more than it has written.
//! Space can be taken without writing, so far past the workspace's quota any that runs is stopped.

use std::fs::{self, File};
use std::io::{self, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use tenon_types::limits::MIB;
use tenon_types::text::size;

use super::processes;
use super::wire::Limits;

/// What a sandbox must leave of the disk, which the host's database may be on.
const LEAST_FREE: u64 = 256 * MIB;
/// How much later a sandbox is stopped that is not known to be the writer.
const SLACK: u64 = LEAST_FREE / 2;
/// Less is not worth a walk.
const LEAST_GROWTH: u64 = MIB;

pub(super) struct Disk {
    /// The shared one, and then its home.
    folders: Vec<PathBuf>,
    /// The keeper's counts, which take in those of each child that has ended.
    counts: Option<File>,
    allowance: u64,
    /// The size of the shared folder at which the quota is used up.
    most: u64,
    /// The rest is as of the last walk.
    sizes: Vec<u64>,
    charged: u64,
    written: u64,
    /// The most that has been free since.
    free: u64,
    /// It lasts until a walk finds room again.
    breach: Option<String>,
}

impl Disk {
    pub(super) fn measure(limits: &Limits, counts: Option<File>) -> io::Result<Self> {
        let home = std::env::var_os("HOME").map(PathBuf::from);
        let folders = Vec::from_iter([std::env::current_dir()?].into_iter().chain(home));
        let sizes = Vec::from_iter(folders.iter().map(|it| size_of(it).unwrap_or_default()));
        Ok(Self {
            counts,
            allowance: limits.disk,
            most: sizes[0].saturating_add(limits.room),
            sizes,
            charged: 0,
            written: 0,
            free: free_in(&folders)?.iter().sum(),
            breach: None,
            folders,
        })
    }

    /// Gives the limit that the sandbox has grown past since the last look.
    pub(super) fn check(&mut self) -> io::Result<Option<String>> {
        let each = free_in(&self.folders)?;
        let free = each.iter().sum();
        self.free = self.free.max(free);
        let taken = self.free - free;
        let may_matter = self.charged + taken > self.allowance
            || self.sizes[0] + taken > self.most
            || each.iter().any(|it| *it < LEAST_FREE);
        Ok(if taken >= LEAST_GROWTH && may_matter { self.walk(&each) } else { None })
    }

    /// Why a new job may write nothing. Short ones would otherwise end before each look.
    pub(super) fn lasting_breach(&mut self) -> io::Result<Option<String>> {
        if self.breach.is_some() {
            self.walk(&free_in(&self.folders)?);
        }
        Ok(self.breach.clone())
    }

    fn walk(&mut self, each_free: &[u64]) -> Option<String> {
        let (free, least_free) = (each_free.iter().sum(), each_free.iter().min().copied()?);
        let (taken, before) = (self.free.saturating_sub(free), self.charged);
        // What is hidden from the walk counts as the sandbox's.
        let measure = |(folder, was): (&PathBuf, &u64)| size_of(folder).unwrap_or(was + taken);
        let sizes = Vec::from_iter(self.folders.iter().zip(&self.sizes).map(measure));
        let written = self.written_so_far();
        for (place, (now, was)) in sizes.iter().zip(&self.sizes).enumerate() {
            let own = if place == 0 { written.saturating_sub(self.written) } else { u64::MAX };
            self.charged += now.saturating_sub(*was).min(own);
            self.charged = self.charged.saturating_sub(was.saturating_sub(*now));
        }
        let (has_written, has_grown) = (self.charged > before, sizes[0] > self.sizes[0]);
        (self.sizes, self.written, self.free) = (sizes, written, free);

        let was_breached = self.breach.is_some();
        let (is_writer, is_suspect) = (has_written || was_breached, has_grown || was_breached);
        self.breach = if is_writer && least_free < LEAST_FREE || is_suspect && least_free < SLACK {
            Some("the host's disk is nearly full".into())
        } else if self.charged > self.allowance {
            let limit = super::passed(&format!("{} of new files", size(self.allowance)), "disk");
            Some(format!("{limit}, or what is left of the workspace's quota"))
        } else if is_suspect && self.sizes[0] > self.most.saturating_add(SLACK) {
            Some("the sandbox's folder has passed the workspace's quota".into())
        } else {
            None
        };
        self.breach.clone().filter(|_| has_written || has_grown && self.charged <= self.allowance)
    }

    /// Children first, so that one that ends meanwhile is not missed.
    fn written_so_far(&self) -> u64 {
        let all = processes::all().unwrap_or_default();
        let running = all.iter().rev().map(|it| fs::read_to_string(it.folder().join("io")));
        let ended = self
            .counts
            .iter()
            .map(|mut file| file.rewind().and_then(|()| io::read_to_string(file)));
        // Some file systems count only the second.
        let of = |counts: String| {
            processes::field(&counts, "write_bytes:").max(processes::field(&counts, "wchar:"))
        };
        running.chain(ended).flatten().map(of).sum()
    }
}

/// Of each file system that the folders are on.
fn free_in(folders: &[PathBuf]) -> io::Result<Vec<u64>> {
    let mut systems = folders.iter().map(rustix::fs::statvfs).collect::<Result<Vec<_>, _>>()?;
    systems.dedup_by_key(|system| (system.f_fsid, system.f_blocks));
    Ok(systems.iter().map(|system| system.f_bavail * system.f_frsize).collect())
}

/// `None` where a folder cannot be read.
fn size_of(folder: &Path) -> Option<u64> {
    let (mut waiting, mut total) = (vec![folder.to_owned()], 0);
    while let Some(folder) = waiting.pop() {
        for entry in entries_of(&folder)? {
            let Ok(metadata) = entry.metadata() else { continue };
            total += metadata.blocks() * 512;
            waiting.extend(metadata.is_dir().then(|| entry.path()));
        }
    }
    Some(total)
}

fn entries_of(folder: &Path) -> Option<Vec<fs::DirEntry>> {
    match fs::read_dir(folder) {
        Ok(entries) => Some(entries.flatten().collect()),
        Err(cause) => (cause.kind() == io::ErrorKind::NotFound).then(Vec::new),
    }
}
