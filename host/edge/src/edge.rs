//! The edge's life: it takes a host's lanes and its clients, and drains when it is told to stop.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::{HeaderValue, Request, StatusCode, header};
use http_body_util::Empty;
use hyper::body::Incoming;
use hyper::client::conn::http2::{self, SendRequest};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use parking_lot::Mutex;
use tenon_types::{Concealed, Digest, Error, WebRtcPort};
use tokio::net::{TcpListener, TcpStream, UdpSocket};
use tokio::sync::{Semaphore, mpsc};
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use crate::relay::Relay;
use crate::reply::{self, Reply};
use crate::{
    CONNECTION_WINDOW, CONNECTIONS_LANE, DRAIN, Datagram, HANDSHAKE_TIME, HEARTBEAT, HOST_ID,
    PACKETS_LANE, PROTOCOL, STREAM_WINDOW, Stream, packets,
};

/// Connections that are being told that they cannot stay, or that have yet to show the secret.
const MOST_WAITING: usize = 1024;
/// For WebRTC peers to confirm their goodbyes.
const PARTING: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(100);

pub(crate) type Tunnel = SendRequest<Empty<Bytes>>;

pub struct Edge {
    pub clients: TcpListener,
    pub packets: UdpSocket,
    pub port: WebRtcPort,
    /// Where the host connects.
    pub hosts: TcpListener,
    /// For both listeners.
    pub tls: Option<TlsAcceptor>,
    pub secret: Concealed,
    pub most_connections: usize,
    /// For requests in progress when it is told to stop.
    pub drain_time: Duration,
}

pub(crate) struct Shared {
    pub(crate) port: WebRtcPort,
    pub(crate) tunnel: Mutex<Option<Tunnel>>,
    pub(crate) most_connections: usize,
    pub(crate) connections: TaskTracker,
    pub(crate) stopping: CancellationToken,
    tls: Option<TlsAcceptor>,
    /// Of the whole `Authorization`, so that comparing tells nothing of it.
    secret: Digest,
    relay: Relay,
    for_host: tokio::sync::Mutex<mpsc::Receiver<Datagram>>,
    lanes: Mutex<Lanes>,
}

#[derive(Default)]
struct Lanes {
    host: Option<HeaderValue>,
    /// One replaces the last of its kind, which the host may not have been able to close.
    tasks: [Option<AbortOnDropHandle<()>>; 2],
}

impl Edge {
    pub async fn serve(self, stopping: CancellationToken) {
        let (to_host, for_host) = mpsc::channel(packets::BACKLOG);
        let edge = Arc::new(Shared {
            port: self.port,
            tunnel: Mutex::default(),
            most_connections: self.most_connections,
            connections: TaskTracker::new(),
            stopping,
            tls: self.tls,
            secret: Digest::of(format!("Bearer {}", self.secret.reveal())),
            relay: Relay::new(self.packets),
            for_host: for_host.into(),
            lanes: Mutex::default(),
        });
        let [refused, unproven] = [(); 2].map(|()| Arc::new(Semaphore::new(MOST_WAITING)));
        let live = async {
            let clients = accept(self.clients, |stream| edge.take_client(stream, &refused));
            let hosts = accept(self.hosts, |stream| {
                if let Ok(place) = unproven.clone().try_acquire_owned() {
                    let greeted = edge.clone().greet_host(stream);
                    tokio::spawn(async { (greeted.await, place) });
                }
            });
            edge.stopping.run_until_cancelled(async { tokio::join!(clients, hosts) }).await;
            edge.connections.close();
            if timeout(self.drain_time, edge.drain()).await.is_err() {
                tracing::warn!("stopping with {} connections open", edge.connections.len());
            }
        };
        tokio::select! {
            () = edge.relay.listen(to_host) => {}
            () = live => {}
        }
        *edge.lanes.lock() = Default::default();
    }
}

async fn accept(listener: TcpListener, take: impl Fn(TcpStream)) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => {
                let _ = stream.set_nodelay(true);
                take(stream);
            }
            Err(cause) => {
                tracing::warn!("cannot accept a connection: {cause}");
                sleep(PAUSE).await;
            }
        }
    }
}

