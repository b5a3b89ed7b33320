//! Where the host listens, and whom it answers.

use std::io::ErrorKind;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;

use clap::Args;
use ipnet::IpNet;
use tenon_api::{Sites, Tls};
use tenon_types::{Error, Result};
use tokio::net::{TcpListener, TcpSocket};
use url::Url;

use crate::terminal;

#[derive(Args)]
#[command(next_help_heading = "Network")]
pub(super) struct Network {
    /// The address to listen on; port 0 takes a free one
    #[arg(long, env = "TENON_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7878", value_parser = address)]
    listen: SocketAddr,
    /// Answer to this DNS name too, beside localhost and addresses
    #[arg(long, value_name = "NAME")]
    host_name: Vec<String>,
    /// Where others reach this host, for links and for OIDC; its name is answered to
    #[arg(long, env = "TENON_PUBLIC_URL", value_name = "URL", value_parser = origin)]
    public_url: Option<String>,
    /// Where others reach previews, as in 'https://*.preview.example.com' [default: http://*.localhost:PORT]
    #[arg(long, env = "TENON_PREVIEW_URL", value_name = "URL", value_parser = preview_origin)]
    preview_url: Option<String>,
    /// Speak TLS, with this certificate and its chain in PEM
    #[arg(long, env = "TENON_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// That certificate's private key, in PEM
    #[arg(long, env = "TENON_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    pub(super) tls_key: Option<PathBuf>,
    /// Let web pages from this origin use the host, as in https://app.example.com
    #[arg(long, env = "TENON_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    allow_origin: Vec<String>,
    /// Believe the X-Forwarded-For of a proxy at this address, or in this range
    #[arg(long, env = "TENON_TRUSTED_PROXY", value_name = "ADDR", value_delimiter = ',', value_parser = range)]
    trusted_proxy: Vec<IpNet>,
}

pub(super) struct Listening {
    pub(super) listeners: Vec<(TcpListener, Option<Tls>)>,
    /// Where the commands on this machine connect.
    pub(super) local_url: String,
    /// With a `*` for each one's code.
    pub(super) previews: String,
    pub(super) options: tenon_api::Options,
}

impl Network {
    /// With TLS there is a second, plain port on loopback, since a certificate seldom names 127.0.0.1.
    pub(super) fn listen(self, takes_any_port: bool) -> Result<Listening> {
        let tls = self
            .tls_cert
            .zip(self.tls_key)
            .map(|(certificate, key)| Tls::load(certificate, key))
            .transpose()?;
        let listener = match bind(self.listen) {
            Err(_) if takes_any_port => bind(SocketAddr::new(self.listen.ip(), 0)),
            listener => listener,
        }?;
        let (mut local, mut public_url) = (reachable(&listener)?, self.public_url);
        let mut listeners = Vec::new();
        if tls.is_some() {
            let named = self.host_name.first().map(|name| format!("{name}:{}", local.port()));
            public_url = public_url.or_else(|| {
                origin(&format!("https://{}", named.unwrap_or(local.to_string()))).ok()
            });
            let plain = bind((Ipv4Addr::LOCALHOST, 0).into())?;
            local = reachable(&plain)?;
            listeners.push((plain, None));
        } else if !self.listen.ip().is_loopback() {
            terminal::warning(
                "other machines can connect, and tokens travel unencrypted: give --tls-cert, or put a TLS proxy in front",
            );
        }
        listeners.push((listener, tls));
        let public_name =
            public_url.as_ref().and_then(|url| Some(Url::parse(url).ok()?.domain()?.to_owned()));
        let sites = Sites {
            host_names: self.host_name.into_iter().chain(public_name).collect(),
            origins: self.allow_origin,
        };
        let options = tenon_api::Options {
            sites,
            public_url,
            proxies: self.trusted_proxy,
            ..Default::default()
        };
        let previews = self.preview_url.unwrap_or(format!("http://*.localhost:{}", local.port()));
        Ok(Listening { listeners, local_url: format!("http://{local}"), previews, options })
    }
}

fn bind(address: SocketAddr) -> Result<TcpListener> {
    let listen = || {
        let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
        socket.set_reuseaddr(true)?;
        socket.bind(address)?;
        socket.listen(4096)
    };
    listen().map_err(|cause| match cause.kind() {
        ErrorKind::AddrInUse => Error::conflict(format!(
            "cannot listen on {address}: the port is in use"
        ))
        .hint("stop the program that has it, or choose another with --listen 127.0.0.1:PORT"),
        _ => Error::invalid(format!("cannot listen on {address}: {cause}"))
            .hint("choose another address with --listen"),
    })
}

/// Where a client on this machine finds `listener`.
fn reachable(listener: &TcpListener) -> Result<SocketAddr> {
    let mut address =
        listener.local_addr().map_err(|cause| Error::internal("find the port", cause))?;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    Ok(address)
}

/// A port alone is one on loopback.
fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = text.trim().trim_start_matches("http://").trim_end_matches('/');
    if let Ok(port) = text.trim_start_matches(':').parse() {
        return Ok((Ipv4Addr::LOCALHOST, port).into());
    }
    let found = text.to_socket_addrs().ok().and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    found.ok_or("write an address and a port, as in 127.0.0.1:7878")
}

/// As a browser spells it.
fn origin(text: &str) -> Result<String, &'static str> {
    let is_bare = |url: &Url| {
        matches!(url.path(), "" | "/") && url.query().is_none() && url.username().is_empty()
    };
    let url = Url::parse(text.trim())
        .ok()
        .filter(|url| is_bare(url) && url.has_host() && !text.contains('*'));
    let url =
        url.ok_or("write a scheme and one host, with no path, as in https://tenon.example.com")?;
    Ok(format!("{}://{}", url.scheme(), url.authority()))
}

fn range(text: &str) -> Result<IpNet, &'static str> {
    let single = || text.trim().parse().map(|address: IpAddr| address.into()).ok();
    text.trim().parse().ok().or_else(single).ok_or("write an address or a range, as in 10.0.0.0/8")
}

fn preview_origin(text: &str) -> Result<String, &'static str> {
    let named =
        text.trim().split_once("://*.").map(|(scheme, rest)| format!("{scheme}://any.{rest}"));
    let origin = named.and_then(|named| origin(&named).ok());
    origin.map(|it| it.replacen("any.", "*.", 1)).ok_or("write it as https://*.preview.example.com")
}
