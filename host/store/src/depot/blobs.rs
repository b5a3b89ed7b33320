//! Blobs: files that are named by their hash, and documents that give them the service's names.
//!
//! A file is deleted once no document names it and no call holds it. No node knows what another's
//! calls hold, so in a cluster it also has to be older than any call.

use std::collections::HashMap;
use std::io::Write;
use std::sync::Arc;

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
use crate::Blobs;
use crate::blobs::{Source, gone, on_disk};

pub(super) const TABLE: (&str, &str, &[&str]) = ("_blobs", "hash", &["sha256"]);

const LONGEST_READ: u64 = MIB;

/// This is a stored format.
#[derive(Serialize, Deserialize)]
struct Named {
    sha256: String,
}

pub(super) struct Shelf {
    pub(super) blobs: Blobs,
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
    /// Its age alone would not spare it from a sweep, if the clock were put forward.
    _held: Kept,
}

/// Keeps a file from being deleted.
pub struct Kept {
    depot: Arc<Depot>,
    pub sha256: String,
}

pub struct Blob {
    pub kept: Kept,
    pub size: u64,
    source: Source,
}

impl Shelf {
    pub(super) fn of(blobs: Blobs) -> Self {
        Self { blobs, held: Mutex::default(), deleting: Default::default() }
    }

    pub(super) async fn size(&self) -> Result<u64> {
        Ok(self.blobs.list().await?.iter().map(|it| it.size + FILE_OVERHEAD).sum())
    }
}

impl Depot {
    pub async fn upload(self: &Arc<Self>) -> Result<Upload> {
        let _open = self.open().await?;
        let draft = self.shelf.blobs.draft().await?;
        let name = draft.path().file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Upload {
            depot: self.clone(),
            _held: self.hold(name),
            draft: draft.into(),
            hash: Sha256::new(),
            is_spoiled: false,
        })
    }

    pub async fn blob(self: &Arc<Self>, name: &str) -> Result<Option<Blob>> {
        KEY.check(name.len() as u64)?;
        let turn = self.shelf.deleting.lock().await;
        let Some(sha256) = self.hashes_of(&[name.into()]).await?.pop() else { return Ok(None) };
        let kept = self.hold(sha256);
        drop(turn);
        let (size, source) =
            self.shelf.blobs.open(&kept.sha256).await?.ok_or_else(|| gone(&kept.sha256))?;
        Ok(Some(Blob { kept, size, source }))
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
        if self.is_shared() { Ok(()) } else { self.delete_unnamed(candidates).await }
    }

    /// With the uploads that are too old to be any running call's.
    pub(super) async fn sweep_blobs(&self) -> Result<()> {
        let mut all = self.shelf.blobs.list().await?;
        all.retain(|it| {
            it.is_older_than(LONGEST_CALL_TIME) || !self.is_shared() && !it.name.starts_with('.')
        });
        self.delete_unnamed(all.into_iter().map(|it| it.name).collect()).await
    }

    async fn delete_unnamed(&self, candidates: Vec<String>) -> Result<()> {
        let table = &self.tables[TABLE.0];
        for sha256 in candidates {
            let _turn = self.shelf.deleting.lock().await;
            // First, since whoever holds it may be about to name it.
            if self.shelf.held.lock().contains_key(&sha256) {
                continue;
            }
            let names = Scan::of(table, Some(TABLE.1), &[sha256.as_str().into()])?;
            let is_unused = self.page(table, names, 1).await?.items.is_empty();
            let state = self.state.read().await;
            if is_unused
                && !state.is_migrating
                && !self.is_retired()
                && !self.depots.truce.holds().await?
            {
                self.shelf.blobs.delete_if_older(&sha256, LONGEST_CALL_TIME).await?;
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
        let write = move || draft.as_file().write_all(&bytes);
        let written = on_disk("write", "a service's blob".as_ref(), write).await;
        written.inspect_err(|_| self.is_spoiled = true)
    }

    pub async fn finish(self) -> Result<Kept> {
        let Self { depot, draft, hash, is_spoiled, _held } = self;
        let draft = Arc::into_inner(draft).filter(|_| !is_spoiled);
        let draft = draft.ok_or_else(|| Error::invalid("a write to this upload has failed"))?;
        let turn = depot.shelf.deleting.lock().await;
        let kept = depot.hold(hex::encode(hash.finalize()));
        drop(turn);
        depot.shelf.blobs.keep(draft, &kept.sha256).await.map(|()| kept)
    }
}

impl Blob {
    pub async fn read(&self, offset: u64, length: u32) -> Result<Vec<u8>> {
        let length = self.size.saturating_sub(offset).min(length.into()).min(LONGEST_READ);
        self.source.read(offset, length).await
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

#[cfg(test)]
mod tests {
    use std::time::UNIX_EPOCH;

    use serde_json::json;

    use crate::{DataFolder, Store};

    #[tokio::test(flavor = "multi_thread")]
    async fn an_upload_under_way_is_not_swept_however_old_it_looks() {
        let folder = tempfile::tempdir().unwrap();
        let store =
            Store::open(DataFolder::new(folder.path()).lock().unwrap(), None).await.unwrap();
        let record = json!({
            "workspace": "default.00", "plugin": "shelf", "name": "shelf", "generation": 1,
            "data_version": 1, "layout": {"collections": {}, "series": {}},
        });
        let depot = store.depot(&serde_json::from_value(record).unwrap());
        let upload = depot.upload().await.unwrap();
        upload.draft.as_file().set_modified(UNIX_EPOCH).unwrap();
        depot.sweep_blobs().await.unwrap();
        assert!(upload.finish().await.is_ok());
    }
}
