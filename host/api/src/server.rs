//! Accepts connections, and winds them down.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use ipnet::IpNet;
use tenon_agent::Agents;
use tenon_edge::Uplink;
use tenon_kernel::Kernel;
use tenon_peer::{IceServers, Peers};
use tenon_types::{Rate, WebRtcPort};
use tokio::net::{TcpListener, UdpSocket, UnixListener};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use crate::connection::{Front, Speaks};
use crate::guard::{Guard, Throttle};
use crate::{App, Console, Sites, Tls, mcp, openapi};

/// For the last replies to pass an edge.
const PARTING: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(100);
/// For a connection that is one too many to send its request and take its refusal.
const SURPLUS_TIME: Duration = Duration::from_secs(2);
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
    /// Once it is told to stop, it goes on serving for this long, and says that it is not ready.
    pub drain_notice: Duration,
    /// After that, for the requests and the steps of runs that are under way.
    pub drain: Duration,
    /// Where `tenon mcp` may hand over its streams.
    pub socket: Option<UnixListener>,
    pub edges: Vec<Uplink>,
}

pub struct WebRtc {
    pub port: WebRtcPort,
    pub socket: UdpSocket,
    /// For ICE-TCP, where the port is not one of HTTP's.
    pub listener: Option<TcpListener>,
    pub ice_servers: IceServers,
}

/// Serves until `stop` is cancelled or the idle limit is reached.
pub async fn serve(
    kernel: Arc<Kernel>,
    agents: Agents,
    listeners: Vec<(TcpListener, Option<Tls>)>,
    webrtc: WebRtc,
    options: Options,
    stop: CancellationToken,
) {
    let app = Arc::new(App {
        peers: Peers::new(kernel.clone(), agents.clone()),
        ice_servers: webrtc.ice_servers,
        kernel,
        agents,
        console: options.console,
        public_url: options.public_url,
        sessions: Default::default(),
        sign_ins: Throttle::new("failed sign-ins", FAILED_SIGN_INS),
        anonymous: Throttle::new("requests without a valid token", ANONYMOUS),
        connections: TaskTracker::new(),
        stopping: CancellationToken::new(),
    });
    let front = Front {
        guard: Arc::new(Guard::new(app.clone(), options.sites, options.proxies)),
        router: openapi::router().with_state(app.clone()),
        app: app.clone(),
        port: Arc::new(webrtc.port),
    };
    // These go on while the host is stopping, for its last replies and its goodbyes.
    let packets = app.peers.switchboard.clone().serve_udp(webrtc.socket);
    let (_packets, finished) =
        (AbortOnDropHandle::new(tokio::spawn(packets)), CancellationToken::new());
    let uplinks = options.edges.into_iter().map(|it| it.run(front.clone(), finished.clone()));
    let uplinks = JoinSet::from_iter(uplinks);

    let listeners =
        listeners.into_iter().map(|(it, tls)| (it, tls.map_or(Speaks::Http, Speaks::Https)));
    let listeners = listeners.chain(webrtc.listener.map(|it| (it, Speaks::NothingElse)));
    let accepting = listeners.map(|(listener, speaks)| accept(&front, listener, speaks));
    let notice = async {
        stop.cancelled().await;
        app.kernel.begin_drain();
        sleep(options.drain_notice).await;
    };
    tokio::select! {
        _ = join_all(accepting) => {}
        () = accept_handovers(&app, options.socket) => {}
        () = app.sessions.sweep(&app.kernel) => {}
        () = notice => {}
        () = until_idle(&app, &front.guard, options.idle_limit) => {}
    }
    stop.cancel();
    app.kernel.begin_drain();
    app.stopping.cancel();
    app.connections.close();
    let drained = async {
        app.connections.wait().await;
        app.kernel.until_drained().await;
    };
    if timeout(options.drain, drained).await.is_err() {
        let time = options.drain;
        tracing::warn!("cutting off what has not ended in {time:?}; --drain gives it longer");
    }
    finished.cancel();
    let _ = timeout(PARTING, uplinks.join_all()).await;
}

async fn accept_handovers(app: &Arc<App>, socket: Option<UnixListener>) {
    let Some(socket) = socket else { return std::future::pending().await };
    loop {
        match socket.accept().await {
            Ok((client, _)) if app.has_room() => {
                app.connections.spawn(mcp::take_over(app.clone(), client));
            }
            _ => sleep(PAUSE).await,
        }
    }
}

async fn accept(front: &Front, listener: TcpListener, speaks: Speaks) {
    loop {
        match listener.accept().await {
            Ok((stream, from)) => {
                let (connections, is_surplus) = (&front.app.connections, !front.app.has_room());
                let greeting = front.clone().greet(stream, from, speaks.clone(), is_surplus);
                if is_surplus {
                    connections.spawn(timeout(SURPLUS_TIME, greeting));
                } else {
                    connections.spawn(greeting);
                }
            }
            Err(cause) => {
                tracing::warn!("cannot accept a connection: {cause}");
                sleep(PAUSE).await;
            }
        }
        while !front.app.has_room_to_refuse() {
            sleep(PAUSE).await;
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
