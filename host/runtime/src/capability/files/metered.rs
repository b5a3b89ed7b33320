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
    Waiting {
        bytes: Bytes,
        cost: u64,
        must_flush: bool,
    },
    /// The guest has not been told yet.
    Failed(StreamError),
    /// A stream ends with its first failure. A later write would land in the place of the refused one,
    /// and beyond a hole that was never paid for.
    Closed,
}

impl Metered {
    pub(super) fn new(file: DynOutputStream, ledger: Arc<Ledger>, hole: u64) -> Self {
        Self { file, ledger, hole, backlog: Backlog::Empty }
    }

    fn cost(&mut self, bytes: &Bytes) -> u64 {
        match bytes.len() as u64 {
            0 => 0,
            length => std::mem::take(&mut self.hole).saturating_add(length),
        }
    }

    fn refuse(&mut self, cause: WriteLimitReached) -> StreamError {
        self.backlog = Backlog::Closed;
        no_space(cause)
    }

    fn check_open(&mut self) -> StreamResult<()> {
        match std::mem::replace(&mut self.backlog, Backlog::Closed) {
            Backlog::Failed(error) => Err(error),
            Backlog::Closed => Err(StreamError::Closed),
            open => {
                self.backlog = open;
                Ok(())
            }
        }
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
        self.check_open()?;
        if !matches!(self.backlog, Backlog::Empty) {
            return Err(StreamError::trap("a stream was written to before it was ready"));
        }
        let cost = self.cost(&bytes);
        self.ledger.charge_write(cost).map_err(|cause| self.refuse(cause))?;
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
        let charged = charge(&self.ledger, cost).await;
        charged.map_err(|cause| self.refuse(cause))?;
        self.file.blocking_write_and_flush(bytes).await
    }

    fn flush(&mut self) -> StreamResult<()> {
        self.check_open()?;
        if let Backlog::Waiting { must_flush, .. } = &mut self.backlog {
            *must_flush = true;
            return Ok(());
        }
        self.file.flush()
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        self.check_open()?;
        if matches!(self.backlog, Backlog::Empty) { self.file.check_write() } else { Ok(0) }
    }

    async fn cancel(&mut self) {
        self.file.cancel().await;
    }
}
