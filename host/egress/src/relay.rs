//! A proxy on loopback, by which a library that has its own HTTP client passes egress too.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use http::{Method, Request, Response, StatusCode, Uri, header};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use parking_lot::Mutex;
use tenon_types::Digest;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio_util::task::AbortOnDropHandle;

use crate::{Body, Client, Error, Timeouts};

const MOST_CONNECTIONS: usize = 64;

/// It stops, with all its connections, when it is dropped.
pub struct Relay {
    address: SocketAddr,
    password: String,
    shared: Arc<Shared>,
    _serving: AbortOnDropHandle<()>,
}

pub struct RelayTerms {
    /// Bytes that may come in through one tunnel, or with one plain response.
    pub allowance: u64,
    pub allows_plain_http: bool,
}

struct Shared {
    client: Client,
    /// Of the whole header, so that comparing takes no longer for a closer guess.
    credentials: Digest,
    terms: RelayTerms,
    failure: Mutex<Option<Error>>,
}

/// Begins once the answer to CONNECT has been sent.
type Tunnel = Mutex<Option<(OnUpgrade, TcpStream)>>;

impl Relay {
    pub async fn start(client: Client, terms: RelayTerms) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(io::Error::other)?;
        let password = hex::encode(random);
        let login = BASE64_STANDARD.encode(format!("tenon:{password}"));
        let shared = Arc::new(Shared {
            client,
            credentials: Digest::of(format!("Basic {login}")),
            terms,
            failure: Mutex::default(),
        });
        let address = listener.local_addr()?;
        let serving = AbortOnDropHandle::new(tokio::spawn(shared.clone().serve(listener)));
        Ok(Self { address, password, shared, _serving: serving })
    }

    /// With its credentials.
    pub fn url(&self) -> String {
        format!("http://tenon:{}@{}", self.password, self.address)
    }

    /// Why a request last failed. A proxy's client learns only that it did.
    pub fn take_failure(&self) -> Option<Error> {
        self.shared.failure.lock().take()
    }
}

impl Shared {
    async fn serve(self: Arc<Self>, listener: TcpListener) {
        let mut connections = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = listener.accept(), if connections.len() < MOST_CONNECTIONS => {
                    let Ok((stream, _)) = accepted else { return };
                    connections.push(self.attend(stream));
                }
                Some(()) = connections.next() => {}
            }
        }
    }

    async fn attend(&self, stream: TcpStream) {
        let tunnel = Tunnel::default();
        let service = service_fn(|request| self.answer(request, &tunnel));
        let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
        let _ = connection.with_upgrades().await;
        if let Some((upgrade, server)) = tunnel.into_inner() {
            let _ = self.carry(upgrade, server).await;
        }
    }

    async fn answer(
        &self,
        mut request: Request<Incoming>,
        tunnel: &Tunnel,
    ) -> Result<Response<Body>, Infallible> {
        let given = request.headers_mut().remove(header::PROXY_AUTHORIZATION);
        let answered = match *request.method() {
            // Every user of the machine can reach this port, and a tunnel may carry our login to
            // the company's proxy. Plain HTTP has none, and reqwest omits ours after a redirect.
            Method::CONNECT if given.map(Digest::of) != Some(self.credentials) => {
                Ok(empty(StatusCode::PROXY_AUTHENTICATION_REQUIRED))
            }
            Method::CONNECT => self.open(request, tunnel).await,
            _ => self.forward(request).await,
        };
        Ok(answered.unwrap_or_else(|failure| {
            *self.failure.lock() = Some(failure);
            empty(StatusCode::BAD_GATEWAY)
        }))
    }

    async fn forward(&self, request: Request<Incoming>) -> Result<Response<Body>, Error> {
        let request = self.client.check(request.map(Body::new))?;
        if !self.terms.allows_plain_http {
            let to = request.destination();
            return Err(Error::BadRequest(format!("it leads to {to} in plain HTTP")));
        }
        let response = self.client.send(request, Timeouts::default()).await?;
        Ok(response.map(|body| body.limit(self.terms.allowance)))
    }

    async fn open(
        &self,
        request: Request<Incoming>,
        tunnel: &Tunnel,
    ) -> Result<Response<Body>, Error> {
        let to = format!("https://{}/", request.uri()).parse::<Uri>();
        let to = to.map_err(|fault| Error::BadRequest(fault.to_string()))?;
        let server = self.client.connect(to).await?;
        *tunnel.lock() = Some((hyper::upgrade::on(request), server));
        Ok(empty(StatusCode::OK))
    }

    async fn carry(&self, upgrade: OnUpgrade, mut server: TcpStream) -> io::Result<()> {
        let client = TokioIo::new(upgrade.await.map_err(io::Error::other)?);
        let (mut from_client, mut to_client) = tokio::io::split(client);
        let (from_server, mut to_server) = server.split();
        let limit = self.terms.allowance;
        let inward = async {
            if tokio::io::copy(&mut from_server.take(limit), &mut to_client).await? == limit {
                *self.failure.lock() = Some(Error::TooLarge { limit });
            }
            to_client.shutdown().await
        };
        tokio::select! {
            ended = inward => ended,
            ended = tokio::io::copy(&mut from_client, &mut to_server) => ended.map(drop),
        }
    }
}

fn empty(status: StatusCode) -> Response<Body> {
    let mut response = Response::new(Body::empty());
    *response.status_mut() = status;
    response
}

#[cfg(test)]
mod tests {
    use super::*;

    async fn connect(relay: &Relay, login: &str, to: SocketAddr) -> (TcpStream, String) {
        let mut stream = TcpStream::connect(relay.address).await.unwrap();
        let login = BASE64_STANDARD.encode(login);
        let head = format!("CONNECT {to} HTTP/1.1\r\nproxy-authorization: Basic {login}\r\n\r\n");
        stream.write_all(head.as_bytes()).await.unwrap();
        let mut reply = Vec::new();
        while !reply.ends_with(b"\r\n\r\n") {
            reply.push(stream.read_u8().await.unwrap());
        }
        (stream, String::from_utf8_lossy(&reply[9..12]).into())
    }

    #[tokio::test]
    async fn the_relay_needs_its_password_and_keeps_to_its_list_and_its_allowance() {
        let listen = || TcpListener::bind("127.0.0.1:0");
        let (server, other) = (listen().await.unwrap(), listen().await.unwrap());
        let [granted, other] = [&server, &other].map(|it| it.local_addr().unwrap());
        let client = Client::new(vec![granted.to_string().parse().unwrap()]);
        let terms = RelayTerms { allowance: 4, allows_plain_http: false };
        let relay = Relay::start(client, terms).await.unwrap();
        let login = format!("tenon:{}", relay.password);

        assert_eq!(connect(&relay, "tenon:guess", granted).await.1, "407");
        assert_eq!(connect(&relay, &login, other).await.1, "502");
        assert!(matches!(relay.take_failure(), Some(Error::NotGranted { .. })));

        let (mut stream, status) = connect(&relay, &login, granted).await;
        let (mut served, mut received) = (server.accept().await.unwrap().0, String::new());
        served.write_all(b"123456").await.unwrap();
        stream.read_to_string(&mut received).await.unwrap();
        assert_eq!((&*status, &*received), ("200", "1234"));
        assert!(matches!(relay.take_failure(), Some(Error::TooLarge { limit: 4 })));
    }
}
