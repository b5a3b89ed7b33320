//! The plain parts of WASI: clocks, random numbers, the environment and the standard streams.
//! Sockets are linked, since language runtimes import them, and refuse everything.

use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use tenon_types::LogLevel;
use tenon_types::limits::{KIB, MIB};
use tokio::io::AsyncWrite;
use wasmtime::component::Linker;
use wasmtime_wasi::cli::{IsTerminal, StdoutStream};
use wasmtime_wasi::p2::{OutputStream, Pollable, StreamResult};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use super::files::MOUNT_POINT;
use crate::instance::State;
use crate::ledger::Ledger;

pub(super) fn link(linker: &mut Linker<State>) -> wasmtime::Result<()> {
    wasmtime_wasi::p2::add_to_linker_async(linker)
}

impl WasiView for State {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView {
            ctx: self.wasi.get_or_insert_with(|| context(&self.ledger)),
            table: &mut self.table,
        }
    }
}

fn context(ledger: &Arc<Ledger>) -> WasiCtx {
    let mut context = WasiCtx::builder();
    context
        .stdout(Captured { ledger: ledger.clone(), stream: LogLevel::Stdout })
        .stderr(Captured { ledger: ledger.clone(), stream: LogLevel::Stderr })
        .allow_tcp(false)
        .allow_udp(false)
        .allow_ip_name_lookup(false)
        // No tick can interrupt the host while it fills the buffer.
        .max_random_size(MIB);
    for (key, value) in &ledger.bounds.config {
        context.env(key, value);
    }
    if ledger.bounds.grant.files.is_some() {
        context.initial_cwd(MOUNT_POINT);
    }
    context.build()
}

/// Standard output or error, which go to the call's logs and never to the host's own streams.
#[derive(Clone)]
struct Captured {
    ledger: Arc<Ledger>,
    stream: LogLevel,
}

impl IsTerminal for Captured {
    fn is_terminal(&self) -> bool {
        false
    }
}

impl StdoutStream for Captured {
    fn async_stream(&self) -> Box<dyn AsyncWrite + Send + Sync> {
        Box::new(self.clone())
    }

    fn p2_stream(&self) -> Box<dyn OutputStream> {
        Box::new(self.clone())
    }
}

#[async_trait::async_trait]
impl Pollable for Captured {
    async fn ready(&mut self) {}
}

impl OutputStream for Captured {
    fn write(&mut self, bytes: Bytes) -> StreamResult<()> {
        self.ledger.print(self.stream, &bytes);
        Ok(())
    }

    fn flush(&mut self) -> StreamResult<()> {
        Ok(())
    }

    fn check_write(&mut self) -> StreamResult<usize> {
        Ok(64 * KIB as usize)
    }
}

impl AsyncWrite for Captured {
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.ledger.print(self.stream, bytes);
        Poll::Ready(Ok(bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_shutdown(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }
}
