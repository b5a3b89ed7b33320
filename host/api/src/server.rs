//! Accepts connections, and winds them down.

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use futures::FutureExt;
use futures::future::join_all;
use http::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use ipnet::IpNet;
use tenon_agent::Agents;
use tenon_kernel::Kernel;
use tenon_peer::Peers;
use tenon_types::Rate;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream, UnixListener};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::guard::{Guard, Throttle};
use crate::{App, Console, Sites, Tls, mcp, openapi};

/// Further ones wait in the system's queue.
const MOST_CONNECTIONS: usize = 10_000;
/// For a request's headers, and so also for a connection that is kept alive with no request.
const HEADER_TIME: Duration = Duration::from_secs(75);
const LARGEST_HEAD: usize = 256 * 1024;
/// For requests in progress when the host is told to stop.
const GRACE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(100);
const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
const ANONYMOUS: Rate = Rate::new(300, Duration::from_secs(60));
const FAILED_SIGN_INS: Rate = Rate::new(10, Duration::from_secs(5 * 60));

#[derive(Default)]
pub struct Options {
    pub sites: Sites,
    pub console: Console,
    /// What links begin with, with no slash at its end. Absent, the address that a request came to.
    pub public_url: Option<String>,
    /// Those whose `X-Forwarded-For` is believed.
    pub proxies: Vec<IpNet>,
    /// Stops once no client has been connected for this long.
    pub idle_limit: Option<Duration>,
    /// Where `tenon mcp` may hand over its streams.
    pub socket: Option<UnixListener>,
}

/// Serves until `stop` is cancelled or the idle limit is reached.
pub async fn serve(
    kernel: Arc<Kernel>,
    agents: Agents,
    listeners: Vec<(TcpListener, Option<Tls>)>,
    options: Options,
    stop: CancellationToken,
) {
    let app = Arc::new(App {
        peers: Peers::new(kernel.clone(), agents.clone(), stop.clone()),
        kernel,
        agents,
        console: options.console,
        public_url: options.public_url,
        sessions: Default::default(),
        sign_ins: Throttle::new("failed sign-ins", FAILED_SIGN_INS),
        anonymous: Throttle::new("requests without a valid token", ANONYMOUS),
        connections: TaskTracker::new(),
        stopping: stop,
    });
    let front = Front {
        guard: Arc::new(Guard::new(app.clone(), options.sites, options.proxies)),
        router: openapi::router().with_state(app.clone()),
        app: app.clone(),
    };
    let accepting = listeners.into_iter().map(|(listener, tls)| front.accept(listener, tls));
    tokio::select! {
        _ = join_all(accepting) => {}
        () = accept_handovers(&app, options.socket) => {}
        () = app.stopping.cancelled() => {}
        () = until_idle(&app, &front.guard, options.idle_limit) => {}
    }
    app.stopping.cancel();
    app.connections.close();
    if timeout(GRACE, app.connections.wait()).await.is_err() {
        tracing::warn!("stopping with {} requests unfinished", app.connections.len());
    }
}

async fn accept_handovers(app: &Arc<App>, socket: Option<UnixListener>) {
    let Some(socket) = socket else { return std::future::pending().await };
    loop {
        match socket.accept().await {
            Ok((client, _)) if app.connections.len() < MOST_CONNECTIONS => {
                app.connections.spawn(mcp::take_over(app.clone(), client));
            }
            _ => sleep(PAUSE).await,
        }
    }
}

/// What each connection needs.
#[derive(Clone)]
struct Front {
    app: Arc<App>,
    guard: Arc<Guard>,
    router: Router,
}

impl Front {
    async fn accept(&self, listener: TcpListener, tls: Option<Tls>) {
        let connections = &self.app.connections;
        loop {
            match listener.accept().await {
                Ok((stream, peer)) => {
                    drop(connections.spawn(self.clone().greet(stream, peer.ip(), tls.clone())))
                }
                Err(cause) => {
                    tracing::warn!("cannot accept a connection: {cause}");
                    sleep(PAUSE).await;
                }
            }
            while connections.len() >= MOST_CONNECTIONS {
                sleep(PAUSE).await;
            }
        }
    }

    async fn greet(self, stream: TcpStream, peer: IpAddr, tls: Option<Tls>) {
        // Otherwise a reply that is written in two pieces waits 40 ms for the first to be acknowledged.
        let _ = stream.set_nodelay(true);
        let Some(Tls(acceptor)) = tls else { return self.converse(stream, peer).await };
        // Boxed, so that a plain connection does not carry the room for it.
        let encrypted = Box::pin(async {
            match timeout(HANDSHAKE_TIME, acceptor.accept(stream)).await {
                Ok(Ok(stream)) => self.converse(stream, peer).await,
                Ok(Err(cause)) => tracing::debug!("TLS with {peer} failed: {cause}"),
                Err(_) => tracing::debug!("TLS with {peer} took too long"),
            }
        });
        encrypted.await;
    }

    async fn converse(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
        peer: IpAddr,
    ) {
        let service = service_fn(|request: Request<Incoming>| {
            self.guard.answer(request.map(Body::new), peer, &self.router).map(Ok::<_, Infallible>)
        });
        let connection = http1::Builder::new()
            .timer(TokioTimer::new())
            .header_read_timeout(HEADER_TIME)
            .max_buf_size(LARGEST_HEAD)
            .serve_connection(TokioIo::new(stream), service)
            .with_upgrades();
        let mut connection = std::pin::pin!(connection);
        // A token of its own, since every poll locks the one that is waited on.
        let stopping = self.app.stopping.child_token();
        if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}

async fn until_idle(app: &App, guard: &Guard, limit: Option<Duration>) {
    let Some(limit) = limit else { return std::future::pending().await };
    app.kernel.until_ready().await;
    let mut last_seen = Instant::now();
    while last_seen.elapsed() < limit {
        sleep(limit / 10).await;
        if guard.take_visited() || !app.connections.is_empty() || !app.agents.is_idle() {
            last_seen = Instant::now();
        }
    }
}
