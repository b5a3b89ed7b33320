//! An [`Edge`] takes clients' connections and packets, and passes them to a host through a tunnel that the
//! host's [`Uplink`] has opened. It depends on nothing that holds data or decides rights.
//!
//! The tunnel has two lanes, so that a download never delays speech. On one, the edge is an HTTP/2 client,
//! and each client's connection is a `CONNECT` stream of bytes. The other carries UDP's packets.

mod clients;
mod edge;
mod packets;
mod relay;
mod reply;
mod uplink;

use std::net::SocketAddr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncWrite};

pub use crate::edge::Edge;
pub use crate::packets::Datagram;
// For tests/fuzz.
#[doc(hidden)]
pub use crate::packets::{decode as decode_packet, encode as encode_packet};
pub use crate::uplink::{Reception, Uplink, Visit};

/// A host takes no more from all its edges. Their streams' windows all fit the connection's, so one that is
/// not read never holds up another.
pub const MOST_CONNECTIONS: usize = 9000;
const STREAM_WINDOW: u32 = 128 * 1024;
const CONNECTION_WINDOW: u32 = i32::MAX.cast_unsigned();

/// What `Upgrade` names.
const PROTOCOL: &str = "tenon-edge-1";
const CONNECTIONS_LANE: &str = "/connections";
const PACKETS_LANE: &str = "/packets";
/// The edge's request for the host to let its clients go.
const DRAIN: &str = "/drain";
/// The header that tells one host from another.
const HOST_ID: &str = "tenon-host";
/// The header that holds a [`Visitor`], as JSON.
const VISITOR: &str = "tenon-visitor";

const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// A lane that has not answered for a further two of these is lost.
const HEARTBEAT: Duration = Duration::from_secs(5);

/// What the edge knows of a client.
#[derive(Serialize, Deserialize)]
pub struct Visitor {
    pub from: SocketAddr,
    /// It speaks ICE-TCP, and not HTTP.
    pub is_ice: bool,
    /// Where its WebRTC packets can reach the edge.
    pub addresses: Vec<SocketAddr>,
}

/// A connection, with TLS or without.
pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}
