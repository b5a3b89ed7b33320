//! A service's depot, as the runtime wants it.

use std::sync::Arc;

use tenon_runtime::{Blob, Depot, Kept, Upload};
use tenon_types::Result;
use tenon_types::service::{
    Edge, EdgeQuery, Mutation, Page, Point, Query, Read, Search, Span, Stored, Window,
};

/// That of one call.
#[derive(Clone)]
pub(crate) struct Access {
    pub(crate) depot: Arc<tenon_store::Depot>,
    /// An event caused the call, so what it publishes starts no further run.
    pub(crate) is_reaction: bool,
}

struct OwnUpload(tenon_store::Upload);

struct OwnBlob(tenon_store::Blob);

#[async_trait::async_trait]
impl Depot for Access {
    async fn get(&self, collection: &str, keys: &[String]) -> Result<Vec<Option<Stored>>> {
        self.depot.get(collection, keys).await
    }

    async fn find(&self, query: &Query) -> Result<Page<Stored>> {
        self.depot.find(query).await
    }

    async fn count(&self, query: &Query) -> Result<u64> {
        self.depot.count(query).await
    }

    async fn search(&self, search: Search) -> Result<Vec<(Stored, f32)>> {
        self.depot.search(search).await
    }

    async fn edges(&self, query: EdgeQuery) -> Result<Page<Edge>> {
        self.depot.edges(query).await
    }

    async fn points(&self, span: &Span, limit: u32) -> Result<Vec<Point>> {
        self.depot.points(span, limit).await
    }

    async fn aggregate(&self, span: &Span, width: u64) -> Result<Vec<Window>> {
        self.depot.aggregate(span, width).await
    }

    async fn commit(&self, reads: Vec<Read>, writes: Vec<Mutation>) -> Result<bool> {
        self.depot.commit(reads, writes, self.is_reaction).await
    }

    async fn would_not_grow(&self, writes: &[Mutation]) -> Result<bool> {
        self.depot.would_not_grow(writes).await
    }

    async fn upload(&self) -> Result<Box<dyn Upload>> {
        Ok(Box::new(OwnUpload(self.depot.upload().await?)))
    }

    async fn blob(&self, name: &str) -> Result<Option<Box<dyn Blob>>> {
        Ok(self.depot.blob(name).await?.map(|blob| Box::new(OwnBlob(blob)) as _))
    }
}

#[async_trait::async_trait]
impl Upload for OwnUpload {
    async fn write(&mut self, bytes: Vec<u8>) -> Result<()> {
        self.0.write(bytes).await
    }

    async fn finish(self: Box<Self>) -> Result<(String, Kept)> {
        let kept = self.0.finish().await?;
        Ok((kept.sha256.clone(), Box::new(kept)))
    }
}

#[async_trait::async_trait]
impl Blob for OwnBlob {
    fn size(&self) -> u64 {
        self.0.size
    }

    fn sha256(&self) -> &str {
        &self.0.kept.sha256
    }

    async fn read(&self, offset: u64, length: u32) -> Result<Vec<u8>> {
        self.0.read(offset, length).await
    }
}
