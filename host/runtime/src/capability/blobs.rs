//! `tenon:service/blobs`: bytes that are written and read a piece at a time.

use tenon_types::Result;
use tenon_types::limits::FILE_OVERHEAD;
use wasmtime::component::{HasSelf, Linker, Resource};

use super::storage::{Told, told};
use crate::instance::State;
use crate::service::imported::tenon::service::blobs as wit;

#[async_trait::async_trait]
pub trait Upload: Send {
    async fn write(&mut self, bytes: Vec<u8>) -> Result<()>;

    /// Gives the bytes' SHA-256.
    async fn finish(self: Box<Self>) -> Result<(String, Kept)>;
}

#[async_trait::async_trait]
pub trait Blob: Send + Sync {
    fn size(&self) -> u64;

    fn sha256(&self) -> &str;

    async fn read(&self, offset: u64, length: u32) -> Result<Vec<u8>>;
}

/// The bytes of an upload last as long as this, unless they have been given a name.
pub type Kept = Box<dyn Send>;

#[expect(unreachable_pub, reason = "the bindings re-export it")]
pub struct OpenUpload(Box<dyn Upload>);

#[expect(unreachable_pub, reason = "the bindings re-export it")]
pub struct OpenBlob(Box<dyn Blob>);

pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    wit::add_to_linker::<_, HasSelf<State>>(linker, |state| state)
}

impl wit::Host for State {
    async fn create(&mut self) -> Told<Resource<OpenUpload>> {
        let (depot, ledger) = (self.depot(), self.ledger.clone());
        let upload = told(async {
            ledger.charge(FILE_OVERHEAD, FILE_OVERHEAD).await?;
            depot?.upload().await
        });
        match upload.await? {
            Ok(upload) => Ok(Ok(self.table.push(OpenUpload(upload))?)),
            Err(refusal) => Ok(Err(refusal)),
        }
    }

    async fn open(&mut self, name: String) -> Told<Option<Resource<OpenBlob>>> {
        let depot = self.depot();
        match told(async { depot?.blob(&name).await }).await? {
            Ok(blob) => Ok(Ok(blob.map(|blob| self.table.push(OpenBlob(blob))).transpose()?)),
            Err(refusal) => Ok(Err(refusal)),
        }
    }
}

impl wit::HostUpload for State {
    async fn write(&mut self, upload: Resource<OpenUpload>, bytes: Vec<u8>) -> Told<()> {
        let (ledger, OpenUpload(upload)) = (&self.ledger, self.table.get_mut(&upload)?);
        told(async {
            ledger.charge(bytes.len() as u64, bytes.len() as u64).await?;
            upload.write(bytes).await
        })
        .await
    }

    async fn finish(&mut self, upload: Resource<OpenUpload>) -> Told<String> {
        let finished = told(self.table.delete(upload)?.0.finish()).await?;
        Ok(finished.map(|(sha256, kept)| {
            self.blobs.push(kept);
            sha256
        }))
    }

    async fn drop(&mut self, upload: Resource<OpenUpload>) -> wasmtime::Result<()> {
        Ok(self.table.delete(upload).map(drop)?)
    }
}

impl wit::HostBlob for State {
    async fn size(&mut self, blob: Resource<OpenBlob>) -> wasmtime::Result<u64> {
        Ok(self.table.get(&blob)?.0.size())
    }

    async fn sha256(&mut self, blob: Resource<OpenBlob>) -> wasmtime::Result<String> {
        Ok(self.table.get(&blob)?.0.sha256().into())
    }

    async fn read(&mut self, blob: Resource<OpenBlob>, offset: u64, length: u32) -> Told<Vec<u8>> {
        let OpenBlob(blob) = self.table.get(&blob)?;
        told(blob.read(offset, length)).await
    }

    async fn drop(&mut self, blob: Resource<OpenBlob>) -> wasmtime::Result<()> {
        Ok(self.table.delete(blob).map(drop)?)
    }
}
