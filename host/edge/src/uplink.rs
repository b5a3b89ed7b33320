//! The host's end: it keeps both lanes to one edge open.

use std::convert::Infallible;
use std::error::Error;
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http::{Method, Request, StatusCode, header};
use http_body_util::{BodyExt, Empty, Limited};
use hyper::body::Incoming;
use hyper::server::conn::http2;
use hyper::service::service_fn;
use hyper::upgrade::{OnUpgrade, Upgraded};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use parking_lot::Mutex;
use rustls::ClientConfig;
use tenon_types::Concealed;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::{sleep, timeout};
use tokio_rustls::TlsConnector;
use tokio_util::sync::CancellationToken;
use url::Url;

use crate::reply::{self, Reply};
use crate::{
    CONNECTION_WINDOW, CONNECTIONS_LANE, DRAIN, Datagram, HANDSHAKE_TIME, HEARTBEAT, HOST_ID,
    PACKETS_LANE, PROTOCOL, STREAM_WINDOW, Stream, VISITOR, Visitor, packets,
};

const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(5);
const LARGEST_REFUSAL: usize = 4096;

/// Of this process.
static ID: LazyLock<u64> = LazyLock::new(|| fastrand::u64(..));

/// Why a lane has not opened, in words.
struct Failure(String);

impl<E: Error> From<E> for Failure {
    fn from(cause: E) -> Self {
        Self(cause.to_string())
    }
}

pub struct Uplink {
    pub url: Url,
    pub secret: Concealed,
    pub tls: Arc<ClientConfig>,
}

/// A client's connection.
pub struct Visit {
    pub visitor: Visitor,
    /// The edge is stopping, or the host is.
    pub leaving: CancellationToken,
    stream: OnUpgrade,
}

/// The host, as an edge's clients meet it.
pub trait Reception: Clone + Send + Sync + 'static {
    /// Gives whether there is room for it.
    fn receive(&self, visit: Visit) -> bool;

    /// Once. They outlast any one lane, so WebRTC's connections do too.
    fn connect_port(&self, arriving: mpsc::Receiver<Datagram>, leaving: mpsc::Sender<Datagram>);

    fn stopping(&self) -> &CancellationToken;
}

impl Visit {
    pub async fn stream(&mut self) -> Option<impl Stream + use<>> {
        (&mut self.stream).await.ok().map(TokioIo::new)
    }
}

impl Uplink {
    /// Until `finished`, which is once the host has answered its last request.
    pub async fn run(self, host: impl Reception, finished: CancellationToken) {
        let [(arrivals, arriving), (leaving, mut for_edge)] =
            [(); 2].map(|()| mpsc::channel(packets::BACKLOG));
        host.connect_port(arriving, leaving);
        let staying = Arc::new(Mutex::new(host.stopping().child_token()));
        let connections = async {
            let mut opened = None;
            while let Some(lane) = self.open(CONNECTIONS_LANE, &mut opened, &finished).await {
                tracing::info!("connected to the edge {}", self.url);
                let _ = serve(lane, host.clone(), staying.clone(), &finished).await;
                if !finished.is_cancelled() {
                    tracing::warn!("lost the edge {}", self.url);
                }
            }
        };
        let packets = async {
            let mut opened = None;
            while let Some(lane) = self.open(PACKETS_LANE, &mut opened, &finished).await {
                let arrive = |datagram| drop(arrivals.try_send(datagram));
                let exchange = packets::exchange(TokioIo::new(lane), &mut for_edge, arrive);
                finished.run_until_cancelled(exchange).await;
            }
        };
        tokio::join!(connections, packets);
    }

    /// Tries until it has the lane. `opened` is when it last had it.
    async fn open(
        &self,
        lane: &str,
        opened: &mut Option<Instant>,
        finished: &CancellationToken,
    ) -> Option<Upgraded> {
        let persist = async {
            // A lane that is lost as soon as it opens must not make this spin.
            if opened.is_some_and(|at| at.elapsed() < LONGEST_PAUSE) {
                sleep(Duration::from_secs(1)).await;
            }
            let (mut pause, mut told) = (FIRST_PAUSE, String::new());
            loop {
                match timeout(HANDSHAKE_TIME, self.dial(lane))
                    .await
                    .unwrap_or_else(|late| Err(late.into()))
                {
                    Ok(upgraded) => {
                        *opened = Some(Instant::now());
                        return upgraded;
                    }
                    Err(Failure(cause)) if lane == CONNECTIONS_LANE && cause != told => {
                        told = cause;
                        tracing::warn!(
                            "cannot reach the edge {}, and will go on trying: {told}",
                            self.url
                        );
                    }
                    Err(_) => {}
                }
                sleep(pause.mul_f32(0.5 + fastrand::f32() / 2.0)).await;
                pause = LONGEST_PAUSE.min(2 * pause);
            }
        };
        finished.run_until_cancelled(persist).await
    }

