//! A proxy, by which a sandbox, or a library that has its own HTTP client, passes egress too.

use std::convert::Infallible;
use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use http::{Method, Request, Response, StatusCode, Uri, header};
use http_body_util::Full;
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
/// For descriptors to come free.
const PAUSE: Duration = Duration::from_millis(50);

/// It stops, with all its connections, when it is dropped.
pub struct Relay {
    address: SocketAddr,
    password: String,
    patron: Arc<Library>,
    _serving: AbortOnDropHandle<()>,
}

pub struct RelayTerms {
    /// Bytes that may come in through one tunnel, or with one plain response.
    pub allowance: u64,
    pub allows_plain_http: bool,
}

/// Whoever a relay works for.
pub trait Patron: Send + Sync {
    /// Asked for each request, since its grant may change.
    fn client(&self) -> Arc<Client>;

    fn reached(&self, _destination: &str) {}

    fn failed(&self, error: Error);
}

struct Library {
    client: Arc<Client>,
    failure: Mutex<Option<Error>>,
}

impl Patron for Library {
    fn client(&self) -> Arc<Client> {
        self.client.clone()
    }

    fn failed(&self, error: Error) {
        *self.failure.lock() = Some(error);
    }
}

struct Shared {
    patron: Arc<dyn Patron>,
    /// Of the whole header, so that comparing takes no longer for a closer guess.
    credentials: Option<Digest>,
    terms: RelayTerms,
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
        let patron = Arc::new(Library { client: Arc::new(client), failure: Mutex::default() });
        let credentials = Some(Digest::of(format!("Basic {login}")));
        let shared = Shared { patron: patron.clone(), credentials, terms };
        let address = listener.local_addr()?;
        let serving = AbortOnDropHandle::new(tokio::spawn(shared.serve(listener)));
        Ok(Self { address, password, patron, _serving: serving })
    }

    /// With no password, for a `listener` that only `patron`'s programs can reach.
    pub async fn open(
        listener: TcpListener,
        terms: RelayTerms,
        patron: Arc<impl Patron + 'static>,
    ) {
        Shared { patron, credentials: None, terms }.serve(listener).await;
    }

    /// With its credentials.
    pub fn url(&self) -> String {
        format!("http://tenon:{}@{}", self.password, self.address)
    }

    /// Why a request last failed. A proxy's client learns only that it did.
    pub fn take_failure(&self) -> Option<Error> {
        self.patron.failure.lock().take()
    }
}

impl Shared {
    async fn serve(self, listener: TcpListener) {
        let mut connections = FuturesUnordered::new();
        loop {
            tokio::select! {
                accepted = listener.accept(), if connections.len() < MOST_CONNECTIONS => {
                    match accepted {
                        Ok((stream, _)) => connections.push(self.attend(stream)),
                        Err(_) => tokio::time::sleep(PAUSE).await,
                    }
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
            Method::CONNECT
                if self.credentials.is_some_and(|it| given.map(Digest::of) != Some(it)) =>
            {
                Ok(empty(StatusCode::PROXY_AUTHENTICATION_REQUIRED))
            }
            Method::CONNECT => self.open(request, tunnel).await,
            _ => self.forward(request).await,
        };
        Ok(answered.unwrap_or_else(|failure| {
            let mut response =
                Response::new(Body::new(Full::new(Bytes::from(format!("{failure}\n")))));
            // Package managers would try again for minutes after a 502.
            let is_final = self.credentials.is_none() && failure.needs().is_some();
            *response.status_mut() =
                if is_final { StatusCode::FORBIDDEN } else { StatusCode::BAD_GATEWAY };
            self.patron.failed(failure);
            response
        }))
    }

    async fn forward(&self, request: Request<Incoming>) -> Result<Response<Body>, Error> {
        let client = self.patron.client();
        let request = client.check(request.map(Body::new))?;
        let to = request.destination();
        if !self.terms.allows_plain_http {
            return Err(Error::BadRequest(format!("it leads to {to} in plain HTTP")));
        }
        let response = client.send(request, Timeouts::default()).await?;
        self.patron.reached(&to);
        Ok(response.map(|body| body.limit(self.terms.allowance)))
    }

    async fn open(
        &self,
        request: Request<Incoming>,
        tunnel: &Tunnel,
    ) -> Result<Response<Body>, Error> {
        let to = format!("https://{}/", request.uri()).parse::<Uri>();
        let to = to.map_err(|fault| Error::BadRequest(fault.to_string()))?;
        let server = self.patron.client().connect(to).await?;
        self.patron.reached(&request.uri().to_string());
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
                self.patron.failed(Error::TooLarge { limit });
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