impl Shared {
    pub(crate) async fn secure(&self, stream: TcpStream) -> Option<Box<dyn Stream>> {
        match &self.tls {
            Some(tls) => {
                Some(Box::new(timeout(HANDSHAKE_TIME, tls.accept(stream)).await.ok()?.ok()?))
            }
            None => Some(Box::new(stream)),
        }
    }

    async fn drain(&self) {
        let (tunnel, request) =
            (self.tunnel.lock().clone(), Request::post(format!("http://host{DRAIN}")));
        if let (Some(mut tunnel), Ok(request)) = (tunnel, request.body(Empty::new())) {
            let _ = tunnel.send_request(request).await;
        }
        let parting = if self.relay.has_clients() { PARTING } else { Duration::ZERO };
        tokio::join!(self.connections.wait(), sleep(parting));
    }

    async fn greet_host(self: Arc<Self>, stream: TcpStream) {
        if let Some(stream) = self.secure(stream).await {
            reply::answer_once(stream, move |request| self.open_lane(request)).await;
        }
    }

    fn open_lane(self: &Arc<Self>, request: Request<Incoming>) -> Reply {
        let field = |name| request.headers().get(name).map(HeaderValue::as_bytes);
        let lane =
            [CONNECTIONS_LANE, PACKETS_LANE].iter().position(|it| request.uri().path() == *it);
        let Some(lane) = lane.filter(|_| field(header::UPGRADE) == Some(PROTOCOL.as_bytes()))
        else {
            return reply::refusal(&Error::not_found(
                "this port is for a host's tunnel, and not for clients",
            ));
        };
        if field(header::AUTHORIZATION).map(Digest::of) != Some(self.secret) {
            return reply::refusal(&Error::unauthorized("the edge has another TENON_EDGE_SECRET"));
        }
        let (mut lanes, host) = (self.lanes.lock(), request.headers().get(HOST_ID).cloned());
        if lanes.host != host && lanes.tasks.iter().flatten().any(|task| !task.is_finished()) {
            return reply::refusal(&Error::conflict("the edge serves another host"));
        }
        lanes.host = host;
        let (edge, upgraded) = (self.clone(), hyper::upgrade::on(request));
        let task = match lane {
            0 => tokio::spawn(edge.carry_connections(upgraded)),
            _ => tokio::spawn(edge.carry_packets(upgraded)),
        };
        lanes.tasks[lane] = Some(AbortOnDropHandle::new(task));
        let mut reply = reply::empty(StatusCode::SWITCHING_PROTOCOLS);
        let fields = [(header::CONNECTION, "upgrade"), (header::UPGRADE, PROTOCOL)];
        reply.headers_mut().extend(fields.map(|(name, it)| (name, HeaderValue::from_static(it))));
        reply
    }

    async fn carry_connections(self: Arc<Self>, lane: OnUpgrade) {
        let mut builder = http2::Builder::new(TokioExecutor::new());
        builder
            .timer(TokioTimer::new())
            .initial_stream_window_size(STREAM_WINDOW)
            .initial_connection_window_size(CONNECTION_WINDOW)
            .max_send_buf_size(STREAM_WINDOW as usize)
            .max_local_error_reset_streams(None)
            .keep_alive_interval(HEARTBEAT)
            .keep_alive_timeout(2 * HEARTBEAT)
            .keep_alive_while_idle(true);
        let Ok(lane) = lane.await else { return };
        let Ok((tunnel, connection)) = builder.handshake(lane).await else { return };
        *self.tunnel.lock() = Some(tunnel);
        tracing::info!("a host has connected");
        let _ = connection.await;
        tracing::warn!("the host has gone");
    }

    async fn carry_packets(self: Arc<Self>, lane: OnUpgrade) {
        let (Ok(lane), mut for_host) = (lane.await, self.for_host.lock().await) else { return };
        let _ =
            packets::exchange(TokioIo::new(lane), &mut for_host, |it| self.relay.send(it)).await;
    }
}
