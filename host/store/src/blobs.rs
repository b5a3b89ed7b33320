//! Large values, each in a file named by its hash.

use std::path::PathBuf;

use bytes::Bytes;
use tenon_types::{Digest, Error, Result};

use crate::folder::save_whole;

pub struct Blobs(PathBuf);

impl Blobs {
    pub(crate) fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    /// Replaces a file of the same name, which mends one that was damaged.
    pub async fn put(&self, digest: Digest, bytes: Bytes) -> Result<()> {
        let folder = self.0.clone();
        let saved =
            tokio::task::spawn_blocking(move || save_whole(&folder, &digest.hex(), &bytes)).await;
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

    /// A file that stays behind only takes space, so a failure is logged and no more.
    pub async fn delete(&self, digest: Digest) {
        if let Err(cause) = tokio::fs::remove_file(self.0.join(digest.hex())).await
            && cause.kind() != std::io::ErrorKind::NotFound
        {
            tracing::warn!("cannot delete the unused blob {digest}: {cause}");
        }
    }
}
