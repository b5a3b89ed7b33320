//! A stream into a file that stops at the call's limit on writes.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use rustix::io::Errno;
use wasmtime_wasi::p2::{DynOutputStream, OutputStream, Pollable, StreamError, StreamResult};

use crate::ledger::Ledger;

pub(super) struct Metered {
    pub(super) file: DynOutputStream,
    pub(super) ledger: Arc<Ledger>,
}

impl Metered {
    fn charge(&self, bytes: &Bytes) -> StreamResult<()> {
        self.ledger
            .charge_write(bytes.len() as u64)
            .map_err(|_| StreamError::LastOperationFailed(io::Error::from(Errno::NOSPC).into()))
    }
}

#[async_trait::async_trait]
impl Pollable for Metered {
    async fn ready(&mut self) {
        self.file.ready().await;
    }
}

#[async_trait::async_trait]
impl OutputStream for Metered {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.charge(&bytes)?;
        self.file.write(bytes)
    }

    async fn blocking_write_and_flush(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.charge(&bytes)?;
        self.file.blocking_write_and_flush(bytes).await
    }

    fn flush(&mut self) -> StreamResult<()> {
        self.file.flush()
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        self.file.check_write()
    }

    async fn cancel(&mut self) {
        self.file.cancel().await;
    }
}
