//! HTTP and MCP. This is the only crate that uses axum, and it only translates: rights, validation
//! and limits on calls are the kernel's.

mod connection;
mod console;
mod event_stream;
mod extract;
mod failure;
mod guard;
mod intake;
mod mcp;
mod metrics;
mod openai;
mod openapi;
mod page;
mod peers;
mod preview;
mod routes;
mod server;
mod service_site;
mod short_cut;
mod tls;
mod unread;
mod visit;

use std::sync::Arc;

use http::{HeaderMap, header};
use tenon_agent::Agents;
use tenon_kernel::Kernel;
use tenon_peer::{IceServers, Peers};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use console::{Console, SIGN_IN_LINK};
pub use guard::Sites;
pub use mcp::{Handover, STDIO_PROTOCOL, hand_over};
pub use server::{Options, WebRtc, serve};
pub use tls::Tls;

const MOST_CONNECTIONS: usize = 10_000;
/// Past those, this many are being told 503. Further ones wait in the system's queue.
const MOST_SURPLUS: usize = 256;

/// What every handler can reach.
struct App {
    kernel: Arc<Kernel>,
    agents: Agents,
    peers: Arc<Peers>,
    ice_servers: IceServers,
    console: Console,
    public_url: Option<String>,
    sessions: mcp::Sessions,
    sign_ins: guard::Throttle,
    /// A request with a good token never counts, so nobody is locked out by a neighbour.
    anonymous: guard::Throttle,
    /// Every open connection, upgraded ones included.
    connections: TaskTracker,
    /// Asks streams that would never end by themselves to end.
    stopping: CancellationToken,
}

impl App {
    fn has_room(&self) -> bool {
        self.connections.len() < MOST_CONNECTIONS
    }

    fn has_room_to_refuse(&self) -> bool {
        self.connections.len() < MOST_CONNECTIONS + MOST_SURPLUS
    }

    /// Edges and offers cost their senders little, and must leave room for the host's own listener.
    fn has_room_to_spare(&self) -> bool {
        self.connections.len() < tenon_edge::MOST_CONNECTIONS
    }

    /// How the client of a request reaches this host, for a link. The guard has checked its `Host`.
    fn site(&self, headers: &HeaderMap) -> String {
        self.public_url.clone().unwrap_or_else(|| {
            let host = headers.get(header::HOST).and_then(|host| host.to_str().ok());
            format!("http://{}", host.unwrap_or_default())
        })
    }
}

type Shared = axum::extract::State<Arc<App>>;
