//! Holds a workspace's files, threads and plugins' storage to its quota.
//!
//! Each write adds to an estimate, and nothing takes from it, so it errs only upward. When it says
//! that a write would not fit, the truth is measured. Most writes therefore cost one addition.

use std::ffi::OsStr;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use cap_std::ambient_authority;
use cap_std::fs::{Dir, DirEntry, ReadDir};
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use tenon_runtime::Storage;
use tenon_store::Store;
use tenon_types::limits::{FILE_OVERHEAD, LONGEST_CALL_TIME};
use tenon_types::text::size;
use tenon_types::{Code, Error, Result, WorkspaceId};
use tokio::sync::{OwnedRwLockReadGuard, RwLock};

use crate::blocking;
use crate::files::DRAFT_PREFIX;

/// Each level holds descriptors while it is measured.
const DEEPEST: usize = 512;
const READABLE: u32 = 0o500;

pub(crate) struct Meter(Arc<Inner>);

struct Inner {
    store: Arc<Store>,
    workspace: WorkspaceId,
    started: SystemTime,
    tally: Mutex<Tally>,
    /// A folder that is moved during a measurement could be missed by it.
    stillness: Arc<RwLock<()>>,
}

#[derive(Default)]
struct Tally {
    limit: u64,
    /// Absent until the first write.
    measured: Option<u64>,
    /// Since that measurement began.
    taken: u64,
    measuring: Option<Shared<BoxFuture<'static, Result<u64>>>>,
}

impl Meter {
    pub(crate) fn new(store: Arc<Store>, workspace: WorkspaceId) -> Self {
        // Another node's upload may be under way.
        let started =
            SystemTime::now() - store.cluster().map_or(Duration::ZERO, |_| LONGEST_CALL_TIME);
        Self(Arc::new(Inner {
            store,
            workspace,
            started,
            tally: Mutex::default(),
            stillness: Arc::default(),
        }))
    }

    pub(crate) fn set_limit(&self, limit: u64) {
        self.0.tally.lock().limit = limit;
    }

    pub(crate) fn count(&self, bytes: u64) {
        self.0.tally.lock().taken += bytes;
    }

    /// For writes that were not counted. The next that is has the truth measured.
    pub(crate) fn doubt(&self) {
        self.0.tally.lock().measured = None;
    }

    pub(crate) async fn room(&self) -> Result<u64> {
        let used = self.measure().await?;
        Ok(self.0.tally.lock().limit.saturating_sub(used))
    }

    /// Joins a measurement that is under way, so a workspace never has two.
    pub(crate) async fn measure(&self) -> Result<u64> {
        let begin = || {
            let task = tokio::spawn(self.0.clone().measure());
            task.map(|ended| ended.map_err(|it| Error::internal("measure the storage", it))?)
        };
        let measuring =
            self.0.tally.lock().measuring.get_or_insert_with(|| begin().boxed().shared()).clone();
        measuring.await
    }
}

#[async_trait::async_trait]
impl Storage for Meter {
    fn try_take(&self, bytes: u64) -> bool {
        let mut tally = self.0.tally.lock();
        let wanted = tally.measured.map(|measured| (measured + tally.taken).saturating_add(bytes));
        let fits = wanted.is_some_and(|wanted| wanted <= tally.limit);
        tally.taken += if fits { bytes } else { 0 };
        fits
    }

    async fn take(&self, bytes: u64) -> Result<()> {
        if self.try_take(bytes) {
            return Ok(());
        }
        self.measure().await?;
        if self.try_take(bytes) {
            return Ok(());
        }
        let (limit, flag) = (size(self.0.tally.lock().limit), self.0.workspace.name().flag());
        let message = format!("this would pass the workspace's {limit} of storage");
        Err(Error::new(Code::TooLarge, message).hint(format!(
            "delete something, or raise the limit with `tenon quota set --storage SIZE{flag}`"
        )))
    }

    async fn begin_move(&self) -> OwnedRwLockReadGuard<()> {
        self.0.stillness.clone().read_owned().await
    }
}

impl Inner {
    async fn measure(self: Arc<Self>) -> Result<u64> {
        let (id, started) = (&self.workspace, self.started);
        let (folder, still) = (self.store.folder().workspace(id), self.stillness.write().await);
        let counted = self.tally.lock().taken;
        let failed = |cause: io::Error| match cause.kind() {
            ErrorKind::FileTooLarge => {
                let message = format!("the workspace's folders are nested {DEEPEST} deep");
                Error::new(Code::TooLarge, message).hint("delete them, or move them further up")
            }
            _ => Error::internal("measure the workspace's files", cause),
        };
        let projects = self.store.folder().projects(id);
        let both = move || {
            io::Result::Ok(
                size_of_files(&folder, 1, started)? + size_of_files(&projects, 3, started)?,
            )
        };
        let files = blocking(move || both().map_err(failed)).await;
        drop(still);
        let stored = async {
            let plugins = self.store.size_of_key_values(id).await?
                + self.store.size_of_depots(id).boxed().await?;
            Ok(plugins + self.store.size_of_threads(id).await?)
        };
        let total = stored.await.and_then(|stored: u64| Ok(files?.saturating_add(stored)));
        let mut tally = self.tally.lock();
        tally.measuring = None;
        if let Ok(total) = total {
            (tally.measured, tally.taken) = (Some(total), tally.taken - counted);
        }
        total
    }
}

/// Also deletes the uploads that a host before `started` was killed in, which nobody else can see.
fn size_of_files(folder: &Path, draft_depth: usize, started: SystemTime) -> io::Result<u64> {
    let (parent, name) = folder.parent().zip(folder.file_name()).ok_or(ErrorKind::InvalidInput)?;
    let parent = Dir::open_ambient_dir(parent, ambient_authority());
    let mut open = Vec::from_iter(unless_gone(parent.and_then(|it| enter(&it, name)))?);
    let mut total = 0_u64;
    while let Some((_, entries)) = open.last_mut() {
        let Some(entry) = entries.next() else {
            open.pop();
            continue;
        };
        let Some(entry) = unless_gone(entry)? else { continue };
        let Some(metadata) = unless_gone(entry.metadata())? else { continue };
        let is_old = || metadata.modified().is_ok_and(|time| time.into_std() < started);
        if open.len() == draft_depth && is_draft(&entry) && is_old() && entry.remove_file().is_ok()
        {
            continue;
        }
        total = total
            .saturating_add(FILE_OVERHEAD + if metadata.is_file() { metadata.len() } else { 0 });
        if metadata.is_dir() {
            if open.len() == DEEPEST {
                return Err(ErrorKind::FileTooLarge.into());
            }
            let inner = enter(&open[open.len() - 1].0, &entry.file_name());
            open.extend(unless_gone(inner)?);
        }
    }
    Ok(total)
}

/// A sandbox may have locked it.
fn enter(parent: &Dir, name: &OsStr) -> io::Result<(Dir, ReadDir)> {
    let folder = tenon_sandbox::open_unlocked(parent, name.as_ref(), READABLE)?;
    folder.entries().map(|entries| (folder, entries))
}

fn is_draft(entry: &DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes())
}

/// Guests go on deleting while this measures.
fn unless_gone<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}
