//! Large values, each in a file named by its hash.

use std::path::{Path, PathBuf};
use std::{fs, io};

use bytes::Bytes;
use tenon_types::{Digest, Error, Result};

use crate::folder::{delete_folder, save_whole};

pub struct Blobs(PathBuf);

impl Blobs {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    /// Replaces a file of the same name, which mends one that was damaged.
    pub async fn put(&self, digest: Digest, bytes: Bytes) -> Result<()> {
        let folder = self.0.clone();
        let save = move || {
            create_durably(&folder)?;
            save_whole(&folder, &digest.hex(), &bytes)
        };
        let saved = tokio::task::spawn_blocking(save).await;
        saved
            .unwrap_or_else(|panic| Err(panic.into()))
            .map_err(|cause| Error::internal(format_args!("write to {}", self.0.display()), cause))
    }

    pub async fn get(&self, digest: Digest) -> Result<Bytes> {
        let path = self.0.join(digest.hex());
        let bytes = tokio::fs::read(&path).await;
        bytes
            .map(Bytes::from)
            .map_err(|cause| Error::internal(format_args!("read {}", path.display()), cause))
    }

    pub async fn delete_all(&self) -> Result<()> {
        delete_folder(&self.0).await
    }

    /// A file that stays behind only takes space, so a failure is logged and no more.
    pub async fn delete(&self, digest: Digest) {
        if let Err(cause) = tokio::fs::remove_file(self.0.join(digest.hex())).await
            && cause.kind() != std::io::ErrorKind::NotFound
        {
            tracing::warn!("cannot delete the unused blob {digest}: {cause}");
        }
    }
}

pub(crate) fn create_durably(folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent().filter(|_| !folder.is_dir()) else { return Ok(()) };
    create_durably(parent)?;
    fs::create_dir_all(folder)?;
    fs::File::open(parent)?.sync_all()
}