    async fn dial(&self, lane: &str) -> Result<Upgraded, Failure> {
        let name = self.url.host_str().unwrap_or_default().trim_matches(['[', ']']).to_owned();
        let stream =
            TcpStream::connect((&*name, self.url.port_or_known_default().unwrap_or(0))).await?;
        stream.set_nodelay(true)?;
        if self.url.scheme() != "https" {
            return self.upgrade(stream, lane).await;
        }
        let encrypting = TlsConnector::from(self.tls.clone()).connect(name.try_into()?, stream);
        self.upgrade(encrypting.await?, lane).await
    }

    async fn upgrade(
        &self,
        stream: impl Stream + 'static,
        lane: &str,
    ) -> Result<Upgraded, Failure> {
        let request = Request::get(lane)
            .header(header::HOST, self.url.authority())
            .header(header::AUTHORIZATION, format!("Bearer {}", self.secret.reveal()))
            .header(HOST_ID, *ID)
            .header(header::CONNECTION, "upgrade")
            .header(header::UPGRADE, PROTOCOL)
            .body(Empty::<Bytes>::new())?;
        let (mut sender, connection) =
            hyper::client::conn::http1::handshake(TokioIo::new(stream)).await?;
        let ask = async move {
            let response = sender.send_request(request).await?;
            let status = response.status();
            if status == StatusCode::SWITCHING_PROTOCOLS {
                return Ok(hyper::upgrade::on(response).await?);
            }
            let body = Limited::new(response.into_body(), LARGEST_REFUSAL).collect().await;
            let body = body.map(|it| it.to_bytes()).unwrap_or_default();
            let said: serde_json::Value = serde_json::from_slice(&body).unwrap_or_default();
            Err(Failure(match said["error"]["message"].as_str() {
                Some(why) if why.starts_with("the edge") => why.into(),
                _ => {
                    format!("it answered {status}, so this is not the port of its --tunnel-listen")
                }
            }))
        };
        tokio::join!(ask, connection.with_upgrades()).0
    }
}

async fn serve(
    lane: Upgraded,
    host: impl Reception,
    staying: Arc<Mutex<CancellationToken>>,
    finished: &CancellationToken,
) -> hyper::Result<()> {
    let service = service_fn(move |request| {
        std::future::ready(Ok::<_, Infallible>(answer(request, &host, &staying)))
    });
    let connection = http2::Builder::new(TokioExecutor::new())
        .timer(TokioTimer::new())
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .max_send_buf_size(STREAM_WINDOW as usize)
        .max_concurrent_streams(None)
        // What clients do must never end the tunnel.
        .max_pending_accept_reset_streams(crate::MOST_CONNECTIONS)
        .max_local_error_reset_streams(None)
        .keep_alive_interval(HEARTBEAT)
        .keep_alive_timeout(2 * HEARTBEAT)
        .serve_connection(lane, service);
    let mut connection = std::pin::pin!(connection);
    if let Some(ended) = finished.run_until_cancelled(connection.as_mut()).await {
        return ended;
    }
    connection.as_mut().graceful_shutdown();
    connection.await
}

fn answer(
    request: Request<Incoming>,
    host: &impl Reception,
    staying: &Mutex<CancellationToken>,
) -> Reply {
    let visitor = request.headers().get(VISITOR).filter(|_| request.method() == Method::CONNECT);
    reply::empty(match visitor.and_then(|it| serde_json::from_slice(it.as_bytes()).ok()) {
        Some(visitor) => {
            let leaving = staying.lock().clone();
            match host.receive(Visit { visitor, leaving, stream: hyper::upgrade::on(request) }) {
                true => StatusCode::OK,
                false => StatusCode::SERVICE_UNAVAILABLE,
            }
        }
        None if request.uri().path() == DRAIN => {
            std::mem::replace(&mut *staying.lock(), host.stopping().child_token()).cancel();
            StatusCode::NO_CONTENT
        }
        None => StatusCode::NOT_FOUND,
    })
}
