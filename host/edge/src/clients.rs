//! A client's connection, whose bytes go to the host as they are.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use http::{Request, StatusCode};
use http_body_util::{BodyExt, Empty};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use tenon_types::{Code, Error, WebRtcPort};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use tokio::time::timeout;

use crate::edge::Shared;
use crate::{HANDSHAKE_TIME, Stream, VISITOR, Visitor, reply};

/// For either side to take a piece.
const LONGEST_STALL: Duration = Duration::from_secs(300);
const PIECE: usize = 16 * 1024;

impl Shared {
    /// With too many already being refused, one that finds no room is closed.
    pub(crate) fn take_client(self: &Arc<Self>, stream: TcpStream, refused: &Arc<Semaphore>) {
        let edge = self.clone();
        if self.connections.len() < self.most_connections {
            self.connections.spawn(async move { edge.forward(stream).await });
        } else if let Ok(place) = refused.clone().try_acquire_owned() {
            tokio::spawn(async move {
                let full =
                    format!("the edge is full: it takes {} connections", edge.most_connections);
                refuse(edge.secure(stream).await?, full).await;
                Some(place)
            });
        }
    }

    async fn forward(&self, stream: TcpStream) -> Option<()> {
        let mut first = [0];
        let peeked = timeout(HANDSHAKE_TIME, stream.peek(&mut first));
        self.stopping.run_until_cancelled(peeked).await?.ok()?.ok().filter(|length| *length > 0)?;
        let visitor = Visitor {
            from: stream.peer_addr().ok()?,
            is_ice: WebRtcPort::begins_ice(first[0]),
            addresses: self.port.addresses(stream.local_addr().ok()?.ip()),
        };
        let client = if visitor.is_ice { Box::new(stream) } else { self.secure(stream).await? };
        match self.reach_host(&visitor).await {
            Ok(host) => splice(client, host).await,
            Err(why) => refuse(client, why.into()).await,
        }
        Some(())
    }

    async fn reach_host(&self, visitor: &Visitor) -> Result<impl Stream + use<>, &'static str> {
        const ALONE: &str = "no host is connected to this edge";
        let mut tunnel = self.tunnel.lock().clone().ok_or(ALONE)?;
        let request =
            Request::connect("host:80").header(VISITOR, serde_json::json!(visitor).to_string());
        let request = request.body(Empty::new()).map_err(|_| ALONE)?;
        let response = tunnel.send_request(request).await.map_err(|_| ALONE)?;
        if response.status() != StatusCode::OK {
            return Err("the host is full, or is stopping");
        }
        hyper::upgrade::on(response).await.map(TokioIo::new).map_err(|_| ALONE)
    }
}

async fn refuse(client: Box<dyn Stream>, why: String) {
    let error = Error::new(Code::Unavailable, why);
    let answer = move |request: Request<Incoming>| {
        let preflight = reply::to_preflight(&request);
        // A client that is still sending would see a reset and not the refusal.
        let mut body = request.into_body();
        tokio::spawn(async move { while let Some(Ok(_)) = body.frame().await {} });
        preflight.unwrap_or_else(|| reply::refusal(&error))
    };
    reply::answer_once(client, answer).await;
}

/// The host ends it, so its last reply arrives even if it has stopped reading.
async fn splice(client: impl Stream, host: impl Stream) {
    let ((from_client, to_client), (from_host, to_host)) =
        (tokio::io::split(client), tokio::io::split(host));
    let up = async {
        pump(from_client, to_host).await;
        std::future::pending().await
    };
    tokio::select! {
        () = up => {}
        () = pump(from_host, to_client) => {}
    }
}

async fn pump(mut from: impl AsyncRead + Unpin, mut to: impl AsyncWrite + Unpin) {
    let copy = async {
        let mut piece = Vec::with_capacity(PIECE);
        while from.read_buf(&mut piece).await? > 0 {
            let write = async { to.write_all(&piece).await.and(to.flush().await) };
            timeout(LONGEST_STALL, write).await??;
            piece.clear();
        }
        io::Result::Ok(())
    };
    let _ = copy.await;
    let _ = timeout(HANDSHAKE_TIME, to.shutdown()).await;
}
