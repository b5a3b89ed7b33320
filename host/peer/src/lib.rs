//! The host's end of the peer protocol. It only translates: a call goes to the very route that HTTP
//! would reach, and rights are the kernel's.

pub mod audio;
mod greeting;
mod ice_servers;
mod offers;
mod routes;
mod session;
mod switchboard;
mod tools;
mod voice;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tenon_agent::Agents;
use tenon_kernel::Kernel;
use tenon_link::{Carrier, End, Link, Room};
use tenon_observe::metrics::{PEER_CONNECTIONS, PEERS};
use tenon_types::peer::OVER_WEBSOCKET;
use tenon_types::{Code, Error};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use crate::greeting::Greeting;
pub use crate::ice_servers::IceServers;
pub use crate::offers::Answered;
pub use crate::routes::{Reply, RequestBody, Routes};
use crate::session::Session;
pub use crate::switchboard::Switchboard;

const USUAL_PATIENCE: Duration = Duration::from_secs(60);

/// What all connections share.
pub struct Peers {
    kernel: Arc<Kernel>,
    agents: Agents,
    fallbacks: voice::Fallbacks,
    offers: Mutex<offers::Offers>,
    pub switchboard: Arc<Switchboard>,
}

/// What the request tells of a peer.
pub struct Arrival {
    pub workspace: String,
    pub from: IpAddr,
    pub routes: Arc<dyn Routes>,
    /// The host is stopping, or the edge that the peer has come through.
    pub stopping: CancellationToken,
}

/// What a transport means for the conversation on it.
struct Channel {
    /// Stands for it in what a device signs.
    binding: String,
    has_track: bool,
}

impl Peers {
    pub fn new(kernel: Arc<Kernel>, agents: Agents) -> Arc<Self> {
        let (fallbacks, offers, switchboard) = Default::default();
        Arc::new(Self { kernel, agents, fallbacks, offers, switchboard })
    }

    /// Serves a connection that has been upgraded, until it ends.
    pub async fn serve_websocket(
        self: Arc<Self>,
        connection: impl AsyncRead + AsyncWrite + Unpin,
        arrival: Arrival,
    ) {
        let channel = Channel { binding: OVER_WEBSOCKET.into(), has_track: false };
        self.serve(arrival, channel, |carrier| carrier.on_websocket(connection)).await;
    }

    async fn serve<F: Future<Output = ()>>(
        self: Arc<Self>,
        arrival: Arrival,
        channel: Channel,
        carry: impl FnOnce(Carrier) -> F,
    ) {
        let (link, outbox) = Link::new(End::Host, Room::USUAL);
        let ((arrivals, mut incoming), patience) =
            (mpsc::channel(16), watch::Sender::new(USUAL_PATIENCE));
        let carrier = Carrier {
            end: End::Host,
            link: link.clone(),
            outbox,
            incoming: arrivals,
            patience: patience.subscribe(),
        };
        let converse = async {
            let greeting = Greeting { link: &link, incoming: &mut incoming, patience: &patience };
            let presence = Box::pin(greeting.exchange(&self.kernel, &arrival, &channel.binding));
            let presence = presence.await?;
            arrival.routes.welcome();
            let transport = if channel.binding == OVER_WEBSOCKET { "websocket" } else { "webrtc" };
            PEER_CONNECTIONS.with([transport]).add(1);
            let _connected = PEERS.with([transport]).count();
            Session::new(self.clone(), presence, &arrival, link.clone(), channel.has_track)
                .run(incoming)
                .await
        };
        let stopping = arrival.stopping.child_token();
        // A run may be waiting for one of the peer's tools.
        let stopped = async {
            stopping.cancelled().await;
            self.kernel.until_drained().await;
        };
        let attend = async {
            let cause = tokio::select! {
                Err(cause) = converse => cause,
                cause = link.closed() => cause,
                () = stopped => {
                    Error::new(Code::Unavailable, "the host is stopping, or its edge is")
                }
            };
            tracing::debug!("a peer of `{}` has gone: {cause}", arrival.workspace);
            link.close(cause);
        };
        tokio::join!(carry(carrier), attend);
    }
}
