use std::net::IpAddr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use http::{Request, Response, Uri};
use hyper_rustls::{HttpsConnector, HttpsConnectorBuilder};
use hyper_util::client::legacy;
use hyper_util::client::legacy::connect::{CaptureConnection, capture_connection};
use hyper_util::rt::{TokioExecutor, TokioTimer};
use tenon_types::{HostPattern, network};
use tokio::net::TcpStream;
use tower_service::Service as _;
use url::{Host, Url};

use crate::policy::{Policy, Target, pattern_of};
use crate::resolver::{CheckedConnector, Lookup, system_lookup};
use crate::{Body, Checked, Error, secret, tls};

/// As many as a workspace has calls at once. With fewer, a busy grant would keep reconnecting.
const IDLE_CONNECTIONS_PER_HOST: usize = 256;
const IDLE_TIME: Duration = Duration::from_secs(60);

/// Without the link-local ranges, where a cloud keeps its metadata.
const PRIVATE_NETWORKS: [&str; 3] = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16"];
const LOOPBACK: [&str; 2] = ["127.0.0.0/8", "localhost"];

/// Sends requests under one list of patterns.
///
/// Each client has a connection pool of its own. A shared pool would hand a connection that passed
/// one grant's address check to a request under another.
pub struct Client {
    connector: CheckedConnector,
    /// Made on first use: most grants never send anything.
    pool: OnceLock<legacy::Client<HttpsConnector<CheckedConnector>, Body>>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Timeouts {
    /// Until the request has a connection, new or pooled. It covers the lookup and TLS.
    pub connect: Option<Duration>,
    /// From sending until the response's head.
    pub head: Option<Duration>,
    pub between_bytes: Option<Duration>,
}

impl Client {
    pub fn new(allowed: Vec<HostPattern>) -> Self {
        Self::with_lookup(allowed, system_lookup)
    }

    /// For a URL that an operator named: its own address and port, private or not, and the public
    /// internet.
    pub(crate) async fn for_download(url: &Url) -> Self {
        Self::new(reach_of(url).await)
    }

    /// A registry on a private network keeps its token server and its storage there too. One on
    /// the public internet leads only to the public internet.
    pub async fn for_registry(url: &Url) -> Self {
        let mut allowed = reach_of(url).await;
        if allowed.iter().any(HostPattern::is_privileged) {
            let is_local = url.host().is_some_and(|host| network::is_loopback(&host));
            let ranges = PRIVATE_NETWORKS.iter().chain(LOOPBACK.iter().filter(|_| is_local));
            allowed.extend(ranges.filter_map(|range| range.parse::<HostPattern>().ok()));
        }
        Self::new(allowed)
    }

    fn with_lookup(allowed: Vec<HostPattern>, lookup: Lookup) -> Self {
        Self {
            connector: CheckedConnector { policy: Arc::new(Policy(allowed)), lookup },
            pool: OnceLock::new(),
        }
    }

    pub fn check(&self, request: Request<Body>) -> Result<Checked, Error> {
        Checked::new(request, &self.connector.policy)
    }

    pub async fn send(
        &self,
        mut request: Checked,
        timeouts: Timeouts,
    ) -> Result<Response<Body>, Error> {
        let mut operation = request.begin_span();
        let response = self.exchange(request, timeouts).await;
        match &response {
            Ok(response) => operation.was_answered(response.status()),
            Err(error) => operation.fail(error.kind()),
        }
        response
    }

    async fn exchange(
        &self,
        request: Checked,
        timeouts: Timeouts,
    ) -> Result<Response<Body>, Error> {
        let (mut request, scrubber) = request.into_parts();
        let connecting =
            timeouts.connect.map(|longest| (longest, capture_connection(&mut request)));
        let sent = self.pool().request(request);
        let sent = async {
            tokio::select! {
                biased;
                response = sent => {
                    response.map_err(|error| Error::from_chain(&error, error.is_connect()))
                }
                () = overdue(connecting) => Err(Error::ConnectTimeout),
            }
        };
        let response = match timeouts.head {
            Some(longest) => tokio::time::timeout(longest, sent).await.or(Err(Error::Timeout))?,
            None => sent.await,
        }?;
        let response = response.map(|body| Body::new(body).longest_pause(timeouts.between_bytes));
        if scrubber.is_empty() { Ok(response) } else { secret::scrubbed(response, scrubber) }
    }

    /// A bare connection, for a client that brings its own TLS.
    pub(crate) async fn connect(&self, to: Uri) -> Result<TcpStream, Error> {
        self.connector.policy.check_target(&Target::of(&to)?)?;
        Ok(self.connector.clone().call(to).await?.into_inner())
    }

