//! One connection, from a listener or from an edge.

use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use futures::FutureExt;
use http::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tenon_edge::{Datagram, Reception, Stream, Visit, Visitor};
use tenon_types::WebRtcPort;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tracing::Instrument;

use crate::guard::Guard;
use crate::{App, Tls, visit};

/// For a request's headers, and so also for a connection that is kept alive with no request.
const HEADER_TIME: Duration = Duration::from_secs(75);
const LARGEST_HEAD: usize = 256 * 1024;
const HANDSHAKE_TIME: Duration = Duration::from_secs(10);

/// What each connection needs.
#[derive(Clone)]
pub(crate) struct Front {
    pub(crate) app: Arc<App>,
    pub(crate) guard: Arc<Guard>,
    pub(crate) router: Router,
    pub(crate) port: Arc<WebRtcPort>,
}

/// What a listener takes beside ICE-TCP.
#[derive(Clone)]
pub(crate) enum Speaks {
    Http,
    Https(Tls),
    NothingElse,
}

/// The way by which a connection has come.
#[derive(Clone)]
pub(crate) struct Entrance {
    pub(crate) from: IpAddr,
    /// Where its client's WebRTC packets should go.
    pub(crate) addresses: Vec<SocketAddr>,
    pub(crate) closing: CancellationToken,
    /// It came when the host had all the connections that it may, and gets one refusal.
    pub(crate) is_surplus: bool,
}

impl Front {
    pub(crate) async fn greet(
        self,
        stream: TcpStream,
        from: SocketAddr,
        speaks: Speaks,
        is_surplus: bool,
    ) -> Option<()> {
        // Otherwise a reply that is written in two pieces waits 40 ms for the first to be acknowledged.
        let _ = stream.set_nodelay(true);
        let (closing, mut first) = (self.app.stopping.child_token(), [0]);
        closing
            .run_until_cancelled(timeout(HEADER_TIME, stream.peek(&mut first)))
            .await?
            .ok()?
            .ok()?;
        if WebRtcPort::begins_ice(first[0]) {
            if is_surplus {
                return None;
            }
            Box::pin(self.app.peers.switchboard.serve_tcp(stream, from, &closing)).await;
            return Some(());
        }
        let addresses = self.port.addresses(stream.local_addr().ok()?.ip());
        let entrance = Entrance { from: from.ip(), addresses, closing, is_surplus };
        match speaks {
            Speaks::Http => self.converse(stream, entrance).await,
            // Boxed, so that a plain connection does not carry the room for it.
            Speaks::Https(tls) => Box::pin(self.converse_in_private(stream, tls, entrance)).await,
            Speaks::NothingElse => {}
        }
        Some(())
    }

    async fn converse_in_private(&self, stream: TcpStream, Tls(tls): Tls, entrance: Entrance) {
        match timeout(HANDSHAKE_TIME, tls.accept(stream)).await {
            Ok(Ok(stream)) => self.converse(stream, entrance).await,
            Ok(Err(cause)) => tracing::debug!("TLS with {} failed: {cause}", entrance.from),
            Err(_) => tracing::debug!("TLS with {} took too long", entrance.from),
        }
    }

    async fn converse(&self, stream: impl Stream + 'static, entrance: Entrance) {
        let service = service_fn(|request: Request<Incoming>| {
            let visit = visit::Visit::begin(&request);
            self.guard
                .answer(request.map(Body::new), &entrance, &self.router)
                .instrument(visit.span())
                .map(|response| Ok::<_, Infallible>(visit.end_on_http(response)))
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIME)
            .max_buf_size(LARGEST_HEAD)
            .keep_alive(!entrance.is_surplus)
            .serve_connection(TokioIo::new(stream), service)
            .with_upgrades();
        let mut connection = std::pin::pin!(connection);
        if entrance.closing.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }

    async fn welcome(self, mut visit: Visit) {
        let Some(stream) = visit.stream().await else { return };
        // A token of its own, since every poll locks the one that is waited on.
        let (Visitor { from, is_ice, addresses }, closing) =
            (visit.visitor, visit.leaving.child_token());
        match is_ice {
            true => self.app.peers.switchboard.serve_tcp(stream, from, &closing).await,
            false => {
                let entrance = Entrance { from: from.ip(), addresses, closing, is_surplus: false };
                self.converse(stream, entrance).await;
            }
        }
    }
}

impl Reception for Front {
    fn receive(&self, visit: Visit) -> bool {
        let has_room = self.app.has_room_to_spare() && !self.app.stopping.is_cancelled();
        has_room.then(|| self.app.connections.spawn(self.clone().welcome(visit))).is_some()
    }

    fn connect_port(&self, arriving: mpsc::Receiver<Datagram>, leaving: mpsc::Sender<Datagram>) {
        tokio::spawn(self.app.peers.switchboard.clone().serve_edge(arriving, leaving));
    }

    fn stopping(&self) -> &CancellationToken {
        &self.app.stopping
    }
}
