//! Holds a sandbox to its limits without cgroups, which few users may create: it looks twenty times a
//! second, and past a limit kills everything but the keeper.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io, thread};

use parking_lot::Mutex;
use rustix::process::Signal;
use tenon_types::limits::{KIB, MIB};
use tenon_types::text::size;

use super::serve::signal_all;
use super::wire::Limits;

const PAUSE: Duration = Duration::from_millis(50);
/// What a sandbox must leave of the disk, which the host's database may be on.
const LEAST_FREE: u64 = 256 * MIB;
/// Less is not worth a walk through the folders.
const LEAST_GROWTH: u64 = MIB;
/// A job can lower the keeper's limit on open files, and would then be unseen.
const NO_FILES: i32 = rustix::io::Errno::MFILE.raw_os_error();

/// How many there have been, and the last.
#[derive(Default)]
pub(super) struct Breaches(Mutex<(u64, String)>);

impl Breaches {
    pub(super) fn count(&self) -> u64 {
        self.0.lock().0
    }

    pub(super) fn since(&self, earlier: u64) -> Option<String> {
        let (count, last) = &*self.0.lock();
        (*count > earlier).then(|| last.clone())
    }
}

pub(super) fn start(limits: Limits, breaches: Arc<Breaches>) -> io::Result<()> {
    let home = std::env::var_os("HOME").map(PathBuf::from);
    let folders = [std::env::current_dir()?].into_iter().chain(home).collect();
    let mut disk = Disk::measure(folders, limits.disk)?;
    let mut watch = move || -> io::Result<()> {
        loop {
            thread::sleep(PAUSE);
            if let Some(breach) = check_processes(&limits)?.or(disk.check()?) {
                let mut breaches = breaches.0.lock();
                *breaches = (breaches.0 + 1, breach);
                signal_all(Signal::KILL);
            }
        }
    };
    // A sandbox that cannot be watched must not go on.
    thread::Builder::new().spawn(move || std::process::exit(watch().is_err().into())).map(drop)
}

/// The folder in `/proc` of each but the keeper.
fn processes() -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir("/proc")?.collect::<io::Result<Vec<_>>>()?.into_iter();
    let number = |entry: &fs::DirEntry| entry.file_name().to_str()?.parse::<u32>().ok();
    Ok(entries.filter(|entry| number(entry) > Some(1)).map(|entry| entry.path()).collect())
}

/// What its processes, and their children that have ended, have written. `None` if one hides that.
fn written() -> Option<u64> {
    let of = |process: &PathBuf| match fs::read_to_string(process.join("io")) {
        Ok(counts) => counts.lines().find_map(|it| it.strip_prefix("write_bytes: ")?.parse().ok()),
        Err(_) => (!process.exists()).then_some(0_u64),
    };
    processes().ok()?.iter().map(of).sum()
}

fn check_processes(limits: &Limits) -> io::Result<Option<String>> {
    let (mut threads, mut memory) = (0, 0);
    for process in processes()? {
        let status = match fs::read(process.join("status")) {
            Ok(status) => String::from_utf8_lossy(&status).into_owned(),
            Err(cause) if cause.raw_os_error() == Some(NO_FILES) => {
                return Err(cause);
            }
            _ => continue,
        };
        let field = |name: &str| {
            let value = status.lines().find_map(|line| line.strip_prefix(name));
            value.and_then(|it| it.split_whitespace().next()?.parse::<u64>().ok()).unwrap_or(0)
        };
        threads += field("Threads:");
        memory += (field("RssAnon:") + field("RssShmem:") + field("VmSwap:")) * KIB;
        if threads > limits.processes {
            let most = format!("{} processes and threads", limits.processes);
            return Ok(Some(passed(&most, "processes")));
        }
    }
    Ok((memory > limits.memory)
        .then(|| passed(&format!("{} of memory", size(limits.memory)), "memory")))
}

fn passed(limit: &str, setting: &str) -> String {
    format!("the sandbox passed its limit of {limit}, which is the driver's setting `{setting}`")
}

/// Free space is cheap to ask for, and tells when a walk could find the limit passed.
struct Disk {
    folders: Vec<PathBuf>,
    allowance: u64,
    most: u64,
    used: u64,
    /// The most that has been free since `used` was measured.
    free: u64,
    /// When that was.
    written: Option<u64>,
}

impl Disk {
    fn measure(folders: Vec<PathBuf>, allowance: u64) -> io::Result<Self> {
        let (used, free) = (size_of(&folders).unwrap_or_default(), free_in(&folders)?.iter().sum());
        Ok(Self { folders, allowance, most: used + allowance, used, free, written: Some(0) })
    }

    fn check(&mut self) -> io::Result<Option<String>> {
        let each = free_in(&self.folders)?;
        let (free, is_nearly_full) = (each.iter().sum(), each.iter().any(|it| *it < LEAST_FREE));
        self.free = self.free.max(free);
        let at_most = self.used + (self.free - free);
        if at_most < self.used + LEAST_GROWTH || at_most <= self.most && !is_nearly_full {
            return Ok(None);
        }
        // What is hidden from the walk counts as the sandbox's.
        let used = size_of(&self.folders).unwrap_or(at_most);
        let (growth, written) = (used.saturating_sub(self.used), written());
        // Another lease may be filling the same folder.
        let has_grown =
            growth > 0 && (written.is_none() || written > Some(0) && written != self.written);
        self.most += if has_grown { 0 } else { growth };
        (self.used, self.free, self.written) = (used, free, written);
        Ok(match has_grown {
            true if is_nearly_full => Some("the host's disk is nearly full".into()),
            true if used > self.most => Some(format!(
                "{}, or what is left of the workspace's quota",
                passed(&format!("{} of new files", size(self.allowance)), "disk")
            )),
            _ => None,
        })
    }
}

/// Of each file system that the folders are on.
fn free_in(folders: &[PathBuf]) -> io::Result<Vec<u64>> {
    let mut systems = folders.iter().map(rustix::fs::statvfs).collect::<Result<Vec<_>, _>>()?;
    systems.dedup_by_key(|system| (system.f_fsid, system.f_blocks));
    Ok(systems.iter().map(|system| system.f_bavail * system.f_frsize).collect())
}

/// `None` where a folder cannot be read.
fn size_of(folders: &[PathBuf]) -> Option<u64> {
    let (mut waiting, mut total) = (folders.to_vec(), 0);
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