    fn pool(&self) -> &legacy::Client<HttpsConnector<CheckedConnector>, Body> {
        self.pool.get_or_init(|| {
            let connector = HttpsConnectorBuilder::new()
                .with_tls_config(tls::client_config())
                .https_or_http()
                .enable_all_versions()
                .wrap_connector(self.connector.clone());
            legacy::Client::builder(TokioExecutor::new())
                .pool_timer(TokioTimer::new())
                .pool_idle_timeout(IDLE_TIME)
                .pool_max_idle_per_host(IDLE_CONNECTIONS_PER_HOST)
                .build(connector)
        })
    }
}

/// Ends only if that time passes with no connection.
async fn overdue(connecting: Option<(Duration, CaptureConnection)>) {
    if let Some((longest, connection)) = connecting {
        tokio::time::sleep(longest).await;
        if connection.connection_metadata().is_none() {
            return;
        }
    }
    std::future::pending::<()>().await;
}

async fn reach_of(url: &Url) -> Vec<HostPattern> {
    let addresses: Vec<IpAddr> = match url.host() {
        Some(Host::Domain(name)) => system_lookup(name.into()).await.unwrap_or_default(),
        Some(Host::Ipv4(address)) => vec![address.into()],
        Some(Host::Ipv6(address)) => vec![address.into()],
        None => Vec::new(),
    };
    // A public name gains nothing by also listing a private address.
    let is_private = !addresses.iter().copied().any(network::is_public);
    let own = addresses.into_iter().filter(|_| is_private);
    let own = own.map(|address| pattern_of(address, url.port_or_known_default()));
    own.chain([HostPattern::PUBLIC_INTERNET]).collect()
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader, ErrorKind, Write};
    use std::net::TcpListener;

    use super::*;

    const TO_LOOPBACK: Lookup = |_| Box::pin(async { Ok(vec![[127, 0, 0, 1].into()]) });

    async fn get(patterns: &[&str], lookup: Lookup, url: String) -> Result<Response<Body>, Error> {
        let patterns = patterns.iter().map(|pattern| pattern.parse().unwrap()).collect();
        let request = Request::get(url).header("host", "forged.test").body(Body::empty()).unwrap();
        let client = Client::with_lookup(patterns, lookup);
        client.send(client.check(request)?, Timeouts::default()).await
    }

    #[tokio::test]
    async fn a_granted_name_that_resolves_to_loopback_is_never_connected_to() {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        server.set_nonblocking(true).unwrap();
        let port = server.local_addr().unwrap().port();

        let refused =
            get(&["*", "rebind.test"], TO_LOOPBACK, format!("http://rebind.test:{port}/")).await;

        assert_eq!(
            refused.err().unwrap().needs().unwrap().to_string(),
            format!("127.0.0.1:{port}")
        );
        assert_eq!(server.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    }

    #[tokio::test]
    async fn the_time_to_connect_ends_a_silent_handshake_and_not_a_slow_answer() {
        const LONGEST: Duration = Duration::from_millis(500);
        let [silent, slow] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let client = Client::new(vec!["127.0.0.1".parse().unwrap()]);
        let send = |scheme: &str, server: &TcpListener| {
            let request = Request::get(format!("{scheme}://{}/", server.local_addr().unwrap()));
            let request = client.check(request.body(Body::empty()).unwrap()).unwrap();
            client.send(request, Timeouts { connect: Some(LONGEST), ..Timeouts::default() })
        };

        assert!(matches!(send("https", &silent).await, Err(Error::ConnectTimeout)));

        let answered = send("http", &slow);
        std::thread::spawn(move || {
            let (stream, _) = slow.accept().unwrap();
            BufReader::new(&stream).lines().map(Result::unwrap).find(String::is_empty).unwrap();
            std::thread::sleep(LONGEST + LONGEST / 2);
            (&stream).write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
        });
        assert_eq!(answered.await.unwrap().status(), 204);
    }

    #[tokio::test]
    async fn a_name_that_is_not_granted_is_never_looked_up() {
        let lookup: Lookup = |name| panic!("looked up {name}");
        let refused =
            get(&["127.0.0.1", "other.test"], lookup, "http://data.leak.test/".into()).await;
        assert!(matches!(refused, Err(Error::NotGranted { .. })));
    }

    #[tokio::test]
    async fn naming_the_address_too_lets_it_through_with_the_real_host_header() {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = server.local_addr().unwrap().port();
        let head = std::thread::spawn(move || {
            let (stream, _) = server.accept().unwrap();
            let lines = BufReader::new(&stream).lines().map(Result::unwrap);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            (&stream).write_all(b"HTTP/1.1 204 No Content\r\n\r\n").unwrap();
            head
        });

        let url = format!("http://Intranet.test:{port}");
        let response = get(&["intranet.test", "127.0.0.1"], TO_LOOPBACK, url).await.unwrap();

        assert_eq!(response.status(), 204);
        assert_eq!(
            head.join().unwrap(),
            ["GET / HTTP/1.1".into(), format!("host: intranet.test:{port}")]
        );
    }
}
