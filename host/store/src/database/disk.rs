//! Keeps SurrealKV from appending to a log whose end is torn. It would acknowledge what follows, and
//! the next recovery would stop at the tear and drop it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tenon_types::limits::MIB;
use tenon_types::text::size;
use tenon_types::{Error, Result};
use tokio_util::sync::CancellationToken;

use crate::blobs::unless_gone;

/// Room for the largest transaction, and for flushing.
const RESERVE: u64 = 64 * MIB;
/// With less, one of SurrealDB's own writes may have failed unseen.
const ALL_BUT_NONE: u64 = MIB;
const WATCHED_EVERY: Duration = Duration::from_secs(1);

pub(super) struct Disk {
    folder: PathBuf,
    may_be_torn: AtomicBool,
}

impl Disk {
    /// Before the database is opened. Once that can only be mended by opening it anew, and there is
    /// room to, `unfit` is cancelled.
    pub(super) fn watch(folder: &Path, unfit: CancellationToken) -> io::Result<Arc<Self>> {
        begin_segment(&folder.join("wal"))?;
        let disk = Arc::new(Self { folder: folder.into(), may_be_torn: false.into() });
        let watched = Arc::downgrade(&disk);
        tokio::spawn(async move {
            while let Some(disk) = watched.upgrade() {
                if disk.room() >= RESERVE && disk.may_be_torn.load(Ordering::Acquire) {
                    return unfit.cancel();
                }
                drop(disk);
                tokio::time::sleep(WATCHED_EVERY).await;
            }
        });
        Ok(disk)
    }

    /// Before each write.
    pub(super) fn admit(&self) -> Result<()> {
        if self.room() >= RESERVE && !self.may_be_torn.load(Ordering::Acquire) {
            return Ok(());
        }
        let cause = format!("the disk is full, or has less than {} left", size(RESERVE));
        Err(Error::internal(format_args!("write to {}", self.folder.display()), cause)
            .hint("free some space; all that has been stored is safe"))
    }

    /// SurrealKV tells of it only in words.
    pub(super) fn note(&self, failure: &Error) {
        if ["WAL error", "No space left"].iter().any(|words| failure.message.contains(words)) {
            self.may_be_torn.store(true, Ordering::Release);
        }
    }

    /// Unbounded where the file system does not say.
    fn room(&self) -> u64 {
        let known = rustix::fs::statvfs(&self.folder).ok().filter(|it| it.f_blocks > 0);
        let room = known.map_or(u64::MAX, |it| it.f_bavail.saturating_mul(it.f_frsize));
        self.may_be_torn.fetch_or(room < ALL_BUT_NONE, Ordering::AcqRel);
        room
    }
}

/// SurrealKV writes on in the newest segment, which a crash may have torn. It opens that before it
/// repairs it, and would then write to the file that the repair has replaced.
fn begin_segment(log: &Path) -> io::Result<()> {
    let segments = unless_gone(log.read_dir())?.into_iter().flatten().flatten();
    let numbered = |segment: std::fs::DirEntry| {
        let number: u64 = segment.file_name().to_str()?.strip_suffix(".wal")?.parse().ok()?;
        Some((number, segment.metadata().ok()?.len()))
    };
    if let Some((newest, 1..)) = segments.filter_map(numbered).max() {
        File::create_new(log.join(format!("{:020}.wal", newest + 1)))?;
        File::open(log)?.sync_all()?;
    }
    Ok(())
}
