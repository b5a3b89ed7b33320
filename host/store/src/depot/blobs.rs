//! Blobs: files that are named by their hash, and documents that give them the service's names.
//!
//! A file is deleted once no document names it and no call holds it.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io::Write};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;
use tenon_types::limits::{FILE_OVERHEAD, LONGEST_CALL_TIME, MIB};
use tenon_types::{Error, Result};

use super::Depot;
use super::batch::Batch;
use super::read::{Scan, own};
use super::table::KEY;
use crate::blobs::create_durably;

pub(super) const TABLE: (&str, &str, &[&str]) = ("_blobs", "hash", &["sha256"]);

const LONGEST_READ: u64 = MIB;

/// This is a stored format.
#[derive(Serialize, Deserialize)]
struct Named {
    sha256: String,
}

pub(super) struct Shelf {
    folder: PathBuf,
    /// How many calls hold each file.
    held: Mutex<HashMap<String, usize>>,
    /// Nothing comes to be held between the finding that a file is unused and its deletion.
    deleting: tokio::sync::Mutex<()>,
}

pub struct Upload {
    depot: Arc<Depot>,
    draft: Arc<NamedTempFile>,
    hash: Sha256,
    /// A write has failed, so the file may lack some of what the hash has.
    is_spoiled: bool,
}

/// Keeps a file from being deleted.
pub struct Kept {
    depot: Arc<Depot>,
    pub sha256: String,
}

pub struct Blob {
    pub kept: Kept,
    pub size: u64,
    file: Arc<fs::File>,
}

impl Shelf {
    pub(super) fn at(folder: PathBuf) -> Self {
        Self { folder, held: Mutex::default(), deleting: Default::default() }
    }

    pub(super) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) async fn size(&self) -> Result<u64> {
        Ok(self.files().await?.iter().map(|(_, it)| it.len() + FILE_OVERHEAD).sum())
    }

    /// With the uploads that are too old to be any running call's.
    pub(super) async fn list(&self) -> Result<Vec<String>> {
        let is_left = |it: &fs::Metadata| {
            it.modified().is_ok_and(|it| it + LONGEST_CALL_TIME < SystemTime::now())
        };
        let files = self.files().await?.into_iter();
        Ok(files
            .filter(|(name, it)| !name.starts_with('.') || is_left(it))
            .map(|(name, _)| name)
            .collect())
    }

    async fn files(&self) -> Result<Vec<(String, fs::Metadata)>> {
        let folder = self.folder.clone();
        let described = |entry: fs::DirEntry| {
            Some((entry.file_name().into_string().ok()?, entry.metadata().ok()?))
        };
        on_disk(move || match folder.read_dir() {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(Vec::new()),
            entries => Ok(entries?.flatten().filter_map(described).collect()),
        })
        .await
    }
}

impl Depot {
    pub async fn upload(self: &Arc<Self>) -> Result<Upload> {
        let (_open, folder) = (self.open().await?, self.shelf.folder.clone());
        let draft =
            on_disk(move || create_durably(&folder).and_then(|()| NamedTempFile::new_in(folder)));
        Ok(Upload {
            depot: self.clone(),
            draft: draft.await?.into(),
            hash: Sha256::new(),
            is_spoiled: false,
        })
    }

    pub async fn blob(self: &Arc<Self>, name: &str) -> Result<Option<Blob>> {
        KEY.check(name.len() as u64)?;
        let turn = self.shelf.deleting.lock().await;
        let Some(sha256) = self.hashes_of(&[name.into()]).await?.pop() else { return Ok(None) };
        let (path, kept) = (self.shelf.folder.join(&sha256), self.hold(sha256));
        drop(turn);
        let (size, file) =
            on_disk(|| fs::File::open(path).and_then(|it| Ok((it.metadata()?.len(), it)))).await?;
        Ok(Some(Blob { kept, size, file: file.into() }))
    }

    /// What it gives has to be held until the transaction has ended.
    pub(super) async fn keep_blob(
        self: &Arc<Self>,
        batch: &mut Batch,
        name: &str,
        sha256: &str,
    ) -> Result<Kept> {
        KEY.check(name.len() as u64)?;
        let _turn = self.shelf.deleting.lock().await;
        if !self.shelf.held.lock().contains_key(sha256) {
            return Err(Error::invalid(
                "only a blob that this call has uploaded, or has open, can be kept",
            ));
        }
        batch.put(&self.tables[TABLE.0], name, &Named { sha256: sha256.into() })?;
        Ok(self.hold(sha256.into()))
    }

