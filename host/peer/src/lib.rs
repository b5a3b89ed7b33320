//! The host's end of the peer protocol. It only translates: a call goes to the very route that HTTP
//! would reach, and rights are the kernel's.

pub mod audio;
mod greeting;
mod routes;
mod session;
mod tools;
mod voice;

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use tenon_agent::Agents;
use tenon_kernel::Kernel;
use tenon_link::websocket::Carrier;
use tenon_link::{End, Link, Room};
use tenon_types::peer::OVER_WEBSOCKET;
use tenon_types::{Code, Error};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use crate::greeting::Greeting;
pub use crate::routes::{Reply, RequestBody, Routes};
use crate::session::Session;

const USUAL_PATIENCE: Duration = Duration::from_secs(60);

/// What all connections share.
pub struct Peers {
    kernel: Arc<Kernel>,
    agents: Agents,
    fallbacks: voice::Fallbacks,
    stopping: CancellationToken,
}

impl Peers {
    pub fn new(kernel: Arc<Kernel>, agents: Agents, stopping: CancellationToken) -> Arc<Self> {
        Arc::new(Self { kernel, agents, fallbacks: Default::default(), stopping })
    }

    /// Serves a connection that has been upgraded, until it ends.
    pub async fn serve_websocket(
        self: Arc<Self>,
        connection: impl AsyncRead + AsyncWrite + Unpin,
        workspace: &str,
        from: IpAddr,
        routes: Arc<dyn Routes>,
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
            let presence =
                Box::pin(greeting.exchange(&self.kernel, workspace, OVER_WEBSOCKET, from)).await?;
            routes.welcome();
            Session::new(self.clone(), presence, workspace, link.clone(), routes)
                .run(incoming)
                .await
        };
        let stopping = self.stopping.child_token();
        let attend = async {
            let cause = tokio::select! {
                Err(cause) = converse => cause,
                cause = link.closed() => cause,
                () = stopping.cancelled() => Error::new(Code::Unavailable, "the host is stopping"),
            };
            tracing::debug!("a peer of `{workspace}` has gone: {cause}");
            link.close(cause);
        };
        tokio::join!(carrier.carry(connection), attend);
    }
}
