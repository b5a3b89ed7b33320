//! A plugin's file, read back from the store and held to its digest.

use bytes::Bytes;
use tenon_registry::Package;
use tenon_runtime::Source;
use tenon_store::Blobs;
use tenon_types::{Code, Digest, Error, Result};

use crate::blocking;

pub(crate) async fn file_in(blobs: &Blobs, digest: Digest) -> Result<Bytes> {
    let bytes = blobs.get(digest).await?;
    blocking(move || {
        if Digest::of(&bytes) != digest {
            return Err(Error::new(Code::Unavailable, "the plugin's stored file is damaged")
                .hint("install it again"));
        }
        Ok(bytes)
    })
    .await
}

pub(crate) async fn package_in(blobs: &Blobs, digest: Digest) -> Result<Package> {
    let bytes = file_in(blobs, digest).await?;
    blocking(|| Package::parse(bytes)).await
}

pub(crate) fn source_in(blobs: Blobs, digest: Digest) -> Source {
    Box::new(move || {
        let blobs = blobs.clone();
        Box::pin(async move { file_in(&blobs, digest).await })
    })
}
