//! Where the host listens, and whom it answers.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use clap::Args;
use ipnet::IpNet;
use tenon_api::{Sites, Tls, WebRtc};
use tenon_types::Result;
use tokio::net::TcpListener;
use url::Url;

use super::peers::Peers;
use crate::ports::{self, Certificate, address};
use crate::terminal;

#[derive(Args)]
#[command(next_help_heading = "Network")]
pub(super) struct Network {
    /// The address to listen on; port 0 takes a free one
    #[arg(long, env = "TENON_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:7878", value_parser = address)]
    pub(super) listen: SocketAddr,
    /// Answer to this DNS name too, beside localhost and addresses
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    host_name: Vec<String>,
    /// Where others reach this host, for links and for OIDC; its name is answered to
    #[arg(long, env = "TENON_PUBLIC_URL", value_name = "URL", value_parser = origin)]
    pub(super) public_url: Option<String>,
    /// Where others reach previews, as in 'https://*.preview.example.com' [default: http://*.localhost:PORT]
    #[arg(long, env = "TENON_PREVIEW_URL", value_name = "URL", value_parser = preview_origin)]
    preview_url: Option<String>,
    #[command(flatten)]
    pub(super) certificate: Certificate,
    /// Let web pages from this origin use the host, as in https://app.example.com
    #[arg(long, env = "TENON_ALLOW_ORIGIN", value_name = "ORIGIN", value_delimiter = ',', value_parser = origin)]
    allow_origin: Vec<String>,
    /// Believe the X-Forwarded-For of a proxy at this address, or in this range
    #[arg(long, env = "TENON_TRUSTED_PROXY", value_name = "ADDR", value_delimiter = ',', value_parser = range)]
    pub(super) trusted_proxy: Vec<IpNet>,
    #[command(flatten)]
    pub(super) peers: Peers,
}

pub(super) struct Listening {
    pub(super) listeners: Vec<(TcpListener, Option<Tls>)>,
    pub(super) webrtc: WebRtc,
    /// Where the commands on this machine connect.
    pub(super) local_url: String,
    /// With a `*` for each one's code.
    pub(super) previews: String,
    pub(super) options: tenon_api::Options,
}

impl Network {
    /// With TLS there is a second, plain port on loopback, since a certificate seldom names 127.0.0.1.
    pub(super) fn listen(self, takes_any_port: bool) -> Result<Listening> {
        let (tls, edges) = (self.certificate.load()?, self.peers.uplinks()?);
        let bind = |address| ports::tcp(address, "--listen");
        let listener = match bind(self.listen) {
            Err(_) if takes_any_port => bind(SocketAddr::new(self.listen.ip(), 0)),
            listener => listener,
        }?;
        let (mut local, mut public_url) = (reachable(&listener)?, self.public_url);
        let (mut listeners, webrtc) =
            (Vec::new(), self.peers.listen(ports::address_of(&listener)?)?);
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
        let edges_names = edges.iter().filter_map(|edge| edge.url.domain().map(Into::into));
        let sites = Sites {
            host_names: self.host_name.into_iter().chain(public_name).chain(edges_names).collect(),
            origins: self.allow_origin,
        };
        let options = tenon_api::Options {
            sites,
            public_url,
            proxies: self.trusted_proxy,
            edges,
            ..Default::default()
        };
        let previews = self.preview_url.unwrap_or(format!("http://*.localhost:{}", local.port()));
        Ok(Listening { listeners, webrtc, local_url: format!("http://{local}"), previews, options })
    }
}

/// Where a client on this machine finds `listener`.
fn reachable(listener: &TcpListener) -> Result<SocketAddr> {
    let mut address = ports::address_of(listener)?;
    if address.ip().is_unspecified() {
        address.set_ip(Ipv4Addr::LOCALHOST.into());
    }
    Ok(address)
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