    pub(super) fn delete_blob(&self, batch: &mut Batch, name: &str) -> Result<()> {
        KEY.check(name.len() as u64).map(|()| batch.delete(&self.tables[TABLE.0], name))
    }

    /// Of those `names` that exist.
    pub(super) async fn hashes_of(&self, names: &[String]) -> Result<Vec<String>> {
        let stored = self.fetch(&self.tables[TABLE.0], names).await?;
        stored.iter().flatten().map(|it| Ok(own::<Named>(it)?.sha256)).collect()
    }

    pub(super) async fn drop_unused_blobs(&self, candidates: Vec<String>) -> Result<()> {
        let table = &self.tables[TABLE.0];
        for sha256 in candidates {
            let _turn = self.shelf.deleting.lock().await;
            // First, since whoever holds it may be about to name it.
            if self.shelf.held.lock().contains_key(&sha256) {
                continue;
            }
            let names = Scan::of(table, Some(TABLE.1), &[sha256.as_str().into()])?;
            let is_unused = self.page(table, names, 1).await?.items.is_empty();
            let (state, path) = (self.state.read().await, self.shelf.folder.join(sha256));
            if is_unused && !state.is_migrating && !self.is_retired() {
                on_disk(|| {
                    fs::remove_file(path)
                        .or_else(|it| (it.kind() == ErrorKind::NotFound).then_some(()).ok_or(it))
                })
                .await?;
            }
        }
        Ok(())
    }

    fn hold(self: &Arc<Self>, sha256: String) -> Kept {
        *self.shelf.held.lock().entry(sha256.clone()).or_default() += 1;
        Kept { depot: self.clone(), sha256 }
    }
}

impl Upload {
    pub async fn write(&mut self, bytes: Vec<u8>) -> Result<()> {
        self.hash.update(&bytes);
        let draft = self.draft.clone();
        let written = on_disk(move || draft.as_file().write_all(&bytes)).await;
        written.inspect_err(|_| self.is_spoiled = true)
    }

    pub async fn finish(self) -> Result<Kept> {
        let Self { depot, draft, hash, is_spoiled } = self;
        let draft = Arc::into_inner(draft).filter(|_| !is_spoiled);
        let draft = draft.ok_or_else(|| Error::invalid("a write to this upload has failed"))?;
        let turn = depot.shelf.deleting.lock().await;
        let kept = depot.hold(hex::encode(hash.finalize()));
        drop(turn);
        let (folder, name) = (depot.shelf.folder.clone(), kept.sha256.clone());
        on_disk(move || {
            draft.as_file().sync_all()?;
            draft.persist(folder.join(name))?;
            fs::File::open(folder)?.sync_all()
        })
        .await?;
        Ok(kept)
    }
}

impl Blob {
    pub async fn read(&self, offset: u64, length: u32) -> Result<Vec<u8>> {
        let length = self.size.saturating_sub(offset).min(length.into()).min(LONGEST_READ);
        let (file, mut bytes) = (self.file.clone(), vec![0; length as usize]);
        on_disk(move || file.read_exact_at(&mut bytes, offset).map(|()| bytes)).await
    }
}

impl Drop for Kept {
    fn drop(&mut self) {
        let mut held = self.depot.shelf.held.lock();
        match held.get_mut(&self.sha256) {
            Some(holders @ 2..) => *holders -= 1,
            _ => {
                held.remove(&self.sha256);
                let (depot, sha256) = (self.depot.clone(), std::mem::take(&mut self.sha256));
                // What this misses is found when the depot is next tidied.
                if let Ok(runtime) = tokio::runtime::Handle::try_current() {
                    runtime.spawn(async move { depot.drop_unused_blobs(vec![sha256]).await });
                }
            }
        }
    }
}

async fn on_disk<T: Send + 'static>(
    work: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T> {
    let done = tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| Err(panic.into()));
    done.map_err(|cause| Error::internal("use a service's blobs", cause))
}
