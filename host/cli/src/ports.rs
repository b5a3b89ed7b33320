//! The sockets of a host or an edge.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use clap::Args;
use rustix::net::sockopt::{set_socket_recv_buffer_size, set_socket_send_buffer_size};
use tenon_api::Tls;
use tenon_types::{Error, Result};
use tokio::net::{TcpListener, TcpSocket, UdpSocket};

/// All peers share the socket. Linux gives no more than `net.core.rmem_max` and `wmem_max`.
const UDP_BUFFER: usize = 8 << 20;
/// At finding a port that is free for both protocols.
const ATTEMPTS: usize = 20;

#[derive(Args)]
pub(crate) struct Certificate {
    /// Speak TLS, with this certificate and its chain in PEM
    #[arg(long, env = "TENON_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    pub(crate) tls_cert: Option<PathBuf>,
    /// That certificate's private key, in PEM
    #[arg(long, env = "TENON_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub(crate) tls_key: Option<PathBuf>,
}

impl Certificate {
    pub(crate) fn load(self) -> Result<Option<Tls>> {
        self.tls_cert.zip(self.tls_key).map(|(chain, key)| Tls::load(chain, key)).transpose()
    }
}

/// `flag` is the one that has named the address.
pub(crate) fn tcp(address: SocketAddr, flag: &str) -> Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(4096)
    };
    listen().map_err(|cause| refusal(address, flag, &cause))
}

pub(crate) fn udp(address: SocketAddr, flag: &str) -> Result<UdpSocket> {
    let listen = || {
        let socket = std::net::UdpSocket::bind(address)?;
        let _ = set_socket_recv_buffer_size(&socket, UDP_BUFFER);
        let _ = set_socket_send_buffer_size(&socket, UDP_BUFFER);
        socket.set_nonblocking(true)?;
        UdpSocket::from_std(socket)
    };
    listen().map_err(|cause| refusal(address, flag, &cause))
}

/// With the same port.
pub(crate) fn tcp_and_udp(address: SocketAddr, flag: &str) -> Result<(TcpListener, UdpSocket)> {
    let attempt = || {
        let listener = tcp(address, flag)?;
        udp(address_of(&listener)?, flag).map(|socket| (listener, socket))
    };
    let attempts = if address.port() == 0 { ATTEMPTS } else { 1 };
    (1..attempts).find_map(|_| attempt().ok()).map_or_else(attempt, Ok)
}

pub(crate) fn address_of(listener: &TcpListener) -> Result<SocketAddr> {
    listener.local_addr().map_err(|cause| Error::internal("find the port", cause))
}

fn refusal(address: SocketAddr, flag: &str, cause: &std::io::Error) -> Error {
    match cause.kind() {
        ErrorKind::AddrInUse => Error::conflict(format!(
            "cannot listen on {address}: the port is in use"
        ))
        .hint(format!(
            "stop the program that has it, or choose another with {flag} 127.0.0.1:PORT"
        )),
        _ => Error::invalid(format!("cannot listen on {address}: {cause}"))
            .hint(format!("choose another address with {flag}")),
    }
}

/// A port alone is one on loopback.
pub(crate) fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim().trim_start_matches("http://").trim_end_matches('/');
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("write an address and a port, as in 127.0.0.1:7878")
}

/// With no port, it has port 0.
pub(crate) fn public_address(text: &str) -> Result<SocketAddr, &'static str> {
    let alone = || Some((text.trim().trim_matches(['[', ']']).parse::<IpAddr>().ok()?, 0).into());
    let found: Option<SocketAddr> = text.trim().parse().ok().or_else(alone);
    let found = found.filter(|it| !it.ip().is_unspecified());
    found.ok_or("write the IP address that others reach, as in 203.0.113.7 or 203.0.113.7:443")
}
