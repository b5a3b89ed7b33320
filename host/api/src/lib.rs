//! HTTP and MCP. This is the only crate that uses axum, and it only translates: rights, validation
//! and limits on calls are the kernel's.

mod extract;
mod failure;
mod guard;
mod mcp;
mod openapi;
mod routes;
mod server;

use std::sync::Arc;

use tenon_kernel::Kernel;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use mcp::{Handover, STDIO_PROTOCOL, hand_over};
pub use server::{Options, serve};

/// What every handler can reach.
struct App {
    kernel: Arc<Kernel>,
    sessions: mcp::Sessions,
    /// Every open connection, upgraded ones included.
    connections: TaskTracker,
    /// Asks streams that would never end by themselves to end.
    stopping: CancellationToken,
}

type Shared = axum::extract::State<Arc<App>>;
