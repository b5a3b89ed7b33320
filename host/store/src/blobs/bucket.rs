//! The objects under one prefix of an S3 bucket.

use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::TryStreamExt;
use object_store::aws::AmazonS3Builder;
use object_store::buffered::BufWriter;
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStore, ObjectStoreExt, RetryConfig};
use tenon_types::{Error, Result};
use tokio::io::AsyncWriteExt;

use super::{Blobs, Listed, Place};
use crate::cluster::Server;

#[derive(Clone)]
pub(crate) struct Bucket {
    objects: Arc<dyn ObjectStore>,
    prefix: String,
}

impl Bucket {
    /// The `AWS_*` variables say the rest.
    pub(crate) fn at(server: &Server) -> Result<Self> {
        let retry =
            RetryConfig { retry_timeout: Duration::from_secs(15), ..RetryConfig::default() };
        let builder =
            AmazonS3Builder::from_env().with_bucket_name(server.address()).with_retry(retry);
        let objects = Arc::new(builder.build().map_err(unusable)?);
        Ok(Self { objects, prefix: server.path().unwrap_or_default().into() })
    }

    pub(crate) fn blobs(&self, name: &str) -> Blobs {
        let prefix = format!("{}/{name}", self.prefix);
        Blobs(Place::Bucket(Self { objects: self.objects.clone(), prefix }))
    }

    pub(crate) async fn write(&self, name: &str, bytes: Bytes) -> Result<()> {
        self.objects.put(&self.path(name), bytes.into()).await.map(drop).map_err(unusable)
    }

    pub(crate) async fn read(&self, name: &str) -> Result<Option<Bytes>> {
        unless_gone(async { self.objects.get(&self.path(name)).await?.bytes().await }.await)
    }

    /// In parts, where it is large.
    pub(super) async fn upload(&self, name: &str, file: &std::path::Path) -> Result<()> {
        let mut object =
            BufWriter::new(self.objects.clone(), self.path(name)).with_max_concurrency(2);
        let copied =
            async { tokio::io::copy(&mut tokio::fs::File::open(file).await?, &mut object).await };
        if let Err(cause) = copied.await {
            let _ = object.abort().await;
            return Err(unusable(cause));
        }
        object.shutdown().await.map_err(unusable)
    }

    pub(super) async fn read_range(&self, name: &str, range: Range<u64>) -> Result<Vec<u8>> {
        self.objects.get_range(&self.path(name), range).await.map(Into::into).map_err(unusable)
    }

    pub(super) async fn describe(&self, name: &str) -> Result<Option<Listed>> {
        Ok(unless_gone(self.objects.head(&self.path(name)).await)?.map(listed))
    }

    pub(super) async fn list(&self) -> Result<Vec<Listed>> {
        self.objects.list(Some(&self.path(""))).map_ok(listed).try_collect().await.map_err(unusable)
    }

    pub(super) async fn delete(&self, name: &str) -> Result<()> {
        unless_gone(self.objects.delete(&self.path(name)).await).map(drop)
    }

    fn path(&self, name: &str) -> Path {
        format!("{}/{name}", self.prefix).into()
    }
}

fn listed(object: ObjectMeta) -> Listed {
    let name = object.location.filename().unwrap_or_default().into();
    Listed { name, size: object.size, modified: object.last_modified.into() }
}

fn unless_gone<T>(result: object_store::Result<T>) -> Result<Option<T>> {
    match result {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        other => other.map(Some).map_err(unusable),
    }
}

fn unusable(cause: impl std::fmt::Display) -> Error {
    Error::internal("use the bucket", cause).hint(
        "check that it exists, and AWS_ENDPOINT, AWS_REGION, AWS_ACCESS_KEY_ID and \
         AWS_SECRET_ACCESS_KEY; an endpoint without TLS needs AWS_ALLOW_HTTP=true",
    )
}
