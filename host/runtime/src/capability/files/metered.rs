//! Charges what is written to the call's limit on writes, and to the workspace's storage.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use rustix::io::Errno;
use tenon_types::Folder;
use wasmtime_wasi::p2::{DynOutputStream, OutputStream, Pollable, StreamError, StreamResult};

use crate::ledger::{Ledger, WriteLimitReached};

/// A mounted folder is not the workspace's storage.
fn is_mounted(ledger: &Ledger) -> bool {
    matches!(ledger.bounds.grant.folder, Some(Folder::Mount(_)))
}

pub(super) async fn charge(ledger: &Ledger, bytes: u64) -> Result<(), WriteLimitReached> {
    ledger.charge_write(bytes)?;
    charge_room(ledger, bytes).await
}

async fn charge_room(ledger: &Ledger, bytes: u64) -> Result<(), WriteLimitReached> {
    if bytes == 0 || is_mounted(ledger) { Ok(()) } else { ledger.charge_storage(bytes).await }
}

/// A stream into a file.
pub(super) struct Metered {
    file: DynOutputStream,
    ledger: Arc<Ledger>,
    /// What lies between the file's end and where the stream begins. The first write pays for it.
    hole: u64,
    backlog: Backlog,
}

/// A write may not wait, and finding room may have to.
enum Backlog {
    Empty,
    Waiting { bytes: Bytes, cost: u64, must_flush: bool },
    Failed(StreamError),
}

impl Metered {
    pub(super) fn new(file: DynOutputStream, ledger: Arc<Ledger>, hole: u64) -> Self {
        Self { file, ledger, hole, backlog: Backlog::Empty }
    }

    fn cost(&mut self, bytes: &Bytes) -> u64 {
        std::mem::take(&mut self.hole).saturating_add(bytes.len() as u64)
    }

    async fn work_off_backlog(&mut self) {
        // It stays in place while this waits, since a guest that polls drops the future.
        let Backlog::Waiting { bytes, cost, must_flush } = &self.backlog else { return };
        let written = charge_room(&self.ledger, *cost).await.map_err(no_space).and_then(|()| {
            self.file.write(bytes.clone())?;
            if *must_flush { self.file.flush() } else { Ok(()) }
        });
        self.backlog = written.map_or_else(Backlog::Failed, |()| Backlog::Empty);
    }
}

fn no_space(_: WriteLimitReached) -> StreamError {
    StreamError::LastOperationFailed(io::Error::from(Errno::NOSPC).into())
}

#[async_trait::async_trait]
impl Pollable for Metered {
    async fn ready(&mut self) {
        self.work_off_backlog().await;
        self.file.ready().await;
    }
}

#[async_trait::async_trait]
impl OutputStream for Metered {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        if !matches!(self.backlog, Backlog::Empty) {
            return Err(StreamError::trap("a stream was written to before it was ready"));
        }
        let cost = self.cost(&bytes);
        self.ledger.charge_write(cost).map_err(no_space)?;
        if is_mounted(&self.ledger) || self.ledger.try_charge_storage(cost) {
            return self.file.write(bytes);
        }
        self.backlog = Backlog::Waiting { bytes, cost, must_flush: false };
        Ok(())
    }

    async fn blocking_write_and_flush(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.work_off_backlog().await;
        self.check_write()?;
        let cost = self.cost(&bytes);
        charge(&self.ledger, cost).await.map_err(no_space)?;
        self.file.blocking_write_and_flush(bytes).await
    }

    fn flush(&mut self) -> StreamResult<()> {
        if let Backlog::Waiting { must_flush, .. } = &mut self.backlog {
            *must_flush = true;
            return Ok(());
        }
        self.file.flush()
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        match std::mem::replace(&mut self.backlog, Backlog::Empty) {
            Backlog::Empty => self.file.check_write(),
            Backlog::Failed(error) => Err(error),
            waiting @ Backlog::Waiting { .. } => {
                self.backlog = waiting;
                Ok(0)
            }
        }
    }

    async fn cancel(&mut self) {
        self.file.cancel().await;
    }
}
