//! Accepts connections, and winds them down.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::response::IntoResponse;
use futures::future::{Either, ready};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tenon_kernel::Kernel;
use tokio::net::{TcpListener, TcpStream, UnixListener};
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower_service::Service;

use crate::extract::Upload;
use crate::guard::Guard;
use crate::{App, mcp, openapi};

/// Further ones wait in the system's queue.
const MOST_CONNECTIONS: usize = 10_000;
/// For a request's headers, and so also for a connection that is kept alive with no request.
const HEADER_TIME: Duration = Duration::from_secs(75);
const LARGEST_HEAD: usize = 256 * 1024;
/// For requests in progress when the host is told to stop.
const GRACE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(100);

#[derive(Default)]
pub struct Options {
    /// Names by which clients reach the host, beside `localhost` and addresses.
    pub host_names: Vec<String>,
    /// Stops once no client has been connected for this long.
    pub idle_limit: Option<Duration>,
    /// Where `tenon mcp` may hand over its streams.
    pub socket: Option<UnixListener>,
}

/// Serves until `stop` is cancelled or the idle limit is reached.
pub async fn serve(
    kernel: Arc<Kernel>,
    listener: TcpListener,
    options: Options,
    stop: CancellationToken,
) {
    let guard = Arc::new(Guard::new(kernel.clone(), options.host_names));
    let app = Arc::new(App {
        kernel,
        sessions: Default::default(),
        connections: TaskTracker::new(),
        stopping: stop,
    });
    let router = openapi::router().with_state(app.clone());

    let accept = async {
        loop {
            match listener.accept().await {
                Ok((stream, _)) => drop(app.connections.spawn(converse(
                    stream,
                    router.clone(),
                    guard.clone(),
                    app.clone(),
                ))),
                Err(cause) => {
                    tracing::warn!("cannot accept a connection: {cause}");
                    sleep(PAUSE).await;
                }
            }
            while app.connections.len() >= MOST_CONNECTIONS {
                sleep(PAUSE).await;
            }
        }
    };
    tokio::select! {
        () = accept => {}
        () = accept_handovers(&app, options.socket) => {}
        () = app.stopping.cancelled() => {}
        () = until_idle(&app, &guard, options.idle_limit) => {}
    }
    drop(listener);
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

async fn converse(stream: TcpStream, router: Router, guard: Arc<Guard>, app: Arc<App>) {
    // Otherwise a reply that is written in two pieces waits 40 ms for the first to be acknowledged.
    let _ = stream.set_nodelay(true);
    let service = service_fn(move |mut request| match guard.admit(&mut request) {
        Ok(()) => Either::Left(router.clone().call(request)),
        Err(refusal) => {
            drop(Upload::new(axum::body::Body::new(request.into_body())));
            Either::Right(ready(Ok::<_, Infallible>(refusal.into_response())))
        }
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIME)
        .max_buf_size(LARGEST_HEAD)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    let mut connection = std::pin::pin!(connection);
    // A token of its own, since every poll locks the one that is waited on.
    let stopping = app.stopping.child_token();
    if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        let _ = connection.await;
    }
}

async fn until_idle(app: &App, guard: &Guard, limit: Option<Duration>) {
    let Some(limit) = limit else { return std::future::pending().await };
    app.kernel.until_ready().await;
    let mut last_seen = Instant::now();
    while last_seen.elapsed() < limit {
        sleep(limit / 10).await;
        if guard.take_visited() || !app.connections.is_empty() {
            last_seen = Instant::now();
        }
    }
}
