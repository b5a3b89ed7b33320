//! A web server on loopback for guests to reach, or to be kept from.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread;

use flate2::Compression;
use flate2::read::GzEncoder;
use rustls::crypto::aws_lc_rs;
use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub(crate) struct Upstream {
    pub(crate) port: u16,
    /// `127.0.0.1:PORT`.
    pub(crate) address: String,
    connections: Arc<AtomicUsize>,
}

pub(crate) struct Received {
    pub(crate) method: String,
    pub(crate) path: String,
    /// By lower-case name.
    pub(crate) headers: HashMap<String, String>,
    pub(crate) body: Vec<u8>,
}

/// The bytes of a reply.
pub(crate) fn response(status: u16, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Vec<u8> {
    let headers: String =
        headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
    let head = format!(
        "HTTP/1.1 {status} Test\r\n{headers}content-length: {}\r\n\r\n",
        body.as_ref().len()
    );
    [head.as_bytes(), body.as_ref()].concat()
}

pub(crate) fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packed = Vec::new();
    GzEncoder::new(bytes.as_ref(), Compression::fast()).read_to_end(&mut packed).unwrap();
    packed
}

impl Received {
    /// Empty where it is absent.
    pub(crate) fn header(&self, name: &str) -> &str {
        self.headers.get(name).map_or("", String::as_str)
    }
}

impl Upstream {
    /// Keeps each request, after `answer` has seen it.
    pub(crate) fn recording(
        answer: impl Fn(&Received) -> Vec<u8> + Send + Sync + 'static,
    ) -> (Self, mpsc::Receiver<Received>) {
        let (keep, kept) = mpsc::channel();
        let answer = move |request| {
            let reply = answer(&request);
            let _ = keep.send(request);
            reply
        };
        (Self::start(answer), kept)
    }

    pub(crate) fn start(answer: impl Fn(Received) -> Vec<u8> + Send + Sync + 'static) -> Self {
        Self::listen(move |stream| converse(stream, &answer))
    }

    /// Serves TLS as `localhost`, and gives its self-signed certificate as PEM.
    pub(crate) fn with_tls(
        answer: impl Fn(Received) -> Vec<u8> + Send + Sync + 'static,
    ) -> (Self, String) {
        let identity = rcgen::generate_simple_self_signed(["localhost".into()]).unwrap();
        let key = PrivatePkcs8KeyDer::from(identity.signing_key.serialize_der());
        let config = ServerConfig::builder_with_provider(aws_lc_rs::default_provider().into())
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth();
        let config = Arc::new(
            config.with_single_cert(vec![identity.cert.der().clone()], key.into()).unwrap(),
        );
        let serve = move |stream| {
            converse(
                StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream),
                &answer,
            )
        };
        (Self::listen(serve), identity.cert.pem())
    }

    pub(crate) fn url(&self, path: &str) -> String {
        format!("http://{}{path}", self.address)
    }

    pub(crate) fn connections(&self) -> usize {
        self.connections.load(Ordering::SeqCst)
    }

    pub(crate) fn listen(
        serve: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let (connections, serve) = (Arc::<AtomicUsize>::default(), Arc::new(serve));
        let counter = connections.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                counter.fetch_add(1, Ordering::SeqCst);
                let serve = serve.clone();
                thread::spawn(move || serve(stream));
            }
        });
        Self { port: address.port(), address: address.to_string(), connections }
    }
}

fn converse(stream: impl Read + Write, answer: &impl Fn(Received) -> Vec<u8>) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    loop {
        let request = read_request(&mut stream)?;
        stream.get_mut().write_all(&answer(request))?;
        stream.get_mut().flush()?;
    }
}

fn read_request(stream: &mut impl BufRead) -> io::Result<Received> {
    let first = read_line(stream)?;
    let mut words = first.split(' ').map(String::from);
    let (method, path) = words.next().zip(words.next()).ok_or(io::ErrorKind::InvalidData)?;
    let mut headers = HashMap::new();
    while let Some((name, value)) = read_line(stream)?.split_once(':') {
        headers.insert(name.to_lowercase(), value.trim().to_owned());
    }
    let mut body = Vec::new();
    if let Some(length) = headers.get("content-length") {
        stream.take(length.parse().unwrap()).read_to_end(&mut body)?;
    }
    while headers.contains_key("transfer-encoding") {
        let length = u64::from_str_radix(&read_line(stream)?, 16).unwrap();
        stream.take(length).read_to_end(&mut body)?;
        read_line(stream)?;
        if length == 0 {
            break;
        }
    }
    Ok(Received { method, path, headers, body })
}

fn read_line(stream: &mut impl BufRead) -> io::Result<String> {
    stream.lines().next().unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))
}
